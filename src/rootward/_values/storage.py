"""What every storage offers. A group names its storage, and nothing else knows its values' form.

A *stored* value is what the engines compute with. A *column* of them is a list, or a buffer of
64-bit words in the storage's `layout`. A layout also lets the engines read and return plain numbers
themselves, with no call of `encode` or `decode`.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import add, eq, neg
from typing import Any

from .._base import arrays
from .._base.errors import BAD_INPUT, at_row
from .._base.lazy import Array, np, reading
from .._base.protocols import ColumnValues
from . import bulk


class Layout:
    """A value as C holds it: `dimensions` numbers, in `width` words. See arithmetic.pxd."""

    is_vector = False  # whether a value is a tuple, even of one number
    modulus = 0
    shift = 0  # for "fixed": binary places, or 0 for `places` decimal ones
    places = 0
    bound: Any = 0  # the largest residual that agrees
    described: bytes | None = None  # all this as a C struct

    def __init__(self, kind: str, dimensions: int = 1, limbs: int = 1, **details: Any) -> None:
        self.kind = kind
        self.dimensions = dimensions
        self.width = dimensions * limbs
        vars(self).update(details)


class Storage:
    layout: Layout | None = None  # None if only Python can compute with it
    code = "Q"  # a word's type, for `array` and NumPy
    tolerance = 0.0
    identity: Any = 0
    is_associative = True  # False where results are rounded: no path may then be shortened.
    fallible = False  # whether the arithmetic can raise
    takes_tables = False  # whether a value may be a row of several numbers
    takes_words = False  # whether any buffer of signed integers is a column of claims as it is
    takes_decimals = False  # whether a column of decimals is read whole

    # The arithmetic, on stored values. A subclass replaces these by methods or by attributes.
    combine: Callable[[Any, Any], Any] = add
    invert: Callable[[Any], Any] = neg
    agree: Callable[[Any, Any], Any] = eq  # claimed, implied

    def __init__(self, group: Any) -> None:
        self.group = group

    def canonical(self, stored: Any) -> Any:
        """Reduce a result of `combine` or `invert` to the form that is kept and compared."""
        return stored

    def encode(self, value: Any) -> Any:
        """Check a statement's `d`, and give it in stored form."""
        return value

    def decode(self, stored: Any) -> Any:
        """Give a stored value as users get it."""
        return stored

    def checked(self, value: Any) -> Any:
        """Check a `d`, and give it as users get it, for a subclass of the group to compute with."""
        return self.decode(self.encode(value))

    def exact(self, stored: Any) -> Any:
        """Decode a value with nothing lost, so that `encode` gives the stored value back."""
        return self.decode(stored)

    def to_words(self, stored: Any) -> list[int] | None:
        """Give a value's unsigned words, or None if it is too big for C."""
        raise NotImplementedError

    def from_words(self, words: list[int]) -> Any:
        raise NotImplementedError

    def claims(self, column: Any) -> Any:
        """Check a user's column of `d`, and give it in stored form. An error names its row."""
        unscaled = reading.decimals(column) if self.takes_decimals else None
        if unscaled and (stored := self.encode_decimals(*unscaled)) is not None:
            return stored
        values = reading.cells(column, as_table=self.takes_tables)
        if not (self.takes_tables or isinstance(values, list) or values.ndim == 1) and len(values):
            raise at_row(0, TypeError(f"expected one column, not a table of shape {values.shape}"))
        try:
            return self.encode_column(values)
        except BAD_INPUT:
            for row, value in enumerate(values):
                try:
                    reading.check_present(value)
                    self.encode(value)
                except BAD_INPUT as error:
                    raise at_row(row, error) from None
            raise

    def suited_to(self, column: Any) -> tuple[Storage, Any]:
        """Choose the leanest storage for a whole column, and give the column for it."""
        return self, column

    def encode_column(self, values: ColumnValues) -> Any:
        return bulk.encoded(self, values)

    def encode_decimals(self, unscaled: Array, places: int) -> Any:
        """Make a column from 128-bit integers and their places; None to go cell by cell."""
        low, high = unscaled.view("int64").T
        if not 0 <= places <= 22 or ((high != low >> 63) | (abs(low / 1e15) >= 1)).any():
            return None
        # A float of up to 15 digits counts as the decimal that it prints as, so nothing is lost.
        return self.claims(low / float(10**places))

    def owned_copy(self, claims: Any) -> Any:
        """Copy what `claims` gave, so that it is canonical and shares no user's memory."""
        return claims

    def array(self, column: Any) -> Array:
        """Give a column as users get it: a new array."""
        return arrays.object_array(list(map(self.decode, self.unpack(column))))

    def unpack(self, column: Any) -> list[Any]:
        """Give a column as a list."""
        if isinstance(column, list):
            return column
        rows = self.table(column).astype(np.uint64).tolist()
        return list(map(self.from_words, rows))

    def pack(self, values: list[Any]) -> Array | None:
        """Give a list as words, or None if one value is too big for C."""
        rows = list(map(self.to_words, values)) if self.layout else [None]
        return None if None in rows else self.table(np.array(rows, np.uint64))

    def table(self, words: Any) -> Array:
        """View a buffer of words as an array with a row for each value."""
        assert self.layout
        return np.asarray(words).reshape(-1, self.layout.width)

    def at(self, column: Any, row: int) -> Any:
        """Give one stored value of a column."""
        if isinstance(column, list):
            return column[row]
        return self.unpack(self.table(column)[row : row + 1])[0]

    def agrees_with_identity(self, column: Any) -> Array:
        """Flag the stored values that agree, as claims, with the identity."""
        if isinstance(column, list) or self.tolerance:
            return np.array([self.agree(x, self.identity) for x in self.unpack(column)], np.bool_)
        same = self.table(column) == self.pack([self.identity])
        return np.asarray(same if same.ndim == 1 else same.all(axis=1))

    def to_pickle(self, column: Any) -> bytes | list[Any]:
        return list(map(self.exact, self.unpack(column)))

    def from_pickle(self, stored: object) -> Any:
        if not isinstance(stored, list):
            raise TypeError("the values do not suit the group")
        return list(map(self.encode, stored))


