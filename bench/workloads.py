"""Seeded inputs, and the C baselines built on demand."""

import ctypes
import os
import signal
import subprocess
import sysconfig
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

ROOTWARD = Path(sysconfig.get_path("scripts"), "rootward")
_scratch = tempfile.TemporaryDirectory()


def statements(n, dtype=np.int64, values=3):
    """Twice as many random statements as elements."""
    draws = np.random.default_rng(n)
    return [draws.integers(0, high, 2 * n, dtype) for high in (n, n, values)]


def labels(package, n, a, b):
    sets = package.UnionFind(n)
    sets.union_many(a, b)
    return sets.labels()


def food_chain(n):
    a, b, d = statements(n, values=2)
    return np.column_stack([d + 1, a + 1, b + 1])


def shaped_edges(shape, n):
    x = np.arange(n)
    if shape == "chain":
        return x[1:], x[:-1]
    if shape == "star":
        return x[1:], np.zeros(n - 1, np.int64)
    if shape == "grid":
        grid = x.reshape(int(n**0.5), -1)
        across, down = (grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])
        return [np.append(*ends) for ends in zip(across, down, strict=True)]
    # Binomial: equal sets merge through their deepest elements, which makes the tallest trees.
    levels = [(x[(1 << k) - 1 :: 2 << k], 1 << k) for k in range(n.bit_length() - 1)]
    a, b = np.concatenate([(ends, ends + width) for ends, width in levels], axis=1)
    return a, b


def reachable_pairs(count, span=10**9):
    """Positions within ±`span` that share a root, as random pairs almost never do.

    Jumps keep the gcd of the gaps, and the point one right-hand gap beyond the left piece.
    """
    draws = np.random.default_rng(count)
    anchors = draws.integers(-span // 10, span // 10, count)

    def positions():
        p, q = draws.integers(1, 9 * span // 10, (2, count))
        return _positions(anchors, p // np.gcd(p, q), q // np.gcd(p, q))

    return positions(), positions()


def jumped_pairs(count):
    """Runs of outward jumps from a root, shared at first, as far as ±10⁹ allows."""
    draws = np.random.default_rng(count)

    def jump(p, q, span):
        for _ in range(40):
            longest = 2 ** draws.integers(0, 10, count)
            run = np.minimum(draws.integers(1, longest + 1), (span - p - q) // q)
            p, q = q, p + run * q
        return p, q

    fork = jump(np.ones(count, np.int64), 1, 10 ** draws.integers(1, 9, count))
    anchors = draws.integers(-(10**8), 10**8, count)
    return [_positions(anchors, *jump(*fork, 9 * 10**8)) for _ in range(2)]


def fibonacci_pairs(count):
    """Gaps whose every run is one jump: the most divisions for their size."""
    numbers = [1, 2]
    while numbers[-1] < 5 * 10**8:
        numbers.append(numbers[-1] + numbers[-2])
    first, second = np.random.default_rng(count).integers(-6, 0, (2, count))
    gaps, anchors = np.array(numbers), np.arange(count)
    return [_positions(anchors, gaps[place - 1], gaps[place]) for place in (first, second)]


def _positions(anchors, p, q):
    return np.column_stack([anchors - q, anchors - q + p, anchors + p])


def saved(name, lines):
    path = Path(_scratch.name, name)
    with path.open("w") as file:
        file.writelines(lines)
    return path


def _lines(table):
    for start in range(0, len(table), 10**5):
        yield "".join(
            " ".join(map(str, row)) + "\n" for row in table[start : start + 10**5].tolist()
        )


@cache
def food_chain_file(n, rows=None):
    table = np.resize(food_chain(n), (rows or 2 * n, 3))
    return saved(f"food-{n}-{rows}", [f"{n} {len(table)}\n", *_lines(table)])


@cache
def checkers_file(count):
    return saved(f"checkers-{count}", _lines(np.hstack(reachable_pairs(count))))


@cache
def c_program(name, *flags):
    """`textbook/...` is built as a judge would, and the rest with every optimisation."""
    built = Path(_scratch.name, name.replace("/", "-") + "".join(flags))
    source = Path(__file__).parent / "c" / f"{name}.c"
    level = "-O2" if name.startswith("textbook") else "-O3"
    subprocess.run([os.environ.get("CC", "cc"), level, *flags, "-o", built, source], check=True)
    return built


def c_function(name, function):
    call = getattr(ctypes.CDLL(c_program(name, "-shared", "-fPIC")), function)
    return lambda *args: call(*(x.ctypes if isinstance(x, np.ndarray) else x for x in args))


def output_of(*command, stdin=os.devnull, status=0):
    with open(stdin, "rb") as file:
        done = subprocess.run(command, stdin=file, capture_output=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def longest_wait_for_a_signal(work):
    """In seconds of this thread's own time, so that a busy machine does not count."""
    moments = [time.thread_time()]
    previous = signal.signal(signal.SIGALRM, lambda *_: moments.append(time.thread_time()))
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    return np.diff([*moments, time.thread_time()]).max()
