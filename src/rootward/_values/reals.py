"""A real number as a multiple of a small unit, which is three words in C: `Real`.

Sums of integers are exact, so no order of statements or queries changes a result.
"""

from __future__ import annotations

import math
import sys
from fractions import Fraction
from typing import Any

from .._base.lazy import Array, reading
from .._base.numbers import exact, is_float
from . import bulk
from .doubles import SLACK, as_printed, as_written, measurement, written_error
from .integers import SIGN, WORD, Integers
from .storage import Layout, Storage

_LIMBS = 3  # the 64-bit words of one number
_LIMIT = 1 << (64 * _LIMBS - 1)
_DECIMAL_PLACES = 28  # which leaves 29 digits before the point
_BINARY_PLACES = 112  # below the tolerance, or below 1 if that is less; 79 bits remain above
_MOST_BINARY_PLACES = 900  # Beyond this a result may be subnormal, and C would round it twice.


def exact_only(group: Any, value: Any) -> Fraction:
    if is_float(value):
        raise TypeError(
            f"{group!r} is exact and a float is not: pass text such as '{value}', "
            "or give the group a tolerance"
        )
    return exact(value)


def _words(whole: int) -> list[int]:
    return [whole % WORD, (whole >> 64) % WORD, (whole >> 128) % WORD]


class _Scaled(Storage):
    takes_decimals = True

    def to_words(self, stored: int | Fraction) -> list[int] | None:
        whole, denominator = stored.as_integer_ratio()
        if denominator != 1 or not -_LIMIT <= whole < _LIMIT:
            return None
        return _words(whole)

    def from_words(self, words: list[int]) -> int:
        whole = words[0] | words[1] << 64 | words[2] << 128
        return whole - 2 * _LIMIT if whole >= _LIMIT else whole


class Decimals(_Scaled):
    """Exact numbers. One that is no multiple of the unit is a Fraction, which C cannot hold."""

    layout = Layout("fixed", 1, _LIMBS, places=_DECIMAL_PLACES)
    one: int = 10**_DECIMAL_PLACES

    def encode(self, value: Any) -> int | Fraction:
        if type(value) is int:
            return value * self.one
        top, bottom = exact_only(self.group, value).as_integer_ratio()
        factor, rest = divmod(self.one, bottom)
        return Fraction(top * self.one, bottom) if rest else top * factor

    def suited_to(self, column: Any) -> tuple[Storage, Any]:
        unscaled = reading.decimals(column)
        return (unscaled and _scaled_words(self.group, *unscaled)) or (self, column)

    def encode_decimals(self, unscaled: Array, places: int) -> Any:
        zeros = _DECIMAL_PLACES - places
        return None if zeros < 0 else bulk.scaled(self, unscaled, zeros)

    def decode(self, stored: int | Fraction) -> Fraction:
        return Fraction(stored, self.one)


class FixedPoint(_Scaled):
    """Numbers with a tolerance. Each is rounded once, far below it, and handed back as a float."""

    fallible = True

    def __init__(self, group: Any, tolerance: float | Fraction) -> None:
        super().__init__(group)
        self.tolerance = float(tolerance)
        self.shift = _BINARY_PLACES - min(math.frexp(self.tolerance)[1] - 1, 0)
        self.one = 1 << self.shift
        self.largest = int(sys.float_info.max) << self.shift
        self.reach = _LIMIT / self.one if self.shift <= _MOST_BINARY_PLACES else 0.0  # of C
        allowed = as_printed(tolerance)
        # The slack stays below 1, so that verdicts on integers are exact.
        self.bound = bound = int((allowed + min(allowed, Fraction(1)) * SLACK) * self.one)
        self.agree = lambda claimed, implied: -bound <= claimed - implied <= bound
        self.layout = self.layout_for(1, is_vector=False)

    def layout_for(self, count: int, *, is_vector: bool) -> Layout | None:
        if self.shift > _MOST_BINARY_PLACES:
            return None
        bound = _words(min(self.bound, 2 * _LIMIT - 1))  # unsigned, as the widest gap needs
        return Layout("fixed", count, _LIMBS, shift=self.shift, bound=bound, is_vector=is_vector)

    def canonical(self, stored: int) -> int:
        if abs(stored) > self.largest:
            raise OverflowError("a sum is beyond the range of floats; use no tolerance")
        return stored

    def encode(self, value: Any) -> int:
        number = measurement(value)
        if not isinstance(number, float):
            return self._units(number)
        if abs(number) < self.reach:
            return self._units(number) + self._units(written_error(number))
        return self._units(as_written(number))  # The error's own rounding could pass the tolerance.

    def decode(self, stored: int) -> float:
        return self.canonical(stored) / self.one

    def checked(self, value: Any) -> float:
        return float(measurement(value))  # The subclass may care for what is below the unit.

    def exact(self, stored: int) -> Fraction:
        return Fraction(stored, self.one)

    def array(self, column: Any) -> Array:
        return bulk.floats(self, column)

    def _units(self, number: float | Fraction) -> int:
        top, bottom = number.as_integer_ratio()
        size = (abs(top) << self.shift) // bottom
        return -size if top < 0 else size


class ScaledWords(Integers):
    """Exact decimals as one word each, where all the values are known beforehand.

    It takes the unscaled integers, and gives fractions back.
    """

    array = Storage.array

    def __init__(self, group: Any, places: int) -> None:
        super().__init__(group)
        self.one: int = 10**places

    def decode(self, stored: int) -> Fraction:
        return Fraction(stored, self.one)


def _scaled_words(group: Any, unscaled: Array, places: int) -> tuple[Storage, Array] | None:
    """Give `ScaledWords` and its column, if no sum of these integers can outgrow a word."""
    low, high = unscaled.view("int64").T
    if places < 0 or (high != low >> 63).any() or abs(low.astype(float)).sum() > SIGN / 4:
        return None
    return ScaledWords(group, places), low
