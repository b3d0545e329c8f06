"""Joining the rows of a table that share a value."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any, SupportsIndex

from .._base.arrays import first_places
from .._base.errors import in_column
from .._base.lazy import Array, np
from .._base.progress import Progress
from .._base.protocols import ColumnNames, Table
from .._columns.reading import check_lengths
from .._columns.streaming import GrowingArray, batches_of
from .._connected import connected
from .._keys import KeyIndex
from .._keys.numbering import KeyColumn, codes, key_column
from .rules import checked_size


def link_rows(
    data: Table, columns: Iterable[ColumnNames], *, max_bucket: SupportsIndex | None
) -> Array:
    """Join the rows of a table that share a value in any one of some columns.

    This is exact-match blocking, closed transitively. Values are equal as keys are, and only within
    one column. Missing values and empty text join nothing.

    Parameters
    ----------
    data : table
        Any table that `components` takes as `data`.
    columns : list
        The names of the columns. An item that is itself a list of names stands for those columns
        together, such as a name and a birth date. A row then joins nothing by them if any one is
        missing or empty.
    max_bucket : int or None
        A value that more rows than this hold is a placeholder, such as "unknown", and joins
        nothing. None lifts the limit.

    Returns
    -------
    ndarray of int64
        Each row's label. Sets are numbered by their first row.

    Raises
    ------
    KeyError
        If the table has no such column.
    ValueError
        If no column is named, or `max_bucket` is below 1.

    Notes
    -----
    No list of pairs is made, so the time is near-linear however many rows share a value. The table
    is read a batch at a time, and only the distinct values and a number for each cell are kept.

    Examples
    --------
    >>> people = {"email": ["a@x.org", None, "a@x.org", ""], "phone": [None, "12", "12", "34"]}
    >>> link_rows(people, ["email", "phone"], max_bucket=50).tolist()
    [0, 0, 0, 1]
    """
    limit = checked_size("max_bucket", max_bucket)
    names = [columns] if isinstance(columns, str) else list(columns)
    if not names:
        raise ValueError("`columns` names no column")
    all_buckets, progress, rows = list(map(_Buckets, names)), Progress(), 0
    with closing(batches_of(data, names)) as batches:
        for batch in batches:
            read = list(map(key_column, batch))
            check_lengths(read)
            for buckets, column in zip(all_buckets, read, strict=True):
                buckets.add(column, rows)
            rows += len(read[0])
            progress.report("read %d rows", rows)
    graph = connected.GrowingGraph()
    while all_buckets:  # Each is freed once it has been used.
        graph.link(rows, *all_buckets.pop().links(limit))
    return graph.labels().astype(np.int64)


class _Buckets:
    """The rows that share each value of one column. A bucket is known by its value's number."""

    def __init__(self, name: ColumnNames) -> None:
        self._name, self._values = name, KeyIndex()
        self._of_row = GrowingArray(np.int32)  # -1 where the value is missing

    def add(self, column: KeyColumn, first_row: int) -> None:
        with in_column(self._name):
            self._of_row.extend(codes(column, self._values, first_row)[1])

    def links(self, limit: int) -> tuple[Array, Array]:
        """Pair each row with the first of its bucket, unless that bucket joins nothing."""
        of_row = self._of_row.finished()
        rows = np.flatnonzero(of_row >= 0)
        buckets = of_row[rows]
        first_rows = rows[first_places(buckets)]
        sizes = np.bincount(buckets)
        bucket_joins = (sizes > 1) & (sizes <= limit)
        bucket_joins[self._blanks()] = False
        joins = bucket_joins[buckets]
        return first_rows[buckets[joins]], rows[joins]

    def _blanks(self) -> list[int]:
        """Find the values that are, or have, empty text."""
        values = self._values
        is_of_one_type = values.packed(np.arange(len(values), dtype=np.int64)) is not None
        if not is_of_one_type or isinstance(values.key(0), tuple):
            return [number for number, value in enumerate(values.keys()) if _is_blank(value)]
        return [number for number in (values.get(""), values.get(b"")) if number >= 0]


def _is_blank(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_blank, value))
    return isinstance(value, str | bytes) and not value
