"""The columns of a batch, checked and as the kernels read them.

Columns are converted whole. Only when that fails are they walked row by row, to name the first
bad one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count
from typing import Any, NoReturn, TypeAlias

import numpy as np

from .._columns.reading import Cells, as_list, cells, check_present, integers, strict_index
from .._columns.results import Array, value_array
from .._errors import at_row, brief, no_such_element
from .._numbers import is_float
from .._values.law import Law
from ..groups import Vector

Check: TypeAlias = Callable[[Any], object]

_BAD_INPUT = (TypeError, ValueError, IndexError)
_KEY_BLOCK = 1 << 16  # rows between two chances for Ctrl-C


def element_columns(limit: int, *columns: Any) -> list[Array]:
    """Columns of elements, as the kernels read them. The kernels check the range."""
    return _convert([(column, _elements, _element_check(limit)) for column in columns])


def statement_columns(limit: int, law: Law, a: Any, b: Any, d: Any) -> list[Any]:
    """Columns `a`, `b` and `d`. For `Vector`, `d` is a (rows, k) array: see `kernel_claims`."""
    check = _element_check(limit)
    claims = d, partial(_claims, law), law.element
    return _convert([(a, _elements, check), (b, _elements, check), claims])


def kernel_claims(law: Law, claims: Cells) -> Cells:
    return list(map(tuple, as_list(claims))) if isinstance(law.group, Vector) else claims


def keyed_columns(
    key_columns: Sequence[Any], law: Law | None = None, d: Any = None
) -> tuple[list[Hashable], list[Any]]:
    """The keys in order of first appearance, then the columns as their numbers, and `d`."""
    columns = [cells(column) for column in key_columns]
    checks: list[Check] = [_check_key] * len(columns)
    if law:
        columns.append(cells(d))
        checks.append(law.element)
    _check_lengths(columns)
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    width = len(key_columns)
    flat = np.empty(width * len(columns[0]), np.int64)
    try:
        for start in range(0, len(columns[0]), _KEY_BLOCK):
            block = [as_list(column[start : start + _KEY_BLOCK]) for column in columns[:width]]
            found = map(numbers.__getitem__, chain.from_iterable(zip(*block, strict=True)))
            size = width * len(block[0])
            flat[width * start : width * start + size] = np.fromiter(found, np.int64, size)
        if not set(map(type, numbers)) <= {int, str, tuple}:
            for key in numbers:
                _check_key(key)
        claims = [_claims(law, columns[-1])] if law else []
    except _BAD_INPUT as error:
        _raise_first_bad_row(columns, checks, error)
    return list(numbers), [*(flat[place::width] for place in range(width)), *claims]


def _elements(column: Cells) -> Array:
    elements = integers(column, strict_index)
    if elements.dtype == object:
        raise IndexError("an element is out of range")
    return elements


def _element_check(limit: int) -> Check:
    def check(cell: Any) -> None:
        if not 0 <= strict_index(cell) < limit:
            raise no_such_element(cell, limit)

    return check


def _check_key(key: Any) -> None:
    check_present(key)
    if (is_float(key) or isinstance(key, np.datetime64 | np.timedelta64)) and key != key:
        raise TypeError(f"the key is missing: {brief(key)}")
    hash(key)


def _claims(law: Law, column: Cells) -> Cells:
    if isinstance(law.group, Vector):
        return _vector_claims(law, column)
    return _object_claims(law, column) if law.kind == "object" else word_claims(law, column)


def word_claims(law: Law, column: Cells) -> Cells:
    """An array for the compiled kernel, or a list if some value needs more than 64 bits."""
    claims = integers(column)
    if law.kind == "xor" and claims.min(initial=0) < 0:
        raise ValueError("Xor takes non-negative integers")
    if claims.dtype != object:
        return claims
    with suppress(OverflowError):
        if law.kind == "xor":
            return claims.astype(np.uint64)
        if law.modulus:
            return (claims % law.modulus).astype(np.int64)
    return as_list(claims)


def _vector_claims(law: Law, column: Cells) -> Array:
    if isinstance(column, list) or column.shape[1:] != (law.group.k,):
        return value_array(law, list(map(law.element, column)))
    return integers(column.reshape(-1)).reshape(column.shape)


def _object_claims(law: Law, column: Cells) -> list[Any]:
    if not isinstance(column, list) and column.ndim > 1:
        column = list(column.copy())  # A custom group's values may be arrays themselves.
    claims = []
    for value in as_list(column):
        check_present(value)
        claims.append(law.element(value))
    return claims


def _convert(readers: list[tuple[Any, Callable[[Cells], Any], Check]]) -> list[Any]:
    columns = [cells(column) for column, _, _ in readers]
    _check_lengths(columns)
    try:
        return [read(column) for column, (_, read, _) in zip(columns, readers, strict=True)]
    except _BAD_INPUT as error:
        _raise_first_bad_row(columns, [check for _, _, check in readers], error)


def _check_lengths(columns: list[Cells]) -> None:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise ValueError(f"the columns differ in length: {', '.join(map(str, lengths))}")


def _raise_first_bad_row(columns: list[Cells], checks: list[Check], error: Exception) -> NoReturn:
    for row, values in enumerate(zip(*columns, strict=True)):
        for value, check in zip(values, checks, strict=True):
            try:
                check_present(value)
                check(value)
            except _BAD_INPUT as cause:
                raise at_row(row, cause) from None
    raise error
