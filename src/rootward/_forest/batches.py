"""Calls on whole columns, numbered or keyed.

Columns are read before the lock is taken, since that runs user code. They are converted whole, and
walked row by row only when that fails, to name the first bad row.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .. import _keys
from .._base.errors import BAD_INPUT, at_row, check_elements
from .._columns.queries import refuse_queries
from .._columns.reading import Cells, cells, check_lengths, check_present, integers, strict_index
from .._columns.results import first_places
from .._keys.columns import key_column, numbers
from . import calls

if TYPE_CHECKING:
    from collections.abc import Callable

    from .._base.lazy import Array
    from .._values.storage import Storage
    from .core_py import Core

_Result = TypeVar("_Result")


def read_ends(core: Core, *columns: Any) -> list[Any]:
    """Columns of elements or of keys, for `ask` or `change`."""
    if len(columns) > 1:
        refuse_queries(columns)
    if core.keys is not None:
        return list(map(key_column, columns))
    ends = list(map(cells, columns))
    check_lengths(ends)
    try:
        return list(map(_elements, ends))
    except BAD_INPUT:
        _check_rows(core.engine.count, ends)
        raise


def read_statements(core: Core, storage: Storage, a: Any, b: Any, d: Any) -> tuple[list[Any], Any]:
    """As `read_ends`, and the column `d` in stored form."""
    refuse_queries((a, b, d))
    try:
        claims = storage.claims(d)
    except BAD_INPUT as fault:
        if core.keys is None:
            _raise_earlier(fault, lambda: _check_rows(core.engine.count, read_ends(core, a, b)))
        else:
            strangers = _keys.index.KeyIndex()
            _raise_earlier(fault, lambda: numbers(strangers, read_ends(core, a, b), add=True))
        raise
    ends = list(map(cells if core.keys is None else key_column, (a, b)))
    check_lengths([*ends, claims])
    return read_ends(core, *ends) if core.keys is None else ends, claims


def read_buckets(core: Core, keys: Any, buckets: Any) -> tuple[list[Any], Array]:
    """The column of keys as `read_ends` gives it, and for each row its bucket's first row."""
    ends = read_ends(core, keys, buckets)
    check_lengths(ends)
    try:
        (numbered,) = numbers(_keys.index.KeyIndex(), ends[1:], add=True, noun="bucket")
    except TypeError as fault:
        _raise_earlier(fault, lambda: numbers(_keys.index.KeyIndex(), ends[:1], add=True))
        raise
    return ends[:1], first_places(numbered)[numbered]


def ask(core: Core, question: Callable[..., _Result], ends: list[Any]) -> _Result:
    """For `Core.run`: `question(core, *columns)`, with keys as their elements."""
    return question(core, *(ends if core.keys is None else numbers(core.keys, ends, add=False)))


def change(core: Core, action: Callable[..., _Result], ends: list[Any], *args: Any) -> _Result:
    """As `ask`, but new keys are added."""
    return calls.changing(core, lambda: action(core, *with_new_keys(core, ends), *args))


def with_new_keys(core: Core, ends: list[Any]) -> list[Array]:
    if core.keys is None:
        return ends
    elements = numbers(core.keys, ends, add=True)
    core.engine.grow(len(core.keys) - core.engine.count)
    return elements


def relate(core: Core, a: Array, b: Array, storage: Storage, claims: Any) -> bytearray:
    calls.check_storage(core, storage)
    # In C, only a product can leave the range of floats.
    stays_in_range = (
        core.engine.compiled and storage.is_associative and not isinstance(claims, list)
    )
    if not storage.fallible or stays_in_range:
        return calls.judge_rows(core, a, b, claims)
    return _logged(core, lambda _: calls.judge_rows(core, a, b, claims))


def merges(core: Core, a: Array, b: Array) -> list[Array]:
    """For each row that merges two sets: the row, both roots and the new size."""

    def merge(mark: tuple[int, ...]) -> list[Array]:
        core.engine.union_rows(a, b)
        rows, _, _, kept, absorbed, _, sizes, _ = core.engine.logged(mark[0])
        found = [np.array(column, np.int64) for column in (rows, kept, absorbed, sizes)]
        found[0] -= mark[2]
        return found

    return _logged(core, merge)


def _logged(core: Core, action: Callable[[Any], _Result]) -> _Result:
    """Run `action(mark)` with the log kept, and undo it all if it raises."""
    mark, undoable = core.engine.mark(), core.engine.undoable
    try:
        core.engine.undoable = True
        return action(mark)
    except BaseException:
        core.engine.undo(mark)
        raise
    finally:
        core.engine.undoable = undoable
        core.engine.release()


def _raise_earlier(fault: Exception, check_other_columns: Callable[[], object]) -> None:
    try:
        check_other_columns()
    except BAD_INPUT as other:
        if getattr(other, "row", -1) <= getattr(fault, "row", -1):
            raise other from None


def _elements(column: Cells) -> Array:
    elements = integers(column, strict_index)
    if elements.dtype == object:
        raise IndexError("an element is out of range")
    return elements


def _check_rows(count: int, columns: list[Cells]) -> None:
    for row, values in enumerate(zip(*columns, strict=True)):
        for value in values:
            try:
                check_present(value)
                check_elements(count, strict_index(value), strict_index(value))
            except BAD_INPUT as error:
                raise at_row(row, error) from None
