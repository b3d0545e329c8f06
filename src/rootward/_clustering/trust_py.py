"""Rows in order of trust, in NumPy. Twin of trust_c."""

import numpy as np

from .._base.lazy import Array


def grouped(groups: Array, n_groups: int) -> tuple[Array, Array]:
    """The rows whose group is not -1, as int32, by group and then by row; and each group's size."""
    rows = np.flatnonzero(groups >= 0).astype(np.int32)
    sizes = np.bincount(groups[rows], minlength=n_groups).astype(np.int64)
    return rows[np.argsort(groups[rows], kind="stable")], sizes


def sort_groups(rows: Array, sizes: Array, scores: Array, threshold: float) -> None:
    """Sort each of these runs of ascending rows by trust, in place.

    That is by descending `abs(score - threshold)`, then "differ" before "same", then by row.
    """
    chosen, groups = scores[rows], np.repeat(np.arange(len(sizes)), sizes)
    with np.errstate(over="ignore"):
        rows[:] = rows[np.lexsort((chosen >= threshold, -np.abs(chosen - threshold), groups))]
