"""Who a checkpoint belongs to, and what closes it."""

import asyncio
import contextlib

import pytest
from limits import needs_timers


def open_checkpoints(target):
    for count in range(100):
        try:
            target.commit()
        except RuntimeError as error:
            assert "call checkpoint() first" in str(error)
            return count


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
        entered = 0
        for _ in range(3000):
            with contextlib.ExitStack() as block:
                try:
                    block.enter_context(sets.transaction())
                except RuntimeError:
                    continue
                sets.add()
                entered += 1
        return entered

    assert sum(in_threads(*[job] * 4)) == len(sets) > 0


def test_a_block_commits_or_rolls_back(rw):
    sets = rw.UnionFind(3)
    with sets.transaction() as same:
        same.union(0, 1)
    with pytest.raises(KeyError), sets.transaction():
        sets.union(1, sets.add())
        sets.checkpoint()
        raise KeyError
    assert sets.sets() == [[0, 1], [2]]
    with pytest.raises(RuntimeError, match="closed its transaction"), sets.transaction():
        sets.commit()
    assert open_checkpoints(sets) == 0


@pytest.mark.parametrize("error", [None, KeyError])
def test_a_block_closes_no_checkpoint_that_took_the_place_of_its_own(rw, error):
    sets = rw.UnionFind(2)
    with pytest.raises(error or RuntimeError), sets.transaction():
        sets.commit()
        sets.checkpoint()
        sets.union(0, 1)
        if error:
            raise error
    assert (sets.n_sets, open_checkpoints(sets)) == (1, 1)


def test_a_block_that_nothing_can_leave_keeps_its_work(rw, in_threads):
    sets = rw.UnionFind(3)
    block = sets.transaction()
    block.__enter__()
    sets.union(0, 1)
    del block
    assert in_threads(lambda: sets.union(1, 2)) == [True]
    assert (sets.n_sets, open_checkpoints(sets)) == (1, 0)


def block(sets, a, b):
    with sets.transaction():
        sets.union(a, b)
        yield


def test_blocks_that_overlap_each_close_their_own(rw):
    sets = rw.KeyedUnionFind()
    first, second = block(sets, "a", "b"), block(sets, "c", "d")
    next(first), next(second), list(first)
    with pytest.raises(KeyError):
        second.throw(KeyError())
    assert (sets.sets(), open_checkpoints(sets)) == ([["a", "b"]], 0)


def test_a_block_learns_that_an_older_one_took_its_work(rw):
    sets = rw.KeyedUnionFind()
    first, second = block(sets, "a", "b"), block(sets, "c", "d")
    next(first), next(second), first.close()
    with pytest.raises(RuntimeError, match="older one was rolled back"):
        list(second)
    assert (sets.sets(), open_checkpoints(sets)) == ([], 0)


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("group", ["Int", "Ratio"])
def test_a_checkpoint_belongs_to_its_task(rw, fails, group):
    shared = rw.KeyedRelations(getattr(rw, group)())

    async def owner():
        with shared.transaction():
            shared.relate("a", "b", 1)
            await asyncio.sleep(0)
            shared.relate("b", "c", 1)
            if fails:
                raise KeyError

    async def other():
        for change in (
            shared.transaction().__enter__,
            lambda: shared.relate("x", "y", 1),
            lambda: shared.relate_many(["x"], ["y"], [1]),
            lambda: shared.add("x"),
            *(shared.checkpoint, shared.commit, shared.rollback),
        ):
            with pytest.raises(RuntimeError, match="another asyncio task"):
                change()
        assert shared.diff("a", "b") == 1
        await asyncio.sleep(0)
        with shared.transaction():
            return shared.relate("x", "y", 1)

    async def both():
        return await asyncio.gather(owner(), other(), return_exceptions=True)

    assert asyncio.run(both())[1] is rw.Verdict.NEW
    assert list(shared) == list("xy" if fails else "abcxy")


def test_a_checkpoint_may_span_tasks_that_run_one_after_another(rw):
    sets = rw.UnionFind(2)

    async def cell(call, *args):
        return call(*args)

    for opening in sets.checkpoint, lambda: asyncio.run(cell(sets.checkpoint)):
        opening()
        assert asyncio.run(cell(sets.union, 0, 1))
        asyncio.run(cell(sets.rollback))
        assert sets.n_sets == 2


@pytest.mark.parametrize("make", ["UnionFind", "KeyedUnionFind"])
def test_a_thread_that_ends_keeps_its_work_and_leaves_no_checkpoint(rw, in_threads, make):
    sets = rw.UnionFind(40) if make == "UnionFind" else rw.KeyedUnionFind(range(40))
    for x in range(0, 40, 4):  # Later threads tend to get an ended one's number.
        in_threads(lambda x=x: (sets.checkpoint(), sets.checkpoint(), sets.union(x, x + 1)))
        with pytest.raises(RuntimeError, match=r"call checkpoint\(\) first"):
            in_threads(sets.rollback)
        in_threads(sets.checkpoint)
        assert sets.union(x + 2, x + 3)
    assert (sets.n_sets, open_checkpoints(sets)) == (20, 0)


@needs_timers
@pytest.mark.parametrize("group", ["Int", "Ratio"])
def test_ctrl_c_around_a_block_loses_no_later_work(rw, python, group):
    program = f"""
import asyncio
import contextlib, gc, signal, rootward
signal.signal(signal.SIGALRM, signal.default_int_handler)
lost = left_open = 0
for attempt in range(1500):
    r = rootward.Relations(2, rootward.{group}())
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0001 + attempt * 1e-7)
        while True:
            with r.transaction():
                pass
    except KeyboardInterrupt as error:
        kept = error
    with r.transaction():
        r.relate(0, 1, 5)
    del kept
    gc.collect(0)
    lost += r.n_sets != 1
    with contextlib.suppress(RuntimeError):
        r.commit()
        left_open += 1
print(lost, left_open)
"""
    lost, left_open = map(int, python(program).split())
    assert lost == 0
    # Python delivers Ctrl-C as a function starts, so only compiled code can promise this.
    assert left_open == 0 or rw.BACKEND == "python"
