"""What holds for every public class."""

import contextlib
import gc
import tracemalloc


def classes(rw):
    drop_ins = rw.compat.scipy.DisjointSet, rw.compat.networkx.UnionFind, rw.compat.atcoder.DSU
    return rw.UnionFind, rw.Relations, rw.KeyedRelations, *drop_ins


def test_a_subclass_may_use_ordinary_private_names(rw):
    for cls in classes(rw):
        taken = {"_count", "_lock", "_keys", "_rows", "_log", "_links", "_history"} & set(dir(cls))
        assert not taken


def test_with_init_skipped_an_object_is_empty(rw):
    sets, relations, keyed, scipy, networkx, dsu = (cls.__new__(cls) for cls in classes(rw))
    assert (sets.sets(), relations.sets(), scipy.subsets(), dsu.groups()) == ([], [], [], [])
    assert sets.union(sets.add(), sets.add())
    assert relations.relate(relations.add(), relations.add(), 2) == keyed.relate("a", "b", 2) == 1
    assert (relations.copy().diff(1, 0), networkx["x"]) == (-2, "x")


def test_init_called_again_starts_afresh(rw):
    relations = rw.Relations(9, record=True)
    for group in rw.Mod(5), rw.Real(), rw.Xor(), rw.Int():
        relations.checkpoint()
        relations.__init__(3, group, record=True)
        relations.relate(2, 1, 4)
        assert (relations.sets(), relations.explain(2, 1)) == ([[0], [1, 2]], [(0, 2, 1, 4)])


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
