"""Keys and the set of each, which a `Components` holds, and ids for the sets that last."""

from operator import index
from typing import Any, SupportsIndex

from .._base.arrays import first_places
from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._base.pickles import expect, pack, unpack
from .._base.threads import cached_property
from .._columns import reading
from .._columns.queries import refuse_queries
from .._keys.numbering import check_can_match, numbers
from .._tables.key_order import overall_ranks
from .._tables.known import KnownKeys
from .._tables.result_table import Keys, ResultTable

_INT64 = range(-(2**63), 2**63)


class ByLabel:
    """The places in a column of labels, grouped by label."""

    def __init__(self, labels: Array, n_labels: int) -> None:
        self._places = np.argsort(labels, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(labels, minlength=n_labels).cumsum()])

    def of(self, label: int) -> Array:
        """Give the places of one label, ascending."""
        return self._places[self._starts[label] : self._starts[label + 1]]


class Labelling:
    """Keys, and the set of each. The labels may be int32, to save memory; users get int64."""

    def __init__(self, keys: KnownKeys, labels: Array) -> None:
        self.keys, self.labels = keys, labels
        self.handed_out: dict[str, Any] = {}

    def export(self) -> dict[str, Any]:
        """Give the fields of a pickle."""
        return {**self.keys.export(), "labels": pack("i", self.labels.astype(np.int32))}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Labelling":
        keys, labels = KnownKeys.restored(state), np.array(unpack("i", state["labels"]), np.int32)
        expect(len(keys) == len(labels), "the keys do not match the labels")
        rises = np.diff(np.maximum.accumulate(labels), prepend=-1)
        expect((labels >= 0).all() and (rises <= 1).all(), "the labels are out of order")
        return cls(keys, labels)

    @cached_property
    def n_sets(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def sizes(self) -> Array:
        return np.bincount(self.labels).astype(np.int64, copy=False)

    @cached_property
    def first_keys(self) -> Array:
        """Per set, the number of its representative."""
        return first_places(self.labels)

    @cached_property
    def members(self) -> ByLabel:
        return ByLabel(self.labels, self.n_sets)

    def table(self) -> ResultTable:
        return ResultTable(
            {
                "key": Keys(self.keys, np.arange(len(self.labels))),
                "set": self.labels.astype(np.int64, copy=False),
                "representative": Keys(self.keys, self.first_keys[self.labels]),
            }
        )


def stable_ids(
    sets: Labelling, old_keys: Any, old_ids: Any, next_id: SupportsIndex
) -> tuple[Array, int]:
    """Give each key its set's id, by a greedy matching of old ids and sets on shared keys."""
    refuse_queries((old_keys, old_ids))
    next_id = index(next_id)
    if next_id not in _INT64 or next_id + sets.n_sets not in _INT64:
        raise ValueError(f"next_id must leave room for new ids within int64: {brief(next_id)}")
    surviving = _surviving_keys(sets, old_keys, _checked_ids(old_ids, next_id))
    labels, ids, counts = _overlaps(*surviving, sets.n_sets)

    # Most pairs of a set and an id compete with no other, and their keys need no sorting.
    is_taken = _occurs_once(labels) & _occurs_once(ids)
    is_open = np.ones(sets.n_sets, np.bool_)
    is_open[labels[is_taken]] = False
    least_key = _least_ranks(sets, is_open)
    rest = np.flatnonzero(~is_taken)
    rest = rest[np.lexsort((labels[rest], least_key[labels[rest]], ids[rest], -counts[rest]))]
    is_taken[rest] = _greedy_matching(labels[rest], ids[rest])

    is_open[labels[is_taken]] = False
    new = np.flatnonzero(is_open)
    id_of_set = np.empty(sets.n_sets, np.int64)
    id_of_set[labels[is_taken]] = ids[is_taken]
    id_of_set[new[np.argsort(least_key[new], kind="stable")]] = next_id + np.arange(len(new))
    return id_of_set[sets.labels], next_id + len(new)


def _checked_ids(column: Any, next_id: int) -> Array:
    """Read a user's old ids as int64, each of which must be below `next_id`."""
    ids = reading.checked_integers(column, "old id")
    is_bad = (ids >= next_id) | (ids < _INT64.start)
    if is_bad.any():
        row = int(is_bad.argmax())
        problem = f"the old id {brief(ids[row])} is not an int64 below next_id, which is {next_id}"
        raise at_row(row, ValueError(problem))
    return ids.astype(np.int64, copy=False)


def _surviving_keys(sets: Labelling, old_keys: Any, ids: Array) -> tuple[Array, Array]:
    """Find the set and the old id of each distinct old key that is still there."""
    column, count = sets.keys.column_of_keys(old_keys), len(sets.keys)
    reading.check_lengths([column, ids])
    with sets.keys.lock:
        both_runs = sets.keys.index.copy()
    (found,) = numbers(both_runs, [column], add=True)  # Those that are gone get the high numbers.
    id_of_key, is_old = np.empty(len(both_runs), np.int64), np.zeros(len(both_runs), np.bool_)
    id_of_key[found], is_old[found] = ids, True
    if (differs := id_of_key[found] != ids).any():
        row = int(differs.argmax())
        raise at_row(row, ValueError(f"the old key {brief(both_runs.key(found[row]))} has two ids"))
    surviving = np.flatnonzero(is_old[:count])
    if count and len(found) and not len(surviving):
        check_can_match(
            "old_keys", both_runs.key(count), [both_runs.key(0), both_runs.key(count - 1)]
        )
    return sets.labels[surviving], id_of_key[surviving]


def _overlaps(labels: Array, ids: Array, n_sets: int) -> tuple[Array, Array, Array]:
    """List each pair of a set and an old id that share keys, and how many they share."""
    # Between runs, most keys of a set have the same old id. Those are counted without a sort.
    one_id = np.empty(n_sets, np.int64)
    one_id[labels] = ids
    has_it = one_id[labels] == ids
    counts = np.bincount(labels[has_it], minlength=n_sets)
    sets = np.flatnonzero(counts)

    # The other pairs are counted by sorting, each as one number: its id's place, and its label.
    other_ids, places = np.unique(ids[~has_it], return_inverse=True)
    pairs, other_counts = np.unique(places * n_sets + labels[~has_it], return_counts=True)
    places, other_sets = np.divmod(pairs, max(n_sets, 1))
    return (
        np.concatenate([sets, other_sets]),
        np.concatenate([one_id[sets], other_ids[places]]),
        np.concatenate([counts[sets], other_counts]),
    )


def _least_ranks(sets: Labelling, is_wanted: Array) -> Array:
    """Find the rank of each wanted set's least key, among the keys of all the wanted sets."""
    members = np.flatnonzero(is_wanted[sets.labels])
    least = np.full(sets.n_sets, _INT64.stop - 1, np.int64)
    np.minimum.at(least, sets.labels[members], overall_ranks(sets.keys, members))
    return least


def _greedy_matching(labels: Array, ids: Array) -> list[bool]:
    """Take the pairs of a set and an id in turn, unless either is taken, and flag those taken."""
    is_taken, taken_labels, taken_ids = [], set(), set()
    for label, old_id in zip(labels.tolist(), ids.tolist(), strict=True):
        is_taken.append(label not in taken_labels and old_id not in taken_ids)
        if is_taken[-1]:
            taken_labels.add(label)
            taken_ids.add(old_id)
    return is_taken


def _occurs_once(values: Array) -> Array:
    """Flag the values that have no equal."""
    ordered = np.sort(values)
    return ~np.isin(values, ordered[1:][ordered[1:] == ordered[:-1]])
