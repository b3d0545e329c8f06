"""What a short process pays for importing the core."""

import sys

import pytest
import workloads
from backends import using
from race import OURS, Race, run
from workloads import ROOTWARD, c_program, output_of

START_UP, BARE, C = "Start-up", "`python -c pass`", "textbook C"
IMPORTS = [
    "from rootward import UnionFind",
    "from rootward.compat.atcoder import DSU",
    "from rootward.compat.networkx import UnionFind",
    "from rootward.compat.scipy import DisjointSet",
]
MOST_MODULES = 25  # the goal


@pytest.fixture(autouse=True)
def bytecode(monkeypatch, tmp_path_factory):
    """Let the first run store compiled modules, as installing does."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


def python(program):
    return lambda _: output_of(sys.executable, "-c", program)


@pytest.mark.parametrize("statement", IMPORTS)
def test_import(benchmark, results, statement):
    def prepare():
        return {OURS: python(statement), BARE: python("pass")}

    run(Race(START_UP, f"`{statement}`", {BARE: 1 / 3.2}, prepare, rounds=15), benchmark, results)


@pytest.mark.parametrize("statement", IMPORTS)
def test_modules_loaded(results, statement):
    with using("compiled"):
        loaded = python(f"{statement}; import sys; print(*sys.modules)")(None).split()
    ours = sum(name.partition(b".")[0] == b"rootward" for name in loaded)
    results.record("Our modules that an import loads", f"`{statement}`", ours)
    if ours > MOST_MODULES:
        results.missed.append(f"above its goal of {MOST_MODULES} modules: `{statement}`: {ours}")


def test_food_chain_at_the_judges_size(benchmark, results):
    def prepare():
        path, program = workloads.food_chain_file(50_000), c_program("textbook/food_chain")
        assert output_of(ROOTWARD, "food-chain", stdin=path) == output_of(program, stdin=path)
        return {
            OURS: lambda _: output_of(ROOTWARD, "food-chain", stdin=path),
            C: lambda _: output_of(program, stdin=path),
            BARE: python("pass"),
        }

    work, goals = "`rootward food-chain`, N = 50,000", {BARE: 1 / 4.2, C: None}
    run(Race(START_UP, work, goals, prepare, rounds=30, answer=None), benchmark, results)
