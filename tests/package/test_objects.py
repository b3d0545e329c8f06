"""What holds for every public class."""

import contextlib
import copy
import gc
import pickle
import tracemalloc
from abc import ABC
from collections import namedtuple
from itertools import permutations
from typing import Generic

import numpy as np
import pytest
import stored_samples
from sample_groups import shuffles


def classes(rw):
    drop_ins = rw.compat.scipy.DisjointSet, rw.compat.networkx.UnionFind, rw.compat.atcoder.DSU
    return rw.UnionFind, rw.Relations, rw.KeyedRelations, rw.KeyedUnionFind, *drop_ins


def used_objects(rw):
    """One of each public class, after the calls that make it keep something."""
    solution = rw.solve_keyed(list("aba"), list("bcc"), [1, 2, 4])
    solution.explain(2), solution.suspects(), solution.residuals
    [lie] = rw.food_chain.lies(2, [(1, 1, 2), (2, 1, 2)])
    samples = stored_samples.build(rw)
    samples["KeyedRelations"].explain("ft", "in")
    groups = rw.Int(), rw.Mod(2), rw.Xor(), rw.Vector(2, 1), rw.Real(1), rw.Ratio(), shuffles(rw)
    others = rw.KeyedUnionFind(["a", "b"]), rw.components([1], [2]), rw.Contradiction(1, 2)
    clustering = rw.cluster([1], [1], [0])
    clustering.why(0), clustering.members(1)
    return [
        *samples.values(),
        *groups,
        *others,
        clustering,
        rw.adjust([1], [2], [3]),
        solution,
        solution.repair(),
        lie,
        clustering.by_row,
        rw.ExactTime("time", 1),
    ]


def test_every_private_name_is_left_to_subclasses(rw):
    pythons_own = {*dir(ABC), *dir(Generic), *dir(namedtuple("Any", "x")), "_repr_html_"}
    objects = used_objects(rw)
    public = {x for name in rw.__all__ if isinstance(x := getattr(rw, name), type)}
    untried = {cls for cls in public if not any(isinstance(x, cls) for x in objects)}
    assert untried == {rw.Merges, rw.Step, rw.Unrelated, rw.Verdict}
    for each in objects:
        private = {name for name in dir(each) if name[0] == "_" and name[-2:] != "__"}
        assert private <= pythons_own, each


def test_a_subclass_with_private_names_works_and_pickles(rw):
    class Weighted(rw.compat.scipy.DisjointSet):
        def __init__(self, elements):
            self._weight, self._root, self._reset, self._export = {}, None, 0, 0
            super().__init__(elements)

    sets = Weighted("abc")
    sets.merge("a", "b")
    sets._weight["a"] = 2.5
    copied = copy.deepcopy(sets)
    assert (copied.subset_size("b"), copied["b"], copied._weight) == (2, "a", {"a": 2.5})


def spoil(result):
    if isinstance(result, np.ndarray) and result.dtype == object:
        result[...] = None
    elif isinstance(result, np.ndarray):
        result[...] = result[::-1] * 2 + 1 if result.dtype != bool else ~result
    elif isinstance(result, list | dict):
        result.clear()
    elif isinstance(result, tuple):
        list(map(spoil, result))


ARGUMENTS = {"difference": ["a", "b"], "explain": [2], "rivals": [2], "why": [2], "members": ["a"]}
ARGUMENTS |= {
    "labels_of": [["a", "y"]],
    "representatives_of": [["a"]],
    "stable_ids": [["y"], [3], 4],
}


def read(target, name):
    if name == "explain" and hasattr(target, "why"):  # A clustering explains two keys.
        return target.explain("a", "b")
    if name == "pickle":
        return pickle.dumps(target)
    member = getattr(target, name)
    arguments = ARGUMENTS.get(name, [])
    result = member(*arguments) if callable(member) else member
    return result.wrong if name == "repair" else result


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["solution", "vectors", "repair", "components", "cluster", "adjust"]
)
def test_changing_a_result_changes_no_other(rw, kind):
    def make():
        a, b, d = list("cbcx"), list("baay"), [5, 5, 11, 1]
        if kind == "components":
            return rw.components(a, b)
        if kind == "adjust":
            return rw.adjust(a, b, d, 0.1)
        if kind == "cluster":
            return rw.cluster(a, b, [1, 1, 0.4, 1])
        if kind == "vectors":
            return rw.solve_keyed(a, b, np.column_stack([d, d]), rw.Vector(2))
        return rw.solve_keyed(a, b, d).repair() if kind == "repair" else rw.solve_keyed(a, b, d)

    names = ["pickle", *(name for name in dir(make()) if name[0] != "_" and name != "plot")]
    expected = {name: repr(read(make(), name)) for name in names}
    for spoiled, other in permutations(names, 2):
        target = make()  # a new one, so that nothing was worked out before the change
        spoil(read(target, spoiled))
        assert repr(read(target, other)) == expected[other], (spoiled, other)


