"""The keys that a call comes to know: numbering its pairs as they are read, and keeping them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import closing
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from .._base.arrays import integer_array, object_array
from .._base.errors import BAD_INPUT, brief, in_column, raise_earlier
from .._base.lazy import Array, np
from .._base.progress import Progress
from .._base.threads import watch_forks
from .._columns import queries
from .._columns.chunks import aligned
from .._columns.reading import check_lengths, read_column
from .._columns.streaming import GrowingArray, GrowingColumn, batches_of, checked_names
from .._forest.snapshots import stored_keys
from .._keys import KeyIndex
from .._keys.numbering import (
    FieldNames,
    KeyColumn,
    check_can_match,
    example_key,
    field_names,
    key_collection,
    key_column,
    numbers,
)

_Result = TypeVar("_Result")

# A longer batch, such as a whole table in memory, is numbered in parts. The numbers of one take
# 16 MB, and that is work enough to hide what each part costs.
_MOST_ROWS = 1 << 21
# From about this many rows, the general reader's prefetching repays its cost.
_SHORT_LIST = 1 << 12

# The formats of `KnownKeys.packed`. All but the last are those of Arrow's C data interface.
INT64, UINT64, FLOAT64, TEXT, BYTES, STRUCT, UUIDS = "l", "L", "g", "U", "Z", "+s", "uuid"


class KnownKeys:
    """The index of a result. Once that is finished it gains no keys, and threads may share it."""

    def __init__(self, index: KeyIndex, example: Any = None, names: FieldNames = None) -> None:
        self.index, self._example, self.names = index, example, names
        self.field_orders = [names]  # those that the keys were given in
        self.lock = RLock()  # Even a look-up may build a part of the index.
        watch_forks(self)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def example(self) -> Any:
        """A key of the type that the keys would have had, if there are none."""
        return None if len(self) else self._example

    def after_fork(self) -> None:
        self.index.after_fork()

    def export(self) -> dict[str, Any]:
        """Give the keys as fields of a result's pickle."""
        return {"keys": self.tolist(), "example": self.example, "names": self.names}

    @staticmethod
    def restored(state: dict[str, Any]) -> "KnownKeys":
        return from_list(state["keys"], state["example"], state["names"])

    def tolist(self, chosen: Array | None = None) -> list[Any]:
        """List all the keys, or those with the chosen numbers."""
        with self.lock:
            if chosen is None:
                return self.index.keys()
            return list(map(self.index.key, chosen.tolist()))

    def array(self, chosen: Array) -> Array:
        """Give the keys with these numbers as int64 if all are such integers, else as objects."""
        distinct, places = np.unique(chosen, return_inverse=True)
        keys = self.tolist(distinct)
        are_integers = set(map(type, keys)) <= {int}
        return (integer_array(keys) if are_integers else object_array(keys))[places]

    def packed(self, chosen: Array) -> tuple[Any, list[Any]] | None:
        """Give these keys as a format and its buffers, or None: see `KeyIndex.packed`."""
        with self.lock:
            return self.index.packed(np.ascontiguousarray(chosen, np.int64))

    def number_of(self, key: Any) -> int:
        with self.lock:
            number = self.index.get(key)
        if number < 0:
            raise KeyError(key)
        return number

    def numbers_of(self, *columns: Any, add: bool = False) -> list[Array]:
        """Number the keys in users' columns.

        Without `add`, an unknown key is a `KeyError` that names its row.
        """
        read = list(map(self.column_of_keys, columns))
        with self.lock:
            return numbers(self.index, read, add=add)

    def column_of_keys(self, column: Any) -> KeyColumn:
        """Read a user's column whose keys are to be found among these."""
        read = key_column(column)
        _check_field_order("the column", field_names([read]), self.field_orders)
        return read


def number_short_lists(a: Any, b: Any, keys: Any) -> tuple[KnownKeys, Any, Any] | None:
    """Number short lists of plain keys as `PairReader` would, without its cost for each call.

    The pairs' numbers are buffers of int32. For any other columns this gives None.
    """
    for column in (a,) if keys is None else (a, keys):
        if type(column) not in (list, tuple) or len(column) > _SHORT_LIST:
            return None
    index = KeyIndex()
    ends = (keys is None or index.number_plain(keys)) and index.number_plain(a, b)
    return (KnownKeys(index), ends[0], ends[1]) if ends else None


def from_list(keys: list[Any], example: Any = None, names: FieldNames = None) -> KnownKeys:
    """Number a list of distinct keys. Tables of formats 1 and 2 name this function."""
    return KnownKeys(stored_keys(keys, len(keys)), example, names)


def _check_field_order(subject: str, names: FieldNames, known: list[FieldNames]) -> None:
    """Refuse the known names of fields in another order.

    Fields are matched by place, so they would make other keys.
    """
    for others in [] if names in known else known:
        if swapped := _swapped_fields(names, others):
            raise ValueError(
                f"{subject} has the fields {brief(swapped[0])} where the pairs have "
                f"{brief(swapped[1])}: fields are matched by place, so put them in that order"
            )


def _swapped_fields(ours: FieldNames, theirs: FieldNames) -> tuple[list[str], list[str]] | None:
    """Find the first two lists of names, at any depth, that differ only in their order."""
    if ours is None or theirs is None:
        return None
    first, second = list(dict(ours)), list(dict(theirs))
    if first != second and set(first) == set(second):
        return first, second
    within = map(_swapped_fields, dict(ours).values(), dict(theirs).values())
    return next(filter(None, within), None)


