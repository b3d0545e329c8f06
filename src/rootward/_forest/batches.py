"""Calls on whole columns, numbered or keyed.

Columns are read before the lock is taken, since that runs user code. Lists, tuples and plain arrays
go straight to the engine or the index of keys. Anything else, and any bad value among those, is
left to the general reader of columns. That converts a column whole, and walks it row by row only
when that fails, to name the first bad row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .._base.arrays import first_places
from .._base.errors import BAD_INPUT, at_row, check_elements, raise_earlier
from .._base.lazy import Array, np, numbering, queries, reading
from .._base.protocols import ColumnValues
from .._keys import KeyIndex
from .._values.storage import Storage
from . import Core, calls, plain_integers

_Result = TypeVar("_Result")

# Up to so many rows of keys are numbered one by one. Beyond that, the general reader's fixed cost
# is repaid by its looking up many keys at once; and sooner for an array, which it reads in place.
_FEW_KEYS, _FEW_KEYS_IN_AN_ARRAY = 2048, 512


def ask(core: Core, question: Callable[..., _Result], *columns: Any) -> _Result:
    """Call `question(core, *elements)`, for a user's columns of elements or of known keys."""
    ends = read_ends(core, *columns)
    return core.run(question, *ends) if core.keys is None else core.run(_ask_keys, question, ends)


def change(core: Core, action: Callable[..., _Result], a: Any, b: Any) -> _Result:
    """Call `action(core, a, b)`, for a user's columns of elements or of keys, new or not."""
    result: _Result = core.run(_change, action, read_ends(core, a, b))
    return result


def union_rows(core: Core, a: Array, b: Array) -> bytearray:
    return core.engine.union_rows(a, b)


def connected_rows(core: Core, a: Array, b: Array) -> bytearray:
    return core.engine.connected_rows(a, b)


def add_keys(core: Core, keys: Any) -> None:
    ends = _few_keys(keys) or [numbering.key_collection(keys)]
    core.run(_change, lambda core, elements: None, ends)


def relate(core: Core, a: Any, b: Any, d: Any) -> bytearray:
    """Apply a user's statements, and give their verdicts."""
    storage = core.engine.storage
    plain = _plain_statements(core, storage, a, b, d)
    ends, claims = plain or _any_statements(core, storage, a, b, d)

    def judge(core: Core, a: Array, b: Array) -> bytearray:
        calls.check_storage(core, storage)
        # In C, only a product can leave the range of floats.
        stays_in_range = (
            core.engine.compiled and storage.is_associative and not isinstance(claims, list)
        )
        if not storage.fallible or stays_in_range:
            return calls.judge_rows(core, a, b, claims)
        return _logged(core, lambda _: calls.judge_rows(core, a, b, claims))

    verdicts: bytearray = core.run(_change, judge, ends)
    return verdicts


def union_by(core: Core, keys: Any, buckets: Any) -> bytearray:
    """Join each row's key to that of its bucket's first row."""
    ends = read_ends(core, keys, buckets)
    reading.check_lengths(ends)
    try:
        (numbered,) = _numbers(KeyIndex(), ends[1:], add=True, noun="bucket")
    except TypeError as fault:
        raise_earlier(fault, lambda: _numbers(KeyIndex(), ends[:1], add=True), wins_ties=True)
        raise
    numbered = np.asarray(numbered)
    first_rows = first_places(numbered)[numbered]

    def join(core: Core, elements: Any) -> bytearray:
        return core.engine.union_rows(np.asarray(elements)[first_rows], elements)

    merged: bytearray = core.run(_change, join, ends[:1])
    return merged


def merges(core: Core, a: Array, b: Array) -> list[Array]:
    """Join each row's elements. For those that merge, give the row, both roots and the new size."""

    def merge(mark: tuple[int, ...]) -> list[Array]:
        core.engine.union_rows(a, b)
        rows, _, _, kept, absorbed, _, sizes, _ = core.engine.logged(mark[0])
        found = [np.array(column, np.int64) for column in (rows, kept, absorbed, sizes)]
        found[0] -= mark[2]
        return found

    return _logged(core, merge)


