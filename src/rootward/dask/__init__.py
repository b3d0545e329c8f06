"""Connected components of more keys than one machine holds. Needs the extra `dask`."""

from collections.abc import Hashable

try:
    import dask.dataframe as dd
except ImportError as error:
    raise ImportError(
        'rootward.dask needs Dask and pyarrow: pip install ".[dask]"', name=error.name
    ) from error

from .._columns.queries import places_of
from ._rounds import representatives

__all__ = ["components"]


def components(frame: dd.DataFrame, a: Hashable, b: Hashable) -> dd.DataFrame:
    """Find the connected components of the pairs in two columns of a Dask DataFrame.

    The call does the work, on Dask's current scheduler, in O(log rows) rounds. The result does not
    depend on how the frame is partitioned.

    Parameters
    ----------
    frame : dask.dataframe.DataFrame
        It must give the same rows each time that it is read, since Dask works out again what a
        lost worker held.
    a, b : column names
        Both columns hold integers of up to 64 bits, or both hold text.

    Returns
    -------
    dask.dataframe.DataFrame
        One row for each key, in no order: ``key``, and ``representative``, the least key of its
        set. Text is ordered as in Python. It is held until nothing refers to it.

    Raises
    ------
    TypeError
        If a key is missing, is of another type, or does not fit the type that the frame declares,
        which Dask takes from the first file. The message names the column.
    KeyError
        If there is no such column.

    Notes
    -----
    A task needs memory in proportion to the frame's largest partition, as Dask's optimiser leaves
    it, even for one giant set or a hub. With no ``distributed`` client, the rounds and the result
    are kept in files under Dask's ``temporary-directory``. The logger ``rootward.dask`` reports
    each round, at level ``INFO``.

    Examples
    --------
    >>> pairs = dd.from_dict({"a": [7, 5, 8], "b": [5, 3, 9]}, npartitions=2)
    >>> sorted(components(pairs, "a", "b").compute().to_numpy().tolist())
    [[3, 3], [5, 3], [7, 3], [8, 8], [9, 8]]
    """
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(
            f"expected a Dask DataFrame, not {type(frame).__module__}.{type(frame).__name__}; "
            "for columns in memory, use rootward.components"
        )
    places_of([a, b], list(frame.columns))
    found: dd.DataFrame = representatives(frame[[a] if a == b else [a, b]])
    return found
