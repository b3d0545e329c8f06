"""Believing rows in order, under the rules, in pure Python. Twin of believing_c.

Beside the forest, each set has its *constraints*: for every set that it must stay apart from, the
oldest reason. When two sets merge, the smaller collection moves into the larger, so a constraint
moves O(log rows) times. The values of `one_per` are held and moved in the same way.
"""

from .._base.lazy import Array, np
from .._forest.engine_py import Engine
from .._values.storage import NOTHING
from .rules import Cause, SetRules

Objection = tuple[int, int, int]  # the cause, and the two elements that it is about


def believe(
    count: int, a: Array, b: Array, says_same: Array, order: Array, rules: SetRules, together: Array
) -> Array:
    """Take the rows in this order. Returns an int32 row `(row, cause, x, y)` for each overruled.

    `x` and `y` are the elements that must stay apart, one from each set, the lower first. If there
    are no such two, they are the row's own. The pairs in `together` are joined first, and must
    break no rule.
    """
    sets, found = _ConstrainedSets(count, rules), []
    for x, y in together.tolist():
        sets.join(x, y)
    columns = order.tolist(), a[order].tolist(), b[order].tolist(), says_same[order].tolist()
    for row, x, y, is_same in zip(*columns, strict=True):
        objection = sets.join(x, y) if is_same else sets.part(x, y, row)
        if objection:
            cause, x, y = objection
            found.append((row, cause, min(x, y), max(x, y)))
    return np.array(found, np.int32).reshape(-1, 4)


class _SetConstraints:
    """What one set must stay apart from."""

    __slots__ = ("constraints", "holders")

    def __init__(self) -> None:
        self.constraints: dict[_SetConstraints, tuple[int, Objection]] = {}  # with each one's age
        self.holders: dict[int, int] = {}  # for each value of `one_per`, the element that has it

    def __len__(self) -> int:
        return len(self.constraints) + len(self.holders)


class _ConstrainedSets:
    def __init__(self, count: int, rules: SetRules) -> None:
        self.forest = Engine(count, NOTHING, False)
        self.max_size, self.agree = rules.max_size, rules.agree.tolist()
        self.constraints_made = 0
        self.limits: dict[int, _SetConstraints] = {}  # by root, for the sets that have any
        # By root: the set's lowest element with a value of `agree`.
        self.exemplars = {x: x for x, value in enumerate(self.agree) if value >= 0}
        for x, value in enumerate(rules.one_per.tolist()):
            if value >= 0:
                self._limits_of(x).holders[value] = x
        for x, y in rules.apart.tolist():
            self._constrain(x, y, (Cause.APART, x, y))

    def part(self, x: int, y: int, row: int) -> Objection | None:
        """Believe that two elements differ, or return the objection."""
        root, other = self.forest.find(x), self.forest.find(y)
        if root == other:
            return Cause.SAME, x, y
        self._constrain(root, other, (row, x, y))
        return None

    def join(self, x: int, y: int) -> Objection | None:
        """Believe that two elements are the same, or return the objection."""
        root, other = self.forest.find(x), self.forest.find(y)
        if root == other:
            return None
        objection = self._objection(root, other, x, y)
        if objection is None:
            self._merge(root, other)
        return objection

    def _objection(self, root: int, other: int, x: int, y: int) -> Objection | None:
        """Find what forbids joining the sets of two roots, if anything does."""
        ours, theirs = self.limits.get(root), self.limits.get(other)
        if ours and theirs and theirs in ours.constraints:
            return ours.constraints[theirs][1]
        if root in self.exemplars and other in self.exemplars:
            first, second = self.exemplars[root], self.exemplars[other]
            if self.agree[first] != self.agree[second]:
                return Cause.AGREE, first, second
        if self.forest.size(root) + self.forest.size(other) > self.max_size:
            return Cause.MAX_SIZE, x, y
        if ours and theirs and (shared := ours.holders.keys() & theirs.holders.keys()):
            objection = Cause.ONE_PER, ours.holders[min(shared)], theirs.holders[min(shared)]
            self._constrain(root, other, objection)  # The next row between them needs no search.
            return objection
        return None

    def _merge(self, root: int, other: int) -> None:
        """Join two sets, and move the smaller one's constraints into the larger one's."""
        self.forest.union(root, other)
        merged = self.forest.find(root)
        if exemplars := [self.exemplars.pop(x) for x in (root, other) if x in self.exemplars]:
            self.exemplars[merged] = min(exemplars)
        smaller, larger = self.limits.pop(root, None), self.limits.pop(other, None)
        if smaller and larger:
            if len(smaller) > len(larger):
                smaller, larger = larger, smaller
            larger.holders.update(smaller.holders)
            for third, constraint in smaller.constraints.items():
                del third.constraints[smaller]
                oldest = min(constraint, larger.constraints.get(third, constraint))
                larger.constraints[third] = third.constraints[larger] = oldest
        if kept := larger or smaller:
            self.limits[merged] = kept

    def _constrain(self, root: int, other: int, objection: Objection) -> None:
        """Keep two sets apart for this reason, unless they have an older one."""
        ours, theirs = self._limits_of(root), self._limits_of(other)
        if theirs not in ours.constraints:
            ours.constraints[theirs] = theirs.constraints[ours] = self.constraints_made, objection
            self.constraints_made += 1

    def _limits_of(self, root: int) -> _SetConstraints:
        if root not in self.limits:
            self.limits[root] = _SetConstraints()
        return self.limits[root]
