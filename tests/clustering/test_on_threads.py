"""No result depends on the number of threads, and nothing that goes wrong leaves one running."""

import _thread
import os
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from limits import CAP_MEMORY, needs_a_memory_cap, needs_timers
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

COUNTS = 2, 3, 17


@pytest.fixture
def threads(rw, monkeypatch):
    """Small calls then use threads too. Gives the number of shares that each job had."""
    jobs, job = [], rw._base.threads._Job
    monkeypatch.setattr(rw._base.threads, "_chosen", None)
    monkeypatch.setattr(rw._base.threads, "LEAST_SHARE", 64)
    monkeypatch.setattr(rw._keys.numbering, "_PIECE", 1500)
    monkeypatch.setattr(
        rw._base.threads, "_Job", lambda *args: jobs.append(len(args[1])) or job(*args)
    )
    return jobs


def each_count(rw, threads, counts=COUNTS, *, can_share=True):
    for count in counts:
        threads.clear()
        rw.set_threads(count)
        yield count
        assert (max(threads, default=1) > 1) == (can_share and rw.BACKEND == "compiled")
        assert max(threads, default=1) <= count


KEYS = {
    "integers": lambda n: pa.array(n * 7919 - 5),
    "text": lambda n: pa.array([f"{x}" * (x % 40) + f"é{x}" for x in n.tolist()]),
    "padded text": lambda n: np.array([f"{x:€>{x % 90}}" for x in n.tolist()]),
    "tuples": lambda n: pa.table({"source": (n % 3).astype(str), "id": n // 3}),
}


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_keys_are_numbered_by_first_appearance(rw, threads, keys):
    ends = np.random.default_rng(0).integers(0, 2500, (9000, 2))
    numbers, order = pd.factorize(ends.ravel())
    graph = coo_array((np.ones(1200), numbers.reshape(-1, 2)[:1200].T), (len(order),) * 2)
    expected = rw.components([], [], keys=keys(order)).keys
    for _ in each_count(rw, threads):
        assert rw.components(keys(ends[:, 0]), keys(ends[:, 1])).keys == expected
        found = rw.components(keys(ends[:1200, 0]), keys(ends[:1200, 1]), keys=keys(order))
        labels = connected_components(graph, directed=False)[1]
        assert np.array_equal(found.labels_of(keys(ends[:, 1])), labels[numbers[1::2]])


def test_a_bad_key_is_named_and_leaves_nothing_behind(rw, threads):
    known = np.arange(6000) % 100
    for _ in each_count(rw, threads):
        sets = rw.KeyedUnionFind(known)
        with pytest.raises(KeyError, match="row 4000: unknown key 100"):
            sets.find_many(np.insert(known, [4000, 4300], [100, 101]))
        bad = pa.array([b"a"] * 4000 + [b"new", b"\xff"] + [b"a"] * 999).view(pa.string())
        with pytest.raises(ValueError, match="row 4001"):
            rw.components(bad, bad)
        # The same bits as a negative key, which cannot be packed beside it.
        huge = np.insert(known.astype(np.uint64), 4000, 2**64 - 1)
        assert rw.components(huge, known[np.arange(6001) % 6000], keys=[-1]).keys[-1] == 2**64 - 1
        assert len(sets) == 100


@pytest.mark.parametrize("form", ["coo", "csr"])
@pytest.mark.parametrize("pairs", [25_000, 100_000])
@pytest.mark.parametrize("reach", [3, 50_000])  # Near neighbours are linked in another way.
def test_labels_against_scipy(rw, threads, form, pairs, reach, n=50_000):
    rng = np.random.default_rng(pairs)
    a = rng.integers(0, n, pairs)
    b = (a + rng.integers(-reach, reach + 1, pairs)) % n
    graph = coo_array((np.ones(pairs), (a, b)), (n, n)).asformat(form)
    count, labels = connected_components(graph)
    for _ in each_count(rw, threads, can_share=rw._connected.connected.USES_THREADS):
        found = rw.compat.scipy.connected_components(graph)
        assert found[0] == count and np.array_equal(found[1], labels)


def test_cluster(rw, threads):
    draws = np.random.default_rng(0)
    a, b = 10 * draws.integers(0, 60, 6000) + draws.integers(0, 10, (2, 6000))
    options = {"keys": range(600), "one_per": draws.integers(0, 30, 600), "max_size": 6}
    options |= {"score": draws.integers(1, 9, 6000) / 8, "apart": (a[a != b][:50], b[a != b][:50])}

    def outcome():
        found = rw.cluster(a, b, **options)
        return found.labels.tolist(), {row: found.why(row) for row in found.overruled[::9].tolist()}

    rw.set_threads(1)
    expected = outcome()
    for _ in each_count(rw, threads):
        assert outcome() == expected


def test_the_default(rw, threads, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 4, 5}, raising=False)
    monkeypatch.delattr(os, "process_cpu_count", raising=False)
    for ours, openmp, expected in [("7", "2", 7), ("", "4,2", 4), ("", "", 3), ("", "0", 3)]:
        monkeypatch.setenv("ROOTWARD_THREADS", ours)
        monkeypatch.setenv("OMP_NUM_THREADS", openmp)
        assert rw.get_threads() == expected
    for bad in "0", "-1", "all":
        monkeypatch.setenv("ROOTWARD_THREADS", bad)
        with pytest.raises(ValueError, match="ROOTWARD_THREADS"):
            rw.get_threads()
    for bad, error in (0, ValueError), (1.5, TypeError):
        with pytest.raises(error):
            rw.set_threads(bad)
    rw.set_threads(np.int64(99))
    assert rw.get_threads() == 99


@pytest.mark.skipif(not hasattr(os, "process_cpu_count"), reason="needs Python 3.13")
def test_the_default_heeds_pythons_own_setting(python, monkeypatch):
    monkeypatch.delenv("ROOTWARD_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    for count in "1", "37":
        monkeypatch.setenv("PYTHON_CPU_COUNT", count)
        assert python("import rootward; print(rootward.get_threads())") == count


def test_small_calls_and_dasks_tasks_use_one_thread(rw, threads):
    rw.set_threads(4)
    keys = pa.array(np.random.default_rng(0).integers(0, 900, 9000))
    rw.components(keys[:30], keys[30:60])
    pairs = pa.table({"a": keys[:4500], "b": keys[4500:]}).to_pandas()
    rw.dask._steps.first_round(pairs, pa.int64(), None, {"number": 0})
    assert threads == []


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("in_the_caller", [False, True])
def test_an_error_waits_for_the_other_shares(rw, error, in_the_caller):
    caller, all_began, ended = threading.get_ident(), threading.Barrier(3), []
    failing = threading.Lock()  # Only one share fails.

    def work():
        all_began.wait(60)
        is_caller = threading.get_ident() == caller
        try:
            if is_caller == in_the_caller and failing.acquire(blocking=False):
                raise error
            while not is_caller:
                rw._base.threads.check_cancelled()
        finally:
            ended.append(1)

    with pytest.raises(error):
        rw._base.threads.in_threads(work, [()] * 3)
    assert len(ended) == 3


def test_with_no_threads_to_be_had_the_caller_does_it_all(rw, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert rw._base.threads.in_threads(abs, [(-1,), (-2,), (3,)]) == [1, 2, 3]


LARGE_CALL = """
import numpy as np, rootward
rootward.set_threads(3)
rows = 1_500_000 if rootward.BACKEND == "compiled" else 30_000
draws = np.random.default_rng(0)
a, b = 10 * draws.integers(0, rows // 100, rows) + draws.integers(0, 10, (2, rows))
scores = draws.random(rows)
def solve():
    return rootward.cluster(a, b, scores).n_sets
expected = solve()
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_uses_threads_too(python):
    program = """
import os
if (child := os.fork()) == 0:
    os._exit(solve() != expected)
print(os.waitpid(child, 0)[1], solve() == expected)
"""
    assert python(LARGE_CALL + program) == "0 True"


FORK = """
import os, signal, threading, time, numpy as np, rootward
def in_a_child(check):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(not check())
    return os.waitpid(child, 0)[1]
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_another_thread_is_inside_a_result(python):
    program = """
inside, may_leave = threading.Barrier(3), threading.Event()
def pause():
    inside.wait(), may_leave.wait()
class Slow:
    def __eq__(self, other):
        pause()
    def __hash__(self):
        return hash("a")
class Labels(np.ndarray):
    def argsort(self, *args, **options):
        pause()
        return np.asarray(self).argsort(*args, **options)
found, other = rootward.components(["a"], ["b"]), rootward.components([1], [2])
other.__core__.labels = other.__core__.labels.view(Labels)
threading.Thread(target=found.labels_of, args=[[Slow()]], daemon=True).start()
threading.Thread(target=other.members, args=[1], daemon=True).start()
inside.wait()
print(in_a_child(lambda: found.members("b") == ["a", "b"]))
"""
    assert python(FORK + program) == "0"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_another_thread_looks_up_columns(python):
    program = """
keys = np.arange(50_000).astype(str)
found, is_done = rootward.components(keys[::2], keys[1::2]), False
def look_up():
    while not is_done:
        found.labels_of(keys)
thread = threading.Thread(target=look_up)
thread.start()
def check():
    return found.members("7") == ["6", "7"] and (found.labels_of(keys) == found.labels).all()
print({time.sleep(0.003) or in_a_child(check) for _ in range(8)})
is_done = True
"""
    assert python(FORK + program) == "{0}"


@needs_timers
@pytest.mark.slow
def test_ctrl_c_at_any_moment(python):
    program = """
import signal, time
signal.signal(signal.SIGALRM, signal.default_int_handler)
started, stopped = time.monotonic(), 0
solve()
whole = time.monotonic() - started
for tenths in range(1, 10):
    try:
        signal.setitimer(signal.ITIMER_REAL, whole * tenths / 10)
        while True:
            solve()
    except KeyboardInterrupt:
        stopped += 1
print(stopped, solve() == expected)
"""
    assert python(LARGE_CALL + program) == "9 True"


def test_ctrl_c_just_as_an_assistant_ends(python):
    # Python 3.14 may raise between taking a lock and entering its block, and leave it taken.
    program = """
from rootward._base.threads import _Job
job = _Job(abs, [(-7,)])
job.assist()
job.at_work[0].lock.acquire()
job.abandon()
print(job.results)
"""
    assert python(program) == "[7]"


@pytest.mark.slow
@needs_a_memory_cap
def test_running_out_of_memory_anywhere_is_a_memory_error(python, monkeypatch):
    # Otherwise glibc may keep enough of the first call's memory to serve the rest under any cap.
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    monkeypatch.setenv("MALLOC_MMAP_THRESHOLD_", "131072")
    program = """
outcomes = set()
for megabytes in 0, 10, 25, 40, 55, 70, 90, 2000:
    cap(megabytes)
    try:
        outcomes.add(solve() == expected)
    except MemoryError:
        outcomes.add("MemoryError")
print(outcomes - {"MemoryError"}, "MemoryError" in outcomes or rootward.BACKEND == "python")
"""
    assert python(CAP_MEMORY + LARGE_CALL + program) == "{True} True"
