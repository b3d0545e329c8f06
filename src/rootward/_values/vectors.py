"""A tuple of numbers, each held as one storage holds a single number: `Vector`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from itertools import chain
from operator import add, neg
from typing import Any

from .._base.lazy import Array, np
from .._base.protocols import ColumnValues
from .integers import INTEGERS, SIGN, WORD
from .reals import FixedPoint
from .storage import Layout, Storage


class Vectors(Storage):
    """`k` integers, which are `k` words in C."""

    noun = "integers"
    takes_tables = True

    def __init__(self, group: Any, k: int) -> None:
        super().__init__(group)
        self.k = k
        self.scalar: Storage = INTEGERS
        self.layout: Layout | None = Layout("vector", k, is_vector=True)
        self.identity = (0,) * k
        self.combine = lambda x, y: tuple(map(add, x, y))
        self.invert = lambda x: tuple(map(neg, x))

    def encode(self, value: Any, read: Callable[[Any], Any] | None = None) -> tuple[Any, ...]:
        if isinstance(value, Set | Mapping | bytes | str):
            raise TypeError(f"a vector is a sequence of {self.noun}, not {type(value).__name__}")
        vector = tuple(map(read or self.scalar.encode, value))
        if len(vector) != self.k:
            raise ValueError(f"{self.group!r} takes {self.k} {self.noun}, not {len(vector)}")
        return vector

    def to_words(self, stored: tuple[int, ...]) -> list[int] | None:
        numbers: list[Any] = list(map(self.scalar.to_words, stored))
        return None if None in numbers else list(chain.from_iterable(numbers))

    def from_words(self, words: list[int]) -> tuple[int, ...]:
        return tuple((word + SIGN) % WORD - SIGN for word in words)

    def encode_column(self, values: ColumnValues) -> Any:
        if isinstance(values, list) or values.shape[1:] != (self.k,):
            return super().encode_column(values)
        numbers = self.scalar.encode_column(values.reshape(-1))
        if isinstance(numbers, list):
            return self._grouped(numbers)
        return self.table(
            np.ascontiguousarray(numbers, numbers.dtype if numbers.ndim > 1 else np.int64)
        )

    def owned_copy(self, claims: Any) -> Any:
        return claims.copy()

    def array(self, column: Any) -> Array:
        if isinstance(column, list):
            numbers: Any = list(chain.from_iterable(column))
        else:
            numbers = self.table(column).view("int64").reshape(-1)
        return self.scalar.array(numbers).reshape(-1, self.k)

    def unpack(self, column: Any) -> list[Any]:
        if isinstance(column, list):
            return column
        return self._grouped(self.scalar.unpack(self.table(column).view("int64").reshape(-1)))

    def _grouped(self, numbers: list[int]) -> list[tuple[int, ...]]:
        return list(zip(*[iter(numbers)] * self.k, strict=True))


class MeasuredVectors(Vectors):
    """`k` real numbers with a tolerance."""

    noun = "numbers"
    fallible = True

    def __init__(self, group: Any, k: int, scalar: FixedPoint) -> None:
        super().__init__(group, k)
        self.scalar: FixedPoint = scalar
        self.layout = scalar.layout_for(k, is_vector=True)
        self.tolerance = scalar.tolerance
        self.agree = lambda claimed, implied: all(map(scalar.agree, claimed, implied))

    def canonical(self, stored: tuple[int, ...]) -> tuple[int, ...]:
        self.scalar.canonical(max(map(abs, stored)))
        return stored

    def decode(self, stored: tuple[int, ...]) -> tuple[float, ...]:
        return tuple(map(self.scalar.decode, stored))

    def checked(self, value: Any) -> tuple[float, ...]:
        return self.encode(value, self.scalar.checked)

    def exact(self, stored: tuple[int, ...]) -> tuple[Any, ...]:
        return tuple(map(self.scalar.exact, stored))

    def from_words(self, words: list[int]) -> tuple[int, ...]:
        step = len(words) // self.k
        starts = range(0, len(words), step)
        return tuple(self.scalar.from_words(words[i : i + step]) for i in starts)
