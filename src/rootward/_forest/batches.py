"""Calls on whole columns, numbered or keyed.

Columns are read before the lock is taken, since that runs user code. They are converted whole, and
walked row by row only when that fails, to name the first bad row.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from .._base.arrays import first_places
from .._base.errors import BAD_INPUT, at_row, check_elements
from .._base.lazy import Array, np
from .._base.protocols import ColumnValues
from .._columns.queries import refuse_queries
from .._columns.reading import (
    cells,
    check_lengths,
    check_present,
    integers,
    strict_index,
)
from .._keys import KeyIndex
from .._keys.numbering import key_collection, key_column, numbers
from .._values.storage import Storage
from . import Core, calls

_Result = TypeVar("_Result")


def ask(core: Core, question: Callable[..., _Result], *columns: Any) -> _Result:
    """`question(core, *elements)`, for a user's columns of elements or of known keys."""
    ends = read_ends(core, *columns)

    def asking(core: Core) -> _Result:
        elements = ends if core.keys is None else numbers(core.keys, ends, add=False)
        return question(core, *elements)

    return core.run(asking)


def change(core: Core, action: Callable[..., _Result], *columns: Any) -> _Result:
    """As `ask`, but new keys are added."""
    return _change(core, action, read_ends(core, *columns))


def add_keys(core: Core, keys: Any) -> None:
    ends = [key_collection(keys)]
    core.run(calls.changing, lambda: with_new_keys(core, ends))


def relate(core: Core, a: Any, b: Any, d: Any) -> bytearray:
    """The verdicts on a user's statements."""
    storage = core.engine.storage
    ends, claims = read_statements(core, storage, a, b, d)

    def judge(core: Core, a: Array, b: Array) -> bytearray:
        calls.check_storage(core, storage)
        # In C, only a product can leave the range of floats.
        stays_in_range = (
            core.engine.compiled and storage.is_associative and not isinstance(claims, list)
        )
        if not storage.fallible or stays_in_range:
            return calls.judge_rows(core, a, b, claims)
        return _logged(core, lambda _: calls.judge_rows(core, a, b, claims))

    return _change(core, judge, ends)


def union_by(core: Core, keys: Any, buckets: Any) -> bytearray:
    """Join each row's key to that of its bucket's first row."""
    ends = read_ends(core, keys, buckets)
    check_lengths(ends)
    try:
        (numbered,) = numbers(KeyIndex(), ends[1:], add=True, noun="bucket")
    except TypeError as fault:
        _raise_earlier(fault, lambda: numbers(KeyIndex(), ends[:1], add=True))
        raise
    leaders = first_places(numbered)[numbered]

    def join(core: Core, elements: Array) -> bytearray:
        return core.engine.union_rows(elements[leaders], elements)

    return _change(core, join, ends[:1])


def merges(core: Core, a: Array, b: Array) -> list[Array]:
    """For each row that merges two sets: the row, both roots and the new size."""

    def merge(mark: tuple[int, ...]) -> list[Array]:
        core.engine.union_rows(a, b)
        rows, _, _, kept, absorbed, _, sizes, _ = core.engine.logged(mark[0])
        found = [np.array(column, np.int64) for column in (rows, kept, absorbed, sizes)]
        found[0] -= mark[2]
        return found

    return _logged(core, merge)


def read_ends(core: Core, *columns: Any) -> list[Any]:
    """A user's columns of elements or of keys, checked as far as they can be without the lock."""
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
            strangers = KeyIndex()
            _raise_earlier(fault, lambda: numbers(strangers, read_ends(core, a, b), add=True))
        raise
    ends = list(map(cells if core.keys is None else key_column, (a, b)))
    check_lengths([*ends, claims])
    return read_ends(core, *ends) if core.keys is None else ends, claims


def with_new_keys(core: Core, ends: list[Any]) -> list[Array]:
    if core.keys is None:
        return ends
    elements = numbers(core.keys, ends, add=True)
    core.engine.grow(len(core.keys) - core.engine.count)
    return elements


def _change(core: Core, action: Callable[..., _Result], ends: list[Any]) -> _Result:
    def changing(core: Core) -> _Result:
        return calls.changing(core, lambda: action(core, *with_new_keys(core, ends)))

    return core.run(changing)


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


def _elements(column: ColumnValues) -> Array:
    elements = integers(column, strict_index)
    if elements.dtype == object:
        raise IndexError("an element is out of range")
    return elements


def _check_rows(count: int, columns: list[ColumnValues]) -> None:
    for row, values in enumerate(zip(*columns, strict=True)):
        for value in values:
            try:
                check_present(value)
                check_elements(count, strict_index(value), strict_index(value))
            except BAD_INPUT as error:
                raise at_row(row, error) from None
