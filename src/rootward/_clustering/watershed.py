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
from .._columns.results import Array
from .labelling import labels_from_pairs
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

    def in_order_of_trust(self, groups: Array, n_groups: int) -> Array:
        """The rows by group, and within a group by trust. Rows of the group -1 are left out."""
        return _clustering.trust.ordered(groups, n_groups, self.scores, self.threshold)

    def labels(self, rows: Array) -> Array:
        """The sets that the rows in a mask make."""
        return labels_from_pairs(self.count, self.a[rows], self.b[rows])


def objections(pairs: ScoredPairs, rules: Rules) -> Array:
    """A row of `believing.believe` for each overruled row, in ascending order."""
    says_same = pairs.says_same()
    component = pairs.labels(says_same).astype(np.int32)
    groups, n_groups = _contested_components(pairs, says_same, component, rules)
    order = pairs.in_order_of_trust(groups, n_groups)
    del groups
    found = _clustering.believing.believe(pairs.count, pairs.a, pairs.b, says_same, order, rules)
    return found[np.argsort(found[:, 0])]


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
