"""One integer: `Int`, `Mod` and `Xor`. It is one word in C while it fits."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import pos, sub, xor
from typing import Any

from .._base import arrays
from .._base.errors import brief
from .._base.lazy import Array, np, numbers, reading
from .._base.pickles import pack, unpack
from .._base.protocols import ColumnValues
from .storage import Layout, Storage

WORD = 1 << 64
SIGN = 1 << 63


class Integers(Storage):
    layout: Layout | None = Layout("int")
    modulus = 0
    code = "q"
    takes_words = True
    subtract: Callable[[Any, Any], Any] = sub

    def encode(self, value: Any) -> int:
        try:
            return value if type(value) is int else numbers.integer(value)
        except TypeError:
            return _whole_decimal(value)

    def to_words(self, stored: int) -> list[int] | None:
        return [stored % WORD] if -SIGN <= stored < SIGN else None

    def encode_column(self, values: ColumnValues) -> Any:
        try:
            given = reading.integers(values)
        except TypeError:
            if not isinstance(values, list):
                raise
            given = reading.integers(values, INTEGERS.encode)  # which takes decimals too
        return self.fitted(given)

    def fitted(self, given: Array) -> Any:
        """Turn a checked array of integers into a column. 32-bit ones are read in place."""
        if given.dtype != object:
            return given
        stored = list(map(self.encode, given.tolist()))
        words = self.pack(stored)
        return stored if words is None else words

    def owned_copy(self, claims: Any) -> Any:
        return claims if isinstance(claims, list) else claims.astype(self.code)

    def array(self, column: Any) -> Array:
        # An engine's buffer is new, but an array has an owner.
        return arrays.integer_array(column.copy() if hasattr(column, "dtype") else column)

    def unpack(self, column: Any) -> list[int]:
        stored: list[int] = column if isinstance(column, list) else column.tolist()
        return stored

    def pack(self, values: list[int]) -> Array | None:
        try:
            return np.array(values, self.code) if self.layout else None
        except OverflowError:
            return None

    def table(self, words: Any) -> Array:
        return np.asarray(words)

    def at(self, column: Any, row: int) -> Any:
        return self.encode(column[row])

    def to_pickle(self, column: Any) -> bytes | list[Any]:
        try:
            return pack(self.code, column)
        except OverflowError:
            return list(column)

    def from_pickle(self, stored: object) -> Any:
        if isinstance(stored, list):
            return super().from_pickle(stored)
        return unpack(self.code, stored)


INTEGERS = Integers(None)  # for an object whose `__init__` has not run


@lru_cache
def _residue_layout(modulus: int) -> Layout | None:
    """Give a modulus's layout. It is cached, since it costs more than a small object."""
    return Layout("mod", modulus=modulus) if modulus < SIGN else None


class Residues(Integers):
    """Integers modulo m. A buffer of claims may hold any integers: its readers reduce them."""

    def __init__(self, group: Any, modulus: int) -> None:
        self.group, self.modulus, self.layout = group, modulus, _residue_layout(modulus)

    def canonical(self, stored: int) -> int:
        return stored % self.modulus

    def encode(self, value: Any) -> int:
        try:
            return (value if type(value) is int else numbers.integer(value)) % self.modulus
        except TypeError:
            return _whole_decimal(value) % self.modulus

    def owned_copy(self, claims: Any) -> Any:
        if self.layout is None:
            return self.unpack(claims)
        words = super().owned_copy(claims)
        if words.view("Q").max(initial=0) >= words.view("Q").dtype.type(self.modulus):
            words %= self.modulus
        return words

    def unpack(self, column: Any) -> list[int]:
        stored = super().unpack(column)
        if stored is column or not stored or 0 <= min(stored) <= max(stored) < self.modulus:
            return stored
        return [value % self.modulus for value in stored]


class Bits(Integers):
    layout = Layout("xor")
    code = "Q"
    takes_words = False  # A negative one is an error.

    def __init__(self, group: Any) -> None:
        super().__init__(group)
        self.combine, self.invert, self.subtract = xor, pos, xor

    def encode(self, value: Any) -> int:
        try:
            bits = value if type(value) is int else numbers.integer(value)
        except TypeError:
            bits = _whole_decimal(value)
        if bits < 0:
            raise ValueError(f"Xor takes non-negative integers, not {brief(bits)}")
        return bits

    def to_words(self, stored: int) -> list[int] | None:
        return [stored] if stored < WORD else None

    def fitted(self, given: Array) -> Any:
        self.encode(given.min(initial=0))
        return super().fitted(given)


def _whole_decimal(value: Any) -> int:
    """Convert a Decimal with no places, as a database's `SUM` gives. Refuse anything else."""
    if not numbers.is_decimal(value):
        advice = "; for decimals, choose a group such as Real(tolerance=0.001)"
        shown = f"{type(value).__name__} {brief(value)}{advice * numbers.is_float(value)}"
        raise TypeError(f"the group takes integers, not the {shown}") from None
    number = numbers.exact(value)
    if int(value.as_tuple().exponent) < 0:
        raise TypeError(f"expected an integer, but {brief(value)} has decimal places") from None
    return number.numerator
