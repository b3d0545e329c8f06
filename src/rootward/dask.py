"""Connected components of more keys than one machine holds. Needs the extra `dask`."""

from collections.abc import Hashable

try:
    import dask.dataframe as dd
except ImportError as error:
    raise ImportError(
        "rootward.dask needs Dask's DataFrames: pip install 'rootward[dask]'", name=error.name
    ) from error

from ._columns.tables import places_of
from ._dask.rounds import representatives

__all__ = ["components"]


def components(frame: dd.DataFrame, a: Hashable, b: Hashable) -> dd.DataFrame:
    """One row for each key in columns `a` and `b`: `key`, and `representative`, its set's least.

    The columns hold integers or text. The call does the work, on Dask's current scheduler, in
    O(log rows) rounds. A task's memory follows the size of the frame's largest partition.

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
