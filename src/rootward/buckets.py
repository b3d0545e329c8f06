"""Joining the rows of a table that share a value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

if TYPE_CHECKING:
    from ._base.lazy import Array


def link_rows(data: Any, columns: Any, *, max_bucket: SupportsIndex | None) -> Array:
    """Join the rows of a table that share a value in any one of some columns.

    Missing values and empty text join nothing. No list of pairs is made, so the time is near-linear
    however many rows share a value.

    Parameters
    ----------
    data : table
        Any table that `components` takes as `data`.
    columns : list
        The names of the columns. An item that is itself a list of names stands for those columns
        together, such as a name and a birth date.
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

    Examples
    --------
    >>> people = {"email": ["a@x.org", None, "a@x.org", ""], "phone": [None, "12", "12", "34"]}
    >>> link_rows(people, ["email", "phone"], max_bucket=50).tolist()
    [0, 0, 0, 1]
    """
    from ._clustering.shared_values import labels_by_shared_values

    return labels_by_shared_values(data, columns, max_bucket)
