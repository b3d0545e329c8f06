"""Clustering scored pairs by the mutex watershed (Wolf and others, 2018).

That is Food Chain's rule: believe the rows in order of confidence, and overrule one that
contradicts those believed so far. It is Kruskal's algorithm, except that a row which says "differ"
is believed too, and from then on keeps its two sets apart.

Sets grow only along rows that say "same", so each component of those rows is a problem of its own.
Most components hold nothing to object to, and only the rows of the others are sorted and judged.
"""

from dataclasses import dataclass

import numpy as np

from .. import _clustering
from .._base.lazy import Array
from .._base.threads import in_threads, threads_for
from .rules import Rules


@dataclass(frozen=True)
class ScoredPairs:
    """Pairs of the elements `0..count-1`. With no scores, every row says "same"."""

    count: int
    a: Array
    b: Array
    scores: Array | None
    threshold: float

    def says_same(self) -> Array:
        if self.scores is None:
            return np.ones(len(self.a), np.bool_)
        return self.scores >= self.threshold

    def sort_by_trust(self, rows: Array, sizes: Array) -> None:
        """Sort each of some runs of ascending int32 rows, in place."""
        if self.scores is not None:
            _clustering.trust.sort_groups(rows, sizes, self.scores, self.threshold)

    def labels(self, rows: Array) -> Array:
        """The sets that the rows in a mask make, as int32."""
        return _clustering.connected.of_pairs(self.count, self.a[rows], self.b[rows])


def objections(pairs: ScoredPairs, rules: Rules) -> Array:
    """A row of `believing.believe` for each overruled row, in ascending order."""
    says_same = pairs.says_same()
    component = pairs.labels(says_same)
    rows, sizes = _clustering.trust.grouped(
        *_contested_components(pairs, says_same, component, rules)
    )

    def judge(rows: Array, sizes: Array) -> Array:
        pairs.sort_by_trust(rows, sizes)
        return _clustering.believing.believe(pairs.count, pairs.a, pairs.b, says_same, rows, rules)

    # Each thread makes a forest of all the elements and takes in all the rules, which must not
    # outweigh its rows.
    affordable = max(1, len(rows) // max(1, pairs.count + len(rules.apart)))
    threads = min(threads_for(len(rows)), affordable)
    found = np.concatenate(in_threads(judge, _shares(rows, sizes, threads)))
    return found[np.argsort(found[:, 0])]


def _shares(rows: Array, sizes: Array, threads: int) -> list[tuple[Array, Array]]:
    """Whole components for each thread, with about equally many rows."""
    starts = np.concatenate([[0], sizes.cumsum()])
    cuts = starts.searchsorted(np.arange(1, threads) * len(rows) // threads)
    return list(zip(np.split(rows, starts[cuts]), np.split(sizes, cuts), strict=True))


def _contested_components(
    pairs: ScoredPairs, says_same: Array, component: Array, rules: Rules
) -> tuple[Array, int]:
    """Per row, the component that it lies within, or -1 if no row there can be overruled."""
    of_row = component[pairs.a]
    is_within = of_row == component[pairs.b]
    sizes = np.bincount(component)
    is_contested = sizes > (1 if len(rules.one_per) or len(rules.agree) else rules.max_size)
    is_contested[of_row[is_within & ~says_same]] = True
    x, y = component[rules.apart].T
    is_contested[x[x == y]] = True
    of_row[~(is_within & is_contested[of_row])] = -1
    return of_row, len(sizes)
