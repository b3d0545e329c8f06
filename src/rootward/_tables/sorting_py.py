"""The sorts behind the order of trust, in NumPy. Twin of sorting_c.

A *group* is a run of consecutive items that is sorted on its own, and `sizes` gives each one's
length. Items are int32, and each has a uint64 *word* beside it to be sorted by.
"""

from .._base.lazy import Array, np


def grouped(groups: Array, is_wanted: Array) -> tuple[Array, Array]:
    """List the places in the wanted groups, by group and then ascending, and count each group's.

    `is_wanted` has a flag for each group. The group -1 is never wanted.
    """
    places = np.flatnonzero(np.append(is_wanted, False)[groups]).astype(np.int32)
    sizes = np.bincount(groups[places], minlength=len(is_wanted)).astype(np.int64)
    return places[np.argsort(groups[places], kind="stable")], sizes


def sort_groups(items: Array, sizes: Array, words: Array) -> None:
    """Sort each group's items and words by word, in place. Equal words end up in any order."""
    order = np.lexsort((words, np.repeat(np.arange(len(sizes)), sizes)))
    items[:], words[:] = items[order], words[order]


def sort_rows(
    rows: Array, sizes: Array, words: Array, says_same: Array, a: Array, b: Array, ranks: Array
) -> None:
    """Sort as `sort_groups` does, and break every tie. The words are used up.

    "Differ" goes first; then the row whose lesser end has the lower of the elements' `ranks`; then
    the same for its greater end; then the lower row.
    """
    ends = ranks[a[rows]], ranks[b[rows]]
    ties = rows, np.maximum(*ends), np.minimum(*ends), says_same[rows]
    rows[:] = rows[np.lexsort((*ties, words, np.repeat(np.arange(len(sizes)), sizes)))]
