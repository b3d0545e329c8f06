"""Threads, callbacks and half-built objects: nothing may crash, hang or corrupt."""

import contextlib
import gc
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest


@pytest.fixture
def in_threads():
    """Runs each job in a thread of its own, switching between them as often as can be."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)

    def run(*jobs):
        with ThreadPoolExecutor(len(jobs)) as pool:
            return [future.result(120) for future in [pool.submit(job) for job in jobs]]

    yield run
    sys.setswitchinterval(interval)


def test_four_threads_union_one_chain(rw, in_threads):
    n = 10_000
    for merge in rw.UnionFind(n).union, rw.compat.scipy.DisjointSet(range(n)).merge:

        def job(merge=merge):
            return sum(merge(x, x + 1) for x in range(n - 1))

        assert sum(in_threads(*[job] * 4)) == n - 1


@pytest.mark.parametrize("step", [1, 2**50], ids=["small", "overflowing"])
@pytest.mark.parametrize("keyed", [False, True])
def test_batches_beside_single_calls_lose_nothing(rw, in_threads, step, keyed):
    n = 12_000
    shared = rw.KeyedRelations(record=True) if keyed else rw.Relations(n, record=True)

    def batches():
        parts = np.array_split(np.random.default_rng(0).permutation(n - 1), 20)
        return sum((shared.relate_many(a, a + 1, a * 0 + step) == 1).sum() for a in parts)

    def singles():
        return sum(shared.relate(x, x + 1, step) == 1 for x in range(n - 1))

    def others():
        for x in range(30):
            shared.add(x * keyed)
            shared.labels()
            shared.copy()
        return 0

    assert sum(in_threads(batches, singles, batches, others)) == n - 1
    assert shared.diff(0, n - 1) == (n - 1) * step
    assert len({step.row for step in shared.explain(0, n - 1)}) == n - 1


def test_threads_insert_keys_whose_hash_lets_others_in(rw, in_threads):
    class Key(int):
        def __hash__(self):
            return sum(range(20)) + int(self)

    sets = rw.compat.networkx.UnionFind()
    in_threads(*[lambda: [sets.union(Key(x), Key(x + 1)) for x in range(2000)]] * 4)
    assert (list(sets), sets.weights[Key(0)]) == (list(range(2001)), 2001)


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("d", [1, 10**30])
def test_a_checkpoint_belongs_to_its_thread(rw, in_threads, keyed, d):
    shared = rw.KeyedRelations() if keyed else rw.Relations(3)
    shared.checkpoint()
    shared.relate(0, 1, d)
    for change in (
        lambda: shared.relate(1, 2, 1),
        lambda: shared.relate_many([1], [2], [1]),
        lambda: shared.add(5),
        *(shared.checkpoint, shared.commit, shared.rollback, shared.__init__),
    ):
        with pytest.raises(RuntimeError, match="another thread"):
            in_threads(change)
    assert in_threads(lambda: shared.diff(0, 1)) == [d]
    shared.rollback()
    assert in_threads(lambda: shared.relate(1, 2, 1)) == [rw.Verdict.NEW]


def test_a_transaction_that_was_let_in_ends_well(rw, in_threads):
    sets = rw.UnionFind()

    def job():
        committed = 0
        for _ in range(3000):
            with contextlib.suppress(RuntimeError):
                with sets.transaction():
                    sets.add()
                committed += 1
        return committed

    assert sum(in_threads(*[job] * 4)) == len(sets)


def test_a_group_that_calls_back_while_another_thread_waits(rw):
    class Nosy(rw.Int):
        def combine(self, x, y):
            other.start()
            other.join(0.1)  # time for it to reach the object
            return relations.n_sets

    def first():
        with contextlib.suppress(RuntimeError):
            relations.relate(0, 1, 1)

    relations = rw.Relations(2, Nosy())
    threads = _, other = [
        threading.Thread(target=job, daemon=True) for job in (first, relations.sets)
    ]
    threads[0].start()
    for thread in threads:
        thread.join(30)
        assert not thread.is_alive()


def test_a_subclass_may_use_ordinary_private_names(rw):
    for cls in classes(rw):
        taken = {"_count", "_lock", "_keys", "_rows", "_log", "_links", "_history"} & set(dir(cls))
        assert not taken


def test_a_column_rewritten_during_a_batch(rw, in_threads):
    n, finished = 50_000, threading.Event()
    a, sets = np.arange(n), rw.UnionFind(n)

    def rewrite():
        while not finished.is_set():
            for value in 2**40, -5, 7:
                a[-100:] = value

    def batches():
        try:
            for _ in range(20):
                for call in sets.union_many, sets.connected_many:
                    with contextlib.suppress(IndexError):
                        call(a, a[::-1])
        finally:
            finished.set()

    in_threads(rewrite, batches)
    assert sum(map(len, sets.sets())) == n
    assert len(sets.sets()) == sets.n_sets


def classes(rw):
    drop_ins = rw.compat.scipy.DisjointSet, rw.compat.networkx.UnionFind, rw.compat.atcoder.DSU
    return rw.UnionFind, rw.Relations, rw.KeyedRelations, *drop_ins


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


class Meddler:
    """An integer, or a key, that acts whenever it is looked at."""

    def __init__(self, value, action):
        self.value, self.action = value, action

    def __index__(self):
        self.action()
        return self.value

    __hash__ = __index__


def test_an_index_that_grows_or_shrinks_the_object(rw):
    relations = rw.Relations(2)
    assert relations.relate(0, Meddler(5000, lambda: relations.add(9999)), 1)
    for arguments in lambda m, x: (x, m, 0), lambda m, x: (0, x, m):
        relations.checkpoint()
        last = relations.add(50_000) + 49_999
        with pytest.raises(IndexError):
            relations.relate(*arguments(Meddler(1, relations.rollback), last))
    assert relations.relate(0, 1, Meddler(7, lambda: relations.__init__(2, rw.Mod(5))))
    assert relations.diff(0, 1) == 2


def test_a_hash_that_uses_the_object(rw):
    keyed, sets = rw.KeyedRelations(), rw.compat.networkx.UnionFind("abc")
    with pytest.raises(RuntimeError, match="middle of one of its own calls"):
        keyed.relate("a", Meddler(1, lambda: keyed.add("b")), 1)
    assert list(keyed) == []
    for action in lambda: sets[object()], sets.__init__:
        with pytest.raises(RuntimeError, match="middle of one of its own calls"):
            sets.union("c", Meddler(1, action))
        assert sum(map(len, sets.to_sets())) == len(list(sets))


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("meddle", ["add", "rollback", "__init__", "values", "raise"])
def test_a_group_that_uses_the_object_or_raises(rw, keyed, meddle):
    class Meddling(rw.Group):
        identity = 0

        def combine(self, x, y):
            if y == 13 and meddle == "raise":
                raise RuntimeError("the group's own")
            if y == 13:
                getattr(relations, meddle)(*[1] * (meddle == "add"))
            return x + y

        def invert(self, x):
            return -x

    relations = rw.KeyedRelations(Meddling()) if keyed else rw.Relations(4, Meddling())
    relations.checkpoint()
    relations.relate(0, 1, 1)
    before = relations.sets()
    with pytest.raises(RuntimeError, match="own"):
        relations.relate(2, 3, 13)
    with pytest.raises(RuntimeError, match="own"):
        relations.relate_many([1, 2], [2, 3], [1, 13])
    assert relations.sets() == before
    relations.rollback()
    assert relations.n_sets == len(relations)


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
