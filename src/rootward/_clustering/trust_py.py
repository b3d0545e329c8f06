"""Rows in order of trust, in NumPy. Twin of trust_c."""

import numpy as np

from .._columns.results import Array


def ordered(groups: Array, n_groups: int, scores: Array | None, threshold: float) -> Array:
    """The rows whose group is not -1, as int32: by group, and within a group by trust.

    That is by descending `abs(score - threshold)`, then "differ" before "same", then by row.
    """
    rows = np.flatnonzero(groups >= 0).astype(np.int32)
    criteria = [groups[rows]]
    if scores is not None:
        chosen = scores[rows]
        with np.errstate(over="ignore"):
            criteria += [-np.abs(chosen - threshold), chosen >= threshold]
    return rows[np.lexsort(criteria[::-1])]