def read_ends(core: Core, *columns: Any) -> list[Any]:
    """Read a user's columns of elements or of keys, and check what can be without the lock."""
    plain = plain_integers(*columns) if core.keys is None else _few_keys(*columns)
    if plain:
        return plain
    if len(columns) > 1:
        queries.refuse_queries(columns)
    if core.keys is not None:
        return list(map(numbering.key_column, columns))
    ends = list(map(reading.cells, columns))
    reading.check_lengths(ends)
    try:
        return list(map(_elements, ends))
    except BAD_INPUT:
        _check_rows(core.engine.count, ends)
        raise


def read_statements(core: Core, storage: Storage, a: Any, b: Any, d: Any) -> tuple[list[Any], Any]:
    """Read a user's statements about numbered elements: two arrays, and `d` in stored form."""
    if plain := _plain_statements(core, storage, a, b, d):
        return list(map(np.asarray, plain[0])), np.asarray(plain[1])
    ends, claims = _any_statements(core, storage, a, b, d)
    return list(map(np.asarray, ends)), claims


def _plain_statements(
    core: Core, storage: Storage, a: Any, b: Any, d: Any
) -> tuple[list[Any], Any] | None:
    """Read statements if all three columns are plain, and so need no reader. Else give None."""
    if not storage.takes_words:
        return None
    if core.keys is None:
        columns = plain_integers(a, b, d)
        return (columns[:2], columns[2]) if columns else None
    ends = _few_keys(a, b)
    claims = ends and plain_integers(d)
    return (ends, claims[0]) if ends and claims and len(a) == len(b) == len(d) else None


def _any_statements(core: Core, storage: Storage, a: Any, b: Any, d: Any) -> tuple[list[Any], Any]:
    """Read statements from any columns. Of several errors, that of the earliest row is raised."""

    def check_ends() -> None:
        if core.keys is None:
            _check_rows(core.engine.count, read_ends(core, a, b))
        else:
            _numbers(KeyIndex(), read_ends(core, a, b), add=True)

    queries.refuse_queries((a, b, d))
    try:
        claims = storage.claims(d)
    except BAD_INPUT as fault:
        raise_earlier(fault, check_ends, wins_ties=True)
        raise
    ends = list(map(reading.cells, (a, b))) if core.keys is None else read_ends(core, a, b)
    reading.check_lengths([*ends, claims])
    return read_ends(core, *ends) if core.keys is None else ends, claims


def _few_keys(*columns: Any) -> list[Any] | None:
    """Copy short lists, tuples or plain arrays of integers into tuples. Else give None."""
    ends = []
    for column in columns:
        if type(column) is list or type(column) is tuple:
            keys, most = column, _FEW_KEYS
        elif buffers := plain_integers(column):
            keys, most = buffers[0], _FEW_KEYS_IN_AN_ARRAY
        else:
            return None
        if len(keys) > most:
            return None
        ends.append(tuple(keys))
    return ends


def _numbers(index: KeyIndex, ends: Sequence[Any], *, add: bool, noun: str = "key") -> list[Any]:
    """Number the keys in columns that `read_ends` gave."""
    if type(ends[0]) is tuple:
        if found := index.number_plain(*ends, add=add):
            return found
        ends = list(map(numbering.key_column, ends))
    return numbering.numbers(index, ends, add=add, noun=noun)


def _ask_keys(core: Core, question: Callable[..., _Result], ends: list[Any]) -> _Result:
    assert core.keys is not None
    return question(core, *_numbers(core.keys, ends, add=False))


def _change(core: Core, action: Callable[..., _Result], ends: list[Any]) -> _Result:
    """Add any new keys, and call `action(core, *elements)`. It is for `Core.run`."""
    if (keys := core.keys) is None:
        core.check_may_change()
        return action(core, *ends)

    def with_new_keys() -> _Result:
        elements = _numbers(keys, ends, add=True)
        core.engine.grow(len(keys) - core.engine.count)
        return action(core, *elements)

    return calls.changing(core, with_new_keys)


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


def _elements(column: ColumnValues) -> Array:
    elements = reading.integers(column, reading.strict_index)
    if elements.dtype == object:
        raise IndexError("an element is out of range")
    return elements


def _check_rows(count: int, columns: list[ColumnValues]) -> None:
    for row, values in enumerate(zip(*columns, strict=True)):
        for value in values:
            try:
                reading.check_present(value)
                check_elements(count, reading.strict_index(value), reading.strict_index(value))
            except BAD_INPUT as error:
                raise at_row(row, error) from None