class PairReader:
    """Reads a call's pairs a batch at a time, and numbers their keys by first appearance.

    With `data`, the arguments `a`, `b` and `beside` are names, and otherwise columns. The user's
    `keys` come first. No batch is kept: only the keys, and a copy of the columns `beside`.
    """

    def __init__(self, data: Any, a: Any, b: Any, *beside: Any, keys: Any = None) -> None:
        self._data, self._wanted, self._keys = data, [a, b, *beside], keys
        self._is_streamed = queries.is_streamed(data)
        self._beside: list[Any] = []
        if data is None:
            queries.refuse_queries(self._wanted)
        elif (width := len(checked_names(a))) != (other_width := len(checked_names(b))):
            raise ValueError(
                f"a and b must name equally many columns, not {width} and {other_width}"
            )

    def read(self, take: Callable[[int, Array, Array], object]) -> tuple[KnownKeys, Array]:
        """Call `take(count, a, b)` for each batch, of which there is at least one.

        It gets the number of keys so far, and the numbers of the batch's keys. Returns all the
        keys, and the numbers of the user's `keys`.
        """
        if self._data is None:
            return self._number([self._wanted], take)
        with closing(batches_of(self._data, self._wanted)) as batches:
            # An open reader may hold the connection that `keys` needs, until it has been read.
            is_open = isinstance(self._data, Iterator) or queries.offers(self._data, "scan_batches")
            if is_open and queries.needs_the_connection(self._keys):
                return self._number([list(map(_detached, x)) for x in batches], take)
            return self._number(batches, take)

    def _number(
        self, batches: Iterable[list[Any]], take: Callable[[int, Array, Array], object]
    ) -> tuple[KnownKeys, Array]:
        index, progress, row = KeyIndex(), Progress(), 0
        with in_column("keys"):
            first = key_collection(() if self._keys is None else self._keys)
            (listed,) = numbers(index, [first], add=True)
        n_listed, known = len(index), None
        first_pair: list[int] = []
        has_listed_key = False
        for a, b, *beside in batches:
            self._keep(beside)
            ends = [key_column(a), key_column(b)]
            if known is None:
                known = _typed_by(index, first, ends)
            for part in _in_parts(ends):
                a, b = numbers(index, part, add=True, first_row=row)
                if n_listed and len(a) and not has_listed_key:
                    first_pair = first_pair or [a[0], b[0]]
                    has_listed_key = min(a.min(), b.min()) < n_listed
                take(len(index), a, b)
                row += len(a)
                progress.report("read %d rows, with %d keys", row, len(index))
        if first_pair and not has_listed_key:
            _check_type_of_keys(self._keys, index.key(0), list(map(index.key, first_pair)))
        assert known is not None
        return known, listed

    def _keep(self, columns: list[Any]) -> None:
        """Hold on to a batch's columns beside the pairs, as a copy if more batches may follow."""
        if not self._is_streamed:
            self._beside = columns
            return
        self._beside = self._beside or [None if x is None else GrowingColumn() for x in columns]
        for whole, column in zip(self._beside, columns, strict=True):
            if whole is not None:
                whole.extend(column)

    def beside(self) -> list[Any]:
        """Give the columns beside the pairs, as far as they have been read: none before a batch."""
        return [x.finished() if isinstance(x, GrowingColumn) else x for x in self._beside]


def _detached(column: Any) -> Any:
    """Copy a batch's column, if it has that one, since the next batch may refill its memory."""
    return None if column is None else read_column(column).detached()


def _check_type_of_keys(keys: Any, first: Any, pair: list[Any]) -> None:
    """Refuse a user's `keys`, of which none is in a pair, if it has one type and that is why."""
    is_typed = queries.is_query(keys) or queries.offers(keys, "fetchone")
    if is_typed or not isinstance(keys, list | tuple | Set | Mapping | Iterator):
        check_can_match("keys", first, pair)


def _typed_by(index: KeyIndex, listed: KeyColumn, ends: list[KeyColumn]) -> KnownKeys:
    """Wrap the index with what the types of the user's `keys` and of the first batch say."""
    columns = [listed, *ends]
    orders = [field_names([column]) for column in columns]
    _check_field_order("`keys`", orders[0], orders[1:])
    known = KnownKeys(index, example_key(columns), field_names(columns))
    known.field_orders = orders
    return known


def _in_parts(columns: list[KeyColumn]) -> Iterator[list[KeyColumn]]:
    """Yield some equally long columns, cut alike if they are long."""
    check_lengths(columns)
    if (rows := len(columns[0])) <= _MOST_ROWS:
        yield columns
        return
    for run in aligned([column.chunks for column in columns], rows, _MOST_ROWS):
        yield [KeyColumn([chunk], len(chunk)) for chunk in run]


class NumberedPairs(NamedTuple):
    """A call's keys, and its pairs as their numbers in int32."""

    keys: KnownKeys
    a: Array
    b: Array
    listed: Array  # the numbers of the user's `keys`


def read_pairs(
    data: Any, a: Any, b: Any, *beside: Any, read: Callable[..., _Result], keys: Any = None
) -> tuple[NumberedPairs, _Result]:
    """Read all the rows of a call, and give the pairs as numbers, and `read(*beside)`.

    `read` gets whole columns, or None for None. Of its errors and those of the keys, the one with
    the earliest row is raised.
    """
    reader = PairReader(data, a, b, *beside, keys=keys)
    all_a, all_b = GrowingArray(np.int32), GrowingArray(np.int32)

    def take(count: int, a: Array, b: Array) -> None:
        all_a.extend(a)
        all_b.extend(b)

    try:
        known, listed = reader.read(take)
    except BAD_INPUT as fault:
        if hasattr(fault, "row") and (columns := reader.beside()):
            raise_earlier(fault, lambda: read(*columns), wins_ties=False)
        raise
    return NumberedPairs(known, all_a.finished(), all_b.finished(), listed), read(*reader.beside())
