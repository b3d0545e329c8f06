"""Who a checkpoint belongs to, and what closes it."""

import contextlib

import pytest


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
