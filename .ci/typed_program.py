"""A user's program, which must pass `mypy --strict` against the installed wheel."""

from fractions import Fraction
from typing import assert_type

import numpy as np

import rootward
from rootward import Group, KeyedRelations, Mod, Relations, Step, UnionFind, Verdict
from rootward.compat.atcoder import DSU
from rootward.compat.scipy import DisjointSet


class Flips(Group):
    identity = 1

    def combine(self, x: int, y: int) -> int:
        return x * y

    def invert(self, x: int) -> int:
        return x


sets = UnionFind(3)
assert_type(sets.union(0, 1), bool)
assert_type(sets.copy().sets(), list[list[int]])
assert_type(Relations(2, Mod(3)).relate(0, 1, 2), Verdict)
with KeyedRelations(Flips(), record=True).transaction() as keyed:
    assert_type(keyed.relate("a", "b", -1), Verdict)
    assert_type(keyed.explain("a", "b"), list[Step])
assert_type(rootward.solve(2, [0], [1], [5]).suspects(), list[tuple[int, int]])
assert_type(rootward.KeyedUnionFind(["a"]).union("a", "b"), bool)
assert_type(rootward.components([1], [2]).n_sets, int)
assert_type(rootward.solve(2, [0], [1], [5]).repair().at_least, float)
assert_type(rootward.rationals.continued_fraction(0.5), list[int])
assert_type(rootward.checkers.distance((1, 2, 3), (0, 3, 5)), int | None)
assert_type([lie.because for lie in rootward.food_chain.lies(1, [(2, 1, 1)])], list[list[int]])
assert_type(rootward.rationals.closest(0.5), Fraction)
assert_type(DisjointSet("ab").merge("a", "b"), bool)
assert_type(DSU(2).merge(0, 1), int)
assert_type(sets.find(0), int)
assert_type(sets.merge(0, 2), tuple[int, int] | None)
names = rootward.KeyedUnionFind[str](["a"])
assert_type(names.merge("a", "b"), tuple[str, str] | None)
assert_type((names.members("a"), names.roots()), tuple[list[str], list[str]])
assert_type(KeyedRelations[tuple[int, int]]().sets(), list[list[tuple[int, int]]])
untyped = rootward.KeyedUnionFind()  # It needs no annotation, and takes any key.
untyped.union(1, "a")
assert_type(rootward.cluster("a", "b", data={"a": [1], "b": [2]}), rootward.Clustering)
assert_type(rootward.components(np.array([1]), iter([2])), rootward.Components)


def refused() -> None:
    """Strict mypy reports an `ignore` that is not needed, so each of these must be an error."""
    rootward.cluster(1, 2, 3, data=4)  # type: ignore[call-overload]
    rootward.cluster(1, 2, 3)  # type: ignore[call-overload]
    rootward.components(1, 2)  # type: ignore[call-overload]
    rootward.solve_keyed("a", "b", "d", data=4)  # type: ignore[call-overload]
    rootward.adjust(1, 2, 3)  # type: ignore[call-overload]
    rootward.solve(2, 0, [1], [5])  # type: ignore[arg-type]
    sets.union_many(0, [1])  # type: ignore[arg-type]
    names.union("a", 1)  # type: ignore[arg-type]
    sets.find("a")  # type: ignore[arg-type]
