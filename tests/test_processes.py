"""What only a whole process shows: pipes, signals, terminals, imports and memory."""

import os
import select
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

ROOTWARD = [sys.executable, "-m", "rootward"]

pytestmark = [
    pytest.mark.usefixtures("rw"),
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits"),
]
needs_a_memory_cap = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="AddressSanitizer cannot run under a cap"
)

CAP_MEMORY = """
import resource
def cap(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))
"""


@pytest.fixture(autouse=True)
def _no_reserved_arena(monkeypatch):
    """Free-threaded Python's allocator would reserve a gigabyte before the cap is set."""
    monkeypatch.setenv("MIMALLOC_ARENA_RESERVE", "0")


def run(*arguments, **options):
    return subprocess.run([*ROOTWARD, *arguments], capture_output=True, timeout=60, **options)


@pytest.mark.parametrize("arguments", [(), ("-",)])
def test_standard_input(arguments):
    assert run("checkers", *arguments, input="1 2 3 0 3 5".encode("utf-16")).stdout == b"YES\n2\n"


@pytest.mark.parametrize("name", [[], ["food-chain"], ["checkers"], ["audit"]])
def test_help_and_version(rw, name):
    assert b"example:" in run(*name, "--help").stdout
    assert run(*name, "--version").stdout.decode() == f"rootward {rw.__version__} ({rw.BACKEND})\n"


@pytest.mark.parametrize(("path", "cause"), [("absent", "No such file"), (".", "Is a directory")])
def test_unreadable_files(path, cause):
    done = run("food-chain", path, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"{path}: {cause}")


def test_a_closed_pipe_ends_quietly():
    process = subprocess.Popen([*ROOTWARD, "checkers"], stdin=PIPE, stdout=PIPE, stderr=PIPE)
    process.stdout.close()
    assert (process.communicate(b"1 2 3 0 3 5\n")[1], process.returncode) == (b"", 141)


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        command = [*ROOTWARD, "checkers"]
        done = subprocess.run(command, input=b"1 2 3 0 3 5", stdout=full, stderr=PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize("arguments", [["food-chain"], ["audit", "--group", "int"]])
def test_a_slow_run_shows_progress_and_ctrl_c_ends_it_quietly(arguments):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*ROOTWARD, *arguments],
        stdin=PIPE,
        stdout=PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert select.select([screen], [], [], 60)[0]
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read()) == (130, b"")
    shown = os.read(screen, 10000)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rreading (")
    assert b"\n" not in shown


def test_numpy_waits_for_the_first_array(python, tmp_path):
    (tmp_path / "in").write_text("1 2 3 0 3 5")
    (tmp_path / "food").write_text("3 1 2 1 1")
    program = f"""
import pickle, sys, rootward, rootward.cli
from rootward import *
from rootward.compat import atcoder, networkx, scipy
rootward.cli.main(["checkers", {str(tmp_path / "in")!r}, "--moves"])
rootward.cli.main(["food-chain", {str(tmp_path / "food")!r}, "--explain"])
keyed = KeyedRelations(Ratio(), record=True)
keyed.relate("a", "b", "2.5"), keyed.explain("a", "b"), keyed.values(), pickle.dumps(keyed)
UnionFind(2).sets(), atcoder.DSU(2).groups(), rationals.closest(0.1)
food_chain.count_lies(3, [(1, 2, 3)])
print({{"numpy", "scipy", "networkx", "atcoder"}} & set(sys.modules))
"""
    assert python(program).endswith("set()")


def test_importing_leaves_the_gil_as_it_was(python):
    program = """
import sys
has_gil = getattr(sys, "_is_gil_enabled", lambda: True)
before = has_gil()
from rootward import *
import rootward.compat
print(has_gil() == before)
"""
    assert python(program) == "True"


def test_an_unknown_backend_is_refused():
    done = run("--version", env={**os.environ, "ROOTWARD_BACKEND": "fast"})
    assert b"must be 'compiled' or 'python'" in done.stderr


@needs_a_memory_cap
def test_the_command_runs_out_of_memory_cleanly(python, tmp_path):
    (tmp_path / "in").write_text("4000000 0")
    program = f"""{CAP_MEMORY}
import sys, rootward.cli.food_chain, rootward.cli.arguments
from rootward._core import offsets
sys.stderr = sys.stdout
cap(16)
print(rootward.cli.main(["food-chain", {str(tmp_path / "in")!r}]))
"""
    assert python(program).endswith("in:1: not enough memory for 4000000 animals\n2")


@needs_a_memory_cap
def test_a_failed_allocation_leaves_a_prefix(python):
    program = f"""{CAP_MEMORY}
import numpy as np, rootward
n = 4_000_000
chain = rootward.Relations(n, record=True)
a, ones = np.arange(n, dtype=np.int32), np.ones(n - 1, np.int32)
chain.relate_many([], [], [])
cap(100)
try:
    chain.relate_many(a[:-1], a[1:], ones)
except MemoryError:
    cap(4000)
    done = n - chain.n_sets
    assert chain.diff(0, done) == done and not chain.connected(done, done + 1)
    assert chain.relate(done, done + 1, 7) and chain.explain(done, done + 1)[0].row == done
    print(0 < done < n - 1)
"""
    assert python(program) == "True"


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