class Nothing(Storage):
    """For plain sets, whose links carry no value."""

    layout = Layout("sets", dimensions=0)
    identity = None

    def __init__(self) -> None:
        super().__init__(None)
        self.invert = self.canonical


NOTHING = Nothing()


class Objects(Storage):
    """Any Python object, with the group's own methods as its arithmetic: custom groups."""

    fallible = True
    takes_tables = True

    def __init__(self, group: Any, *, is_associative: bool, base: Storage | None) -> None:
        """`base` serves the built-in group that this one extends, and still checks its values."""
        super().__init__(group)
        self.identity = group.identity
        self.combine, self.invert, self.agree = group.combine, group.invert, group.equal
        self.is_associative = is_associative
        self.base = base

    def encode(self, value: Any) -> Any:
        return self.base.checked(value) if self.base else value

    def encode_column(self, values: ColumnValues) -> Any:
        if not isinstance(values, list) and values.ndim > 1:
            values = list(values.copy())  # The values may be arrays themselves.
        claims = []
        for value in reading.as_list(values):
            reading.check_present(value)
            claims.append(self.encode(value))
        return claims

    def array(self, column: list[Any]) -> Array:
        if self.base and isinstance(self.identity, tuple):
            numbers = [number for value in column for number in value]
            flat = (
                np.array(numbers, np.float64)
                if self.base.tolerance
                else arrays.integer_array(numbers)
            )
            return flat.reshape(len(column), len(self.identity))
        kinds = set(map(type, column)) | {type(self.identity)}
        if kinds == {int}:
            return arrays.integer_array(column)
        return np.array(column, np.float64) if kinds == {float} else arrays.object_array(column)
