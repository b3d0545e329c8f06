"""Peak memory: traced within this process, and resident for the commands."""

import sys
import tracemalloc
from itertools import pairwise

import pytest
import workloads
from backends import using
from race import power
from workloads import ROOTWARD, output_of

N = 10**6


@pytest.mark.parametrize(
    ("work", "make"),
    [
        ("`UnionFind`", lambda rw: rw.UnionFind(N)),
        ("`Relations`, `Mod(2**31 - 1)`", lambda rw: rw.Relations(N, rw.Mod(2**31 - 1))),
        ("`Relations`, `Int()`", lambda rw: rw.Relations(N, rw.Int())),
        ("`Relations`, `Xor()`", lambda rw: rw.Relations(N, rw.Xor())),
        ("`Relations`, `Int()`, `record=True`", lambda rw: rw.Relations(N, record=True)),
    ],
)
def test_bytes_an_element(results, work, make):
    a, b, d = workloads.statements(N)
    with using("compiled") as rw:
        tracemalloc.start()
        forest = make(rw)
        merges = (
            forest.union_many(a, b) if hasattr(forest, "union") else forest.relate_many(a, b, d)
        )
        assert (merges == 1).sum() == N - forest.n_sets
        del merges
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    results.memory[f"{work}: bytes an element"] = f"{held / N:.1f}, and {peak / N:.1f} in a batch"


@pytest.mark.parametrize("group", ["Vector(3)", "Real()", "Real(0.01)", "Ratio(0.01)"])
def test_bytes_an_element_in_wider_groups(results, group):
    with using("compiled") as rw:
        made = eval(f"rw.{group}")
        tracemalloc.start()
        forest = rw.Relations(N, made)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    assert forest.compiled
    results.memory[f"`Relations`, `{group}`: bytes an element"] = f"{held / N:.1f}"


def test_what_explain_keeps(results):
    with using("compiled") as rw:
        forest = rw.Relations(N, record=True)
        forest.relate_many(*workloads.statements(N))
        a, b = next(pair for pair in pairwise(range(N)) if forest.connected(*pair))
        tracemalloc.start()
        assert forest.explain(a, b)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    results.memory["What `Relations.explain` keeps: bytes an element"] = f"{held / N:.1f}"


def peak_megabytes(*arguments):
    # Through a small parent, as a child's peak starts at its parent's size.
    program = (
        "import resource as r, subprocess as s, sys;"
        "assert s.run(sys.argv[1:], stdout=s.DEVNULL).returncode < 2;"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    with using("compiled"):
        peak = int(output_of(sys.executable, "-c", program, ROOTWARD, *arguments))
    return f"{peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB"


@pytest.mark.parametrize("rows", [10**5, 2 * 10**6])
def test_food_chain_streams(results, rows):
    peak = peak_megabytes("food-chain", workloads.food_chain_file(50_000, rows))
    results.memory[f"`rootward food-chain`, N = 50,000, K = {power(rows)}"] = peak
