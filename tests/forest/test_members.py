"""`members`, through unions, batches, growth and rollbacks, against lists kept by hand."""

import random
import tracemalloc

import pytest

KINDS = {
    "sets": lambda rw, n: rw.UnionFind(n),
    "keyed": lambda rw, n: rw.KeyedUnionFind(range(n)),
    "recorded keys": lambda rw, n: rw.KeyedUnionFind(range(n), record=True),
    "relations": lambda rw, n: rw.Relations(n, rw.Mod(3)),
    "recorded": lambda rw, n: rw.Relations(n, record=True),
    "ratios": lambda rw, n: rw.Relations(n, rw.Ratio(0.1)),
}


def join(sets, a, b, d=1):
    return (
        sets.relate_many(a, b, [d] * len(a)) if hasattr(sets, "relate") else sets.union_many(a, b)
    )


@pytest.mark.slow
@pytest.mark.parametrize("first_call", [0, 25, 60], ids="first call at step {}".format)
@pytest.mark.parametrize("kind", KINDS)
def test_members_follow_every_change(rw, kind, first_call):
    draws = random.Random(first_call)
    sets, labels, saved = KINDS[kind](rw, 400), list(range(400)), []
    for step in range(150):
        action = draws.choice(["join", "join", "join", "add", "open", "open", "undo", "keep"])
        if action == "join":  # among a few neighbours, so that sets stay a small share of all
            start, rows = draws.randrange(len(labels) - 20), draws.randint(1, 8)
            a, b = ([start + draws.randrange(20) for _ in range(rows)] for _ in "ab")
            # With `Int`, sums of the larger one outgrow C.
            join(sets, a, b, 2**62 if kind == "recorded" and step > 100 else 1)
            for x, y in zip(a, b, strict=True):
                kept, absorbed = labels[x], labels[y]
                labels = [kept if label == absorbed else label for label in labels]
        elif action == "add":
            new = range(len(labels), len(labels) + 60)
            sets.add_many(new) if hasattr(sets, "add_many") else sets.add(len(new))
            labels = [*labels, *new]
        elif action == "open":
            sets.checkpoint()
            saved.append(labels)
        elif saved and action == "undo":
            sets.rollback()
            labels = saved.pop()
        elif saved:
            sets.commit()
            saved.pop()
        if step >= first_call:
            expected = {}
            for x, label in enumerate(labels):
                expected.setdefault(label, []).append(x)
            for members in expected.values():
                if len(members) > 1 or members[0] % 50 == 0:
                    assert sets.members(draws.choice(members)) == members


def test_a_large_batch_after_the_first_call(rw):
    n = 4096
    sets, order = rw.UnionFind(n), random.Random(0).sample(range(n), n)
    assert sets.members(5) == [5]
    with pytest.raises(IndexError):
        sets.union_many([*order, n], [x % 64 for x in [*order, 0]])
    assert sets.members(5) == [5]
    sets.union_many(order, [x % 64 for x in order])
    assert sets.members(69) == list(range(5, n, 64))
    assert sets.copy().members(6) == list(range(6, n, 64))


def test_unknown_elements_and_keys(rw):
    with pytest.raises(IndexError, match="no element 3"):
        rw.UnionFind(3).members(3)
    with pytest.raises(TypeError):
        rw.Relations(3).members("a")
    keyed = rw.KeyedUnionFind(["b", "a"])
    with pytest.raises(KeyError):
        keyed.members("c")
    assert keyed.merge("c", "a") == ("c", "a")
    assert (keyed.members("c"), keyed.roots()) == (["a", "c"], ["b", "c"])
    with pytest.raises(TypeError, match="missing"):
        keyed.merge("d", None)
    assert list(keyed) == ["b", "a", "c"]


def test_a_huge_object_lists_a_small_set(rw):
    sets = rw.UnionFind(100)
    sets.union(3, 4)
    assert sets.members(4) == [3, 4]
    last = sets.add(2**24 + 5) + 2**24
    sets.union(last, 3)
    assert sets.members(last) == sets.copy().members(4) == [3, 4, last]


def test_only_the_first_call_takes_memory_for_all_the_elements(rw):
    def peak(call):
        tracemalloc.start()
        try:
            call()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    def backtrack():
        sets.rollback()
        sets.checkpoint()
        sets.union(2, 3)
        assert (sets.members(0), sets.members(3)) == ([0], [2, 3])

    n = 100_000
    sets = rw.UnionFind(n)
    sets.checkpoint()
    assert peak(lambda: sets.union(0, 1)) < n
    assert peak(lambda: sets.members(0)) >= 4 * n
    assert peak(backtrack) < n
