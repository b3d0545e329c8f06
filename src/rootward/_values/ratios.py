"""A factor other than zero: `Ratio`."""

from __future__ import annotations

import struct
import sys
from fractions import Fraction
from operator import mul
from typing import Any, TypeAlias, TypeVar

from .._base.lazy import Array
from . import bulk
from .doubles import LARGE, SLACK, SMALL, as_printed, measurement, product_error, written_error
from .reals import exact_only
from .storage import Layout, Storage

Pair: TypeAlias = tuple[float, float]  # a float, and what rounding took from it

_Number = TypeVar("_Number", bound=Any)

_FINEST_TOLERANCE = 2.0**-54  # Below this, a long chain of pairs could round past the slack.


def ratios(group: Any, tolerance: float | Fraction) -> Storage:
    if not tolerance:
        return Quotients(group)
    return (Pairs if tolerance >= _FINEST_TOLERANCE else FineQuotients)(group, tolerance)


class Quotients(Storage):
    """Fractions, which grow with the length of a chain."""

    identity = Fraction(1)

    def __init__(self, group: Any) -> None:
        super().__init__(group)
        self.combine, self.invert = mul, Fraction(1).__truediv__

    def encode(self, value: Any) -> Fraction:
        return _not_zero(exact_only(self.group, value))


class FineQuotients(Quotients):
    """For a tolerance finer than floats are: exact inside, and floats outside."""

    fallible = True

    def __init__(self, group: Any, tolerance: float | Fraction) -> None:
        super().__init__(group)
        self.tolerance, bound = float(tolerance), as_printed(tolerance)
        self.agree = lambda claimed, implied: abs(claimed - implied) <= bound * abs(implied)

    def canonical(self, stored: Fraction) -> Fraction:
        return check_range(stored)

    def encode(self, value: Any) -> Fraction:
        return as_printed(_not_zero(measurement(value)))

    def decode(self, stored: Fraction) -> float:
        return float(stored)

    def exact(self, stored: Fraction) -> Fraction:
        return stored

    def array(self, column: Any) -> Array:
        return bulk.floats(self, column)


class Pairs(Storage):
    """Two floats for each ratio, good to 30 digits."""

    takes_decimals = True
    identity = 1.0, 0.0
    is_associative = False
    fallible = True

    def __init__(self, group: Any, tolerance: float | Fraction) -> None:
        super().__init__(group)
        self.tolerance = float(tolerance)
        bound = min(self.tolerance * float(1 + SLACK), sys.float_info.max)
        self.layout = Layout("ratio", 1, 2, bound=bound)
        self.combine, self.invert = _product, _reciprocal
        self.agree = lambda x, y: abs((x[0] - y[0]) + (x[1] - y[1])) <= bound * abs(y[0])

    def encode(self, value: Any) -> Pair:
        number = _not_zero(measurement(value))
        return (number, written_error(number)) if isinstance(number, float) else _rounded(number)

    def decode(self, stored: Pair) -> float:
        return stored[0]

    def exact(self, stored: Pair) -> Fraction:
        return _sum(stored)

    def to_words(self, stored: Pair) -> list[int]:
        return list(struct.unpack("2Q", struct.pack("2d", *stored)))

    def from_words(self, words: list[int]) -> Any:
        return struct.unpack("2d", struct.pack("2Q", *words))

    def array(self, column: Any) -> Array:
        return bulk.floats(self, column)


def check_range(ratio: _Number) -> _Number:
    if not sys.float_info.min <= abs(ratio) <= sys.float_info.max:
        raise OverflowError("a product is beyond the range of floats; use no tolerance")
    return ratio


def _not_zero(ratio: _Number) -> _Number:
    if not ratio:
        raise ValueError("a ratio cannot be zero")
    return ratio


def _product(x: Pair, y: Pair) -> Pair:
    (x_high, x_low), (y_high, y_low) = x, y
    product = x_high * y_high
    sizes = abs(x_high), abs(y_high), abs(product)
    if not (min(sizes) > SMALL and max(sizes) < LARGE):
        return _extreme(_sum(x) * _sum(y))
    error = product_error(x_high, y_high) + (x_high * y_low + x_low * y_high)
    high = product + error
    return high, error - (high - product)


def _reciprocal(x: Pair) -> Pair:
    x_high, x_low = x
    if not SMALL < abs(x_high) < LARGE:
        return _extreme(1 / _sum(x))
    guess = 1 / x_high
    error = guess * (1 - guess * x_high - product_error(guess, x_high) - guess * x_low)
    high = guess + error
    return high, error - (high - guess)


def _extreme(ratio: Fraction) -> Pair:
    return _rounded(check_range(ratio))


def _sum(pair: Pair) -> Fraction:
    return Fraction(pair[0]) + Fraction(pair[1])


def _rounded(number: Fraction) -> Pair:
    high = float(number)
    return high, float(number - Fraction(high))
