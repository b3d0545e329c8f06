"""Ctrl-C and failed allocations leave a sound object."""

import pytest
from limits import CAP_MEMORY, needs_a_memory_cap, needs_timers


@needs_a_memory_cap
def test_a_failed_allocation_leaves_a_prefix(python):
    program = f"""{CAP_MEMORY}
import numpy as np, rootward
n = 4_000_000
chain = rootward.Relations(n, record=True)
a, ones = np.arange(n, dtype=np.int32), np.ones(n - 1, np.int32)
chain.relate_many([], [], [])
limits = resource.getrlimit(resource.RLIMIT_AS)  # Restoring these will take no memory.
cap(100)
try:
    chain.relate_many(a[:-1], a[1:], ones)
except MemoryError:
    resource.setrlimit(resource.RLIMIT_AS, limits)
    done = n - chain.n_sets
    assert chain.diff(0, done) == done and not chain.connected(done, done + 1)
    assert chain.relate(done, done + 1, 7) and chain.explain(done, done + 1)[0].row == done
    print(0 < done < n - 1)
"""
    assert python(program) == "True"


@needs_timers
def test_ctrl_c_leaves_a_prefix(python):
    # The delay is adjusted until the signal lands inside the batch, on a machine of any speed.
    program = """
import signal, numpy as np, rootward
signal.signal(signal.SIGALRM, signal.default_int_handler)
n, delay = 5_000_000, 0.01
a, ones = np.arange(n), np.ones(n - 1, np.int32)
for attempt in range(100):
    chain = rootward.Relations(n)
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        chain.relate_many(a[:-1], a[1:], ones)
        signal.pause()
    except KeyboardInterrupt:
        done = n - chain.n_sets
    assert chain.diff(0, done) == done == chain.size(0) - 1
    if 0 < done < n - 1:
        print("prefix")
        break
    delay *= 0.6 if done else 2
"""
    assert python(program) == "prefix"


@pytest.mark.slow
@needs_timers
@pytest.mark.parametrize(
    ("make", "work"),
    [
        ("rootward.compat.networkx.UnionFind()", "for key in range(10**9): sets[str(key)]"),
        ("rootward.KeyedRelations()", "while True: sets.checkpoint(); fill(sets); sets.rollback()"),
    ],
)
def test_ctrl_c_at_any_moment_leaves_the_keys_sound(python, make, work):
    program = f"""
import signal, rootward.compat.networkx
signal.signal(signal.SIGALRM, signal.default_int_handler)
fill = lambda sets: sets.relate_many(range(300), range(300), [0] * 300)
fill(rootward.KeyedRelations())
for attempt in range(300):
    sets = {make}
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0002 + attempt * 1e-5)
        {work}
    except KeyboardInterrupt:
        found = sets.sets() if hasattr(sets, "sets") else sets.to_sets()
        assert [key for [key] in found] == list(sets)
print("sound")
"""
    assert python(program) == "sound"
