import inspect
import pickle

import numpy as np
import pytest
from oracles import Arithmetic, Model


def depth(forest, x):
    steps = 0
    while (parent := forest.__core__.engine.parent(x)) != x:
        x, steps = parent, steps + 1
    return steps


def binomial_pairs(levels):
    """Merges of roots of equal size, which leave the last element `levels` deep."""
    return [(x, x + (1 << k)) for k in range(levels) for x in range(0, 1 << levels, 2 << k)]


@pytest.mark.parametrize("call", ["find", "union", "union_many", "diff", "relate", "relate_many"])
@pytest.mark.parametrize("modulus", [3, 2**40, 2**70])
def test_paths_are_compressed(rw, call, modulus):
    a, b = zip(*binomial_pairs(10), strict=True)
    if call in ("find", "union", "union_many"):
        forest, arguments = rw.UnionFind(1024), [1023] if call == "find" else [1023, 0]
        forest.union_many(a, b)
    else:
        forest, arguments = rw.Relations(1024, rw.Mod(modulus)), [1023, 0, 0]
        forest.relate_many(a, b, [1] * len(a))
    depths = [depth(forest, 1023)]
    for _ in range(4):
        getattr(forest, call)(*([x] if "many" in call else x for x in arguments))
        depths.append(depth(forest, 1023))
    assert depths == [10, 5, 3, 2, 1]


def test_sets_are_whole_though_paths_are_not_compressed(rw):
    sets = rw.UnionFind(6)
    for a, b in (1, 2), (3, 4), (4, 5), (1, 5):
        sets.union(a, b)
    assert sets.sets() == [[0], [1, 2, 3, 4, 5]]


@pytest.mark.parametrize(
    ("element", "error"),
    [
        (3, IndexError),
        (-1, IndexError),
        (2**32, IndexError),
        (10**30, IndexError),
        (1.0, TypeError),
    ],
)
def test_what_is_no_element(rw, element, error):
    sets, relations = rw.UnionFind(3), rw.Relations(3, record=True)
    for call in sets.find, sets.size:
        with pytest.raises(error):
            call(element)
    for call in sets.union, sets.connected, relations.diff, relations.explain:
        for pair in (0, element), (element, 0):
            with pytest.raises(error):
                call(*pair)
    for call in relations.relate, relations.check, relations.require:
        with pytest.raises(error):
            call(0, element, 1)
    assert (sets.n_sets, relations.n_sets) == (3, 3)


def test_limits_on_size(rw):
    for n in -1, 2**31, 10**30:
        for grow in rw.UnionFind, rw.Relations, rw.UnionFind(0).add:
            with pytest.raises(ValueError, match="elements"):
                grow(n)
    sets = rw.UnionFind(2**31 - 2)
    assert sets.add() == 2**31 - 2
    assert sets.union(2**31 - 2, 0)
    assert (sets.find(0), sets.size(0), sets.n_sets) == (2**31 - 2, 2, 2**31 - 2)
    with pytest.raises(ValueError, match="at most 2,147,483,647"):
        sets.add()


def test_growing_by_a_huge_step_keeps_what_was_there(rw):
    relations = rw.Relations(2)
    relations.relate(0, 1, 5)
    assert relations.add(2**25) == 2
    relations.relate(1, 2**25, 2**63 - 1)
    assert relations.copy().diff(0, 2**25) == 2**63 + 4


def test_merge_many_says_what_each_merge_did(rw):
    a, b = np.random.default_rng(0).integers(0, 300, (2, 500))
    sets, model, expected = rw.UnionFind(300), Model(300, Arithmetic(0, max, abs)), []
    for row, pair in enumerate(zip(a.tolist(), b.tolist(), strict=True)):
        roots = {model.root[x] for x in pair}
        if model.relate(*pair, 0) == 1 and row >= 100:
            kept = model.root[pair[0]]
            expected.append((row - 100, kept, *roots - {kept}, len(model.members(kept))))
    sets.union_many(a[:100], b[:100])
    before = sets.sets()
    sets.checkpoint()
    for in_checkpoint in True, False:
        with pytest.raises(IndexError, match="row 1"):
            sets.merge_many([0, 0], [299, 300])
        merges = sets.merge_many(a[100:], b[100:])
        columns = merges.rows, merges.kept, merges.absorbed, merges.sizes
        assert list(zip(*(column.tolist() for column in columns), strict=True)) == expected
        assert sets.sets() == model.sets()
        if in_checkpoint:
            sets.rollback()
            assert sets.sets() == before


def test_long_batches_agree_with_scipy(rw):
    pytest.importorskip("scipy")  # A bare install has none.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n = 30_000
    a, b = np.random.default_rng(1).integers(0, n, (2, 20_001))
    count, labels = connected_components(coo_array((np.ones(len(a)), (a, b)), (n, n)), False)
    sets = rw.UnionFind(n)
    assert sets.union_many(a, b).sum() == n - count
    assert sets.labels().tolist() == labels.tolist()


def test_help_is_there_on_both_backends(rw):
    assert list(inspect.signature(rw.Relations).parameters) == ["n", "group", "record"]
    assert "value[b] = value[a] + d" in rw.Relations.relate.__doc__
    assert "tie" in rw.UnionFind.union.__doc__
    assert all(hasattr(rw, name) for name in dir(rw))


def test_keyed_classes_are_generic(rw):
    names, levels = rw.KeyedUnionFind[str](["a"]), rw.KeyedRelations[tuple[int, int]](rw.Mod(2))
    assert names.union("a", "b") and levels.relate((0, 0), (0, 1), 1)
    assert pickle.loads(pickle.dumps(names)).sets() == names.copy().sets() == [["a", "b"]]

    class Names(rw.KeyedUnionFind[str]):
        pass

    assert Names(["x"]).roots() == ["x"]


def test_a_copy_keeps_attributes_and_a_subclass_its_own_way_of_copying(rw):
    class Counted(rw.UnionFind):
        def __setstate__(self, state):
            super().__setstate__(state)
            self.generation += 1

    sets, counted = rw.UnionFind(2), Counted(2)
    sets.note, counted.generation = "kept", 0
    twin = sets.copy()
    assert twin.note == "kept"
    twin.note = "changed"
    assert (sets.note, counted.copy().generation) == ("kept", 1)


def test_a_copy_made_in_a_checkpoint_has_none(rw):
    levels = rw.KeyedRelations(record=True)
    levels.checkpoint()
    levels.relate("a", "b", 2)
    twin = levels.copy()
    levels.rollback()
    with pytest.raises(RuntimeError, match="needs an open checkpoint"):
        twin.rollback()
    twin.relate("c", "b", 1)
    assert (twin.explain("a", "c"), len(levels)) == ([(0, "a", "b", 2), (1, "b", "c", -1)], 0)
