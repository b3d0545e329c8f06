"""Clustering scored pairs by the mutex watershed (Wolf and others, 2018).

That is Food Chain's rule: believe the rows in order of confidence, and overrule one that
contradicts those believed so far. It is Kruskal's algorithm, except that a row which says "differ"
is believed too, and from then on keeps its two sets apart.

Sets grow only along matches, so each component of the matches is a problem of its own. Most
components hold nothing to object to, and only the rows of the others are sorted and judged.
"""

from .._base.errors import at_row, brief, in_column
from .._base.lazy import Array, np
from .._base.threads import in_threads, threads_for
from .._tables import sorting
from . import believing
from .rules import Cause, SetRules
from .scored_pairs import ScoredPairs


def objections(pairs: ScoredPairs, rules: SetRules) -> Array:
    """Judge all the rows, and give `(row, cause, x, y)` for each overruled one, ascending."""
    if len(pairs.together):
        with in_column("together"):
            _check_together(pairs, rules)
    found = np.concatenate(_objections_of_each_thread(pairs, rules))
    return found[np.argsort(found[:, 0])]


def _check_together(pairs: ScoredPairs, rules: SetRules) -> None:
    """Judge the confirmed pairs as if they were the only rows. None of them may be overruled."""
    rows = np.arange(len(pairs.together), dtype=np.int32)
    a, b, says_same = *pairs.together.T, np.ones(len(rows), np.bool_)
    broken = believing.believe(len(pairs.keys), a, b, says_same, rows, rules, pairs.together[:0])
    if not len(broken):
        return
    row, cause = broken[0, :2].tolist()
    first, second = map(brief, pairs.keys.tolist(pairs.together[row]))
    x, y = map(brief, pairs.keys.tolist(broken[0, 2:]))
    problem = f"{x} and {y} would be in one set, which `{Cause(cause).name.lower()}` forbids"
    if cause == Cause.MAX_SIZE:
        problem = f"their set would be larger than `max_size`, which is {rules.max_size}"
    raise at_row(row, ValueError(f"{first} and {second} cannot be together: {problem}"))


def _objections_of_each_thread(pairs: ScoredPairs, rules: SetRules) -> list[Array]:
    """Sort and judge the rows of the contested components, on several threads."""
    count, says_same = len(pairs.keys), pairs.says_same()
    component = pairs.labels(says_same)
    rows, sizes = sorting.grouped(*_contested_components(pairs, says_same, component, rules))
    ranks = pairs.ranks(component, sizes > 0)

    def judge(rows: Array, sizes: Array) -> Array:
        pairs.sort_by_trust(rows, sizes, says_same, ranks)
        return believing.believe(count, pairs.a, pairs.b, says_same, rows, rules, pairs.together)

    # Each thread makes a forest of all the elements and takes in all the rules, which must not
    # outweigh its rows.
    affordable = max(1, len(rows) // max(1, count + len(rules.apart) + len(pairs.together)))
    return in_threads(judge, _shares(rows, sizes, min(threads_for(len(rows)), affordable)))


def _shares(rows: Array, sizes: Array, threads: int) -> list[tuple[Array, Array]]:
    """Give each thread whole components, with about equally many rows."""
    starts = np.concatenate([[0], sizes.cumsum()])
    cuts = starts.searchsorted(np.arange(1, threads) * len(rows) // threads)
    return list(zip(np.split(rows, starts[cuts]), np.split(sizes, cuts), strict=True))


def _contested_components(
    pairs: ScoredPairs, says_same: Array, component: Array, rules: SetRules
) -> tuple[Array, Array]:
    """Find each row's component, or -1, and flag those that may have a row to overrule."""
    of_row = component[pairs.a]
    is_within = of_row == component[pairs.b]
    sizes = np.bincount(component)
    is_contested = sizes > (1 if len(rules.one_per) or len(rules.agree) else rules.max_size)
    is_contested[of_row.compress(is_within & ~says_same)] = True
    x, y = component[rules.apart].T
    is_contested[x[x == y]] = True
    return np.where(is_within, of_row, np.int32(-1)), is_contested
