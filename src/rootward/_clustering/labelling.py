"""Keys and the set of each: what a `Components` holds."""

from typing import Any

from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._columns.results import first_places
from .._keys.known import KnownKeys
from .._results.table import Keys, ResultTable
from . import connected


def labels_from_pairs(count: int, a: Array, b: Array) -> Array:
    """The set of each of the elements `0..count-1`. Sets are numbered by their lowest element."""
    return connected.of_pairs(count, a, b).astype(np.int64)


class ByLabel:
    """The places in a column of labels, grouped by label."""

    def __init__(self, labels: Array, n_labels: int) -> None:
        self._places = np.argsort(labels, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(labels, minlength=n_labels).cumsum()])

    def of(self, label: int) -> Array:
        """The places of one label, ascending."""
        return self._places[self._starts[label] : self._starts[label + 1]]


class Labelling:
    """The labels may be int32, to save memory. Users get them as int64."""

    def __init__(self, keys: KnownKeys, labels: Array) -> None:
        self.keys, self.labels = keys, labels
        self.n_sets = int(labels.max(initial=-1)) + 1
        self.handed_out: dict[str, Any] = {}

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
