"""Objects shared between threads: nothing may crash, hang or be lost."""

import contextlib
import os
import threading

import numpy as np
import pytest


def test_four_threads_union_one_chain(rw, in_threads):
    n = 10_000
    for merge in rw.UnionFind(n).union, rw.compat.scipy.DisjointSet(range(n)).merge:

        def job(merge=merge):
            return sum(merge(x, x + 1) for x in range(n - 1))

        assert sum(in_threads(*[job] * 4)) == n - 1


@pytest.mark.slow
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


def test_two_threads_make_the_first_calls_on_the_same_objects(rw, in_threads):
    keyed = [rw.KeyedUnionFind() for _ in range(5000)]
    unstarted = [rw.UnionFind.__new__(rw.UnionFind) for _ in keyed]
    reached = [0, 0]

    def job(me):
        for place, (ids, sets) in enumerate(zip(keyed, unstarted, strict=True)):
            reached[me] = place
            for _ in range(300):  # In step, where there is no GIL.
                if reached[1 - me] >= place:
                    break
            ids.union(me, 2)
            sets.add(5 * me)
            len(sets)

    in_threads(lambda: job(0), lambda: job(1))
    assert {(len(ids), ids.n_sets) for ids in keyed} == {(3, 1)}
    assert set(map(len, unstarted)) == {5}


def test_threads_insert_keys_whose_hash_lets_others_in(rw, in_threads):
    class Key(int):
        def __hash__(self):
            return sum(range(20)) + int(self)

    sets = rw.compat.networkx.UnionFind()
    in_threads(*[lambda: [sets.union(Key(x), Key(x + 1)) for x in range(2000)]] * 4)
    assert (list(sets), sets.weights[Key(0)]) == (list(range(2001)), 2001)
    keyed = rw.KeyedUnionFind()
    merges = in_threads(*[lambda: sum(keyed.union(Key(x), Key(x + 1)) for x in range(2000))] * 4)
    assert (sum(merges), keyed.sets()) == (2000, [list(range(2001))])


def test_a_group_that_calls_back_while_another_thread_waits(rw):
    class Nosy(rw.Int):
        def combine(self, x, y):
            other.start()
            other.join(0.1)  # time for it to reach the object
            return relations.n_sets

    def first():
        with pytest.raises(RuntimeError, match="middle of one of its own calls"):
            relations.relate(0, 1, 1)
        ended.append("refused")

    def second():
        ended.append(relations.sets())

    relations, ended = rw.Relations(2, Nosy()), []
    threads = _, other = [threading.Thread(target=job, daemon=True) for job in (first, second)]
    threads[0].start()
    for thread in threads:
        thread.join(30)
    assert ended in (["refused", [[0], [1]]], [[[0], [1]], "refused"])


def test_a_key_that_calls_back_while_another_thread_waits_at_the_lock(rw):
    class Nosy:
        def __hash__(self):
            for waiter in waiters:  # The first makes the lock, and the second waits with it.
                waiter.start()
                waiter.join(0.05)
            return len(sets.sets())

    def first():
        with pytest.raises(RuntimeError, match="middle of one of its own calls"):
            sets.add(Nosy())
        ended.append("refused")

    sets, ended = rw.KeyedUnionFind(["a"]), []
    jobs = first, *[lambda: ended.append(sets.sets())] * 2
    threads = _, *waiters = [threading.Thread(target=job, daemon=True) for job in jobs]
    threads[0].start()
    for thread in threads:
        thread.join(30)
    assert sorted(ended, key=str) == [[["a"]], [["a"]], "refused"]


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
    sets.union_many(a, a[::-1])
    assert sets.connected(200, n - 201)
    assert sum(map(len, sets.sets())) == n
    assert len(sets.sets()) == sets.n_sets


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("call", ["sets.union(Slow(), 1)", "sets.union_many([Slow()], [1])"])
def test_a_fork_in_another_threads_call_never_hangs_the_child(python, call):
    program = f"""
import os, signal, threading, rootward
inside, forked = threading.Event(), threading.Event()
class Slow:
    def __hash__(self):
        inside.set(), forked.wait()
        return 7
sets, idle = rootward.KeyedUnionFind(["a", "b"]), rootward.KeyedUnionFind(["a", "b"])
worker = threading.Thread(target=lambda: {call})
worker.start(), inside.wait()
if not os.fork():
    signal.alarm(20)
    for attempt in sets.sets, lambda: sets.union("a", "b"), idle.sets:
        try:
            print(attempt(), flush=True)
        except RuntimeError as error:
            print("fork" in str(error), flush=True)
    os._exit(0)
os.wait(), forked.set(), worker.join()
print(len(sets))
"""
    assert python(program).split("\n") == ["True", "True", "[['a'], ['b']]", "4"]