def test_the_first_key_costs_no_copy_of_the_rest(rw):
    keyed = rw.KeyedRelations()
    keyed.add_many(range(10**5))
    tracemalloc.start()
    first = next(iter(keyed))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (first, peak < 10**4) == (0, True)
    for key in keyed:
        keyed.add(key + 10**5)
    assert list(keyed) == list(range(2 * 10**5))


def test_with_init_skipped_an_object_is_empty(rw):
    sets, relations, keyed, ids, scipy, networkx, dsu = (cls.__new__(cls) for cls in classes(rw))
    assert (sets.sets(), relations.sets(), scipy.subsets(), dsu.groups()) == ([], [], [], [])
    assert sets.union(sets.add(), sets.add()) and ids.union("a", "b")
    assert relations.relate(relations.add(), relations.add(), 2) == keyed.relate("a", "b", 2) == 1
    assert (relations.copy().diff(1, 0), networkx["x"]) == (-2, "x")


@pytest.mark.parametrize("change", ["add", "checkpoint", "batch"])
def test_with_init_skipped_objects_share_nothing(rw, change):
    first, second = (rw.KeyedRelations.__new__(rw.KeyedRelations) for _ in range(2))
    if change == "checkpoint":
        first.checkpoint()
    if change == "batch":
        first.relate_many(["a"], ["b"], [2])
    first.add("a")
    assert (len(second), second.n_sets, second.sets()) == (0, 0, [])
    assert second.relate("a", "b", 3) == rw.Verdict.NEW
    with pytest.raises(AssertionError, match="no elements yet"):
        rw.compat.atcoder.DSU.__new__(rw.compat.atcoder.DSU).leader(0)


def test_a_keys_finaliser_cannot_use_the_object_during_init(rw):
    sets, refusals = rw.KeyedUnionFind(), []

    class Key:
        def __del__(self):
            try:
                sets.add("late")
            except RuntimeError as error:
                refusals.append(error)

    sets.add(Key())
    sets.__init__()
    assert (sets.sets(), len(refusals)) == ([], 1)


def test_init_called_again_starts_afresh(rw):
    relations = rw.Relations(9, record=True)
    for group in rw.Mod(5), rw.Real(), rw.Xor(), rw.Int():
        relations.checkpoint()
        relations.__init__(3, group, record=True)
        relations.relate(2, 1, 4)
        assert (relations.sets(), relations.explain(2, 1)) == ([[0], [1, 2]], [(0, 2, 1, 4)])


@pytest.mark.slow
def test_calls_leak_nothing(rw):
    def work():
        relations, sets = rw.Relations(9, record=True), rw.compat.scipy.DisjointSet("abc")
        for d in 1000, 2**62, 10**30:
            with relations.transaction():
                relations.relate_many([0, 1, 2], [1, 2, 3], [d] * 3)
                relations.copy().explain(0, 3)
            with contextlib.suppress(IndexError):
                relations.diff(0, 10**9)
            rw.checkers.distance((0, 1, d), (1, 2, d))
        for group, d in (rw.Vector(2, 0.1), (0.5, "2")), (rw.Ratio(0.1), 1.5), (rw.Real(), "0.1"):
            keyed = rw.KeyedRelations(group, record=True)
            keyed.relate("a", ("b", 1), d), keyed.relate_many(["a"], ["c"], [d])
            keyed.diff("a", "c"), keyed.copy().explain("a", "c")
        sets.merge("a", "b")
        rw.rationals.closest_many([0.1, 1e300])

    def memory_after(rounds):
        for _ in range(rounds):
            work()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(50)
    tracemalloc.start()
    try:
        settled = memory_after(300)
        assert memory_after(300) - settled < 300 * 16  # less than one object a round
    finally:
        tracemalloc.stop()


def test_a_deep_copy_takes_its_bound_methods_along(rw):
    for sets, name in (rw.UnionFind(3), "union"), (rw.compat.scipy.DisjointSet(range(3)), "merge"):
        twin, join = copy.deepcopy([sets, getattr(sets, name)])
        join(0, 1)
        assert (sets.connected(0, 1), twin.connected(0, 1)) == (False, True)


def test_a_copy_is_compiled_again_once_the_big_value_is_gone(rw):
    relations = rw.Relations(2)
    with contextlib.suppress(KeyError), relations.transaction():
        relations.relate(0, 1, 2**70)
        raise KeyError
    assert (relations.compiled, relations.copy().compiled) == (False, rw.Relations(2).compiled)
