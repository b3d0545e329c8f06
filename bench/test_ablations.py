"""What each of the repair's heuristics gains: the same tables with it, and with it switched off."""

import math
import time
from functools import cache, partial

import hard_repairs as tables
import numpy as np
import pytest
from backends import using
from repair_races import DATA

SECTION = "The repair without one heuristic"
SEEDS = range(5)


@pytest.fixture(scope="module")
def rw():
    with using("compiled") as package:
        yield package


def as_solved(repair):
    return lambda problem: repair.problem.Assignment.of(problem, problem.given)


def only_warm_runs(repair):
    runs = repair.search.Search._annealing_runs
    return lambda search, budget: runs(search, budget)[1:]


def never_recentring(repair):
    search = repair.search.Search
    return lambda level, problem, recentres: search(level, problem)


def in_input_order(repair):
    return lambda _, rows: rows.nonzero()[0].tolist()


noisy, small = tables.noise_as_large_as_the_tolerance, cache(tables.small_table)
referendum, cut = (partial(make, data=DATA) for make in tables.PUBLIC)

# The tables; a name in `_repair`; and the value that switches it off, or what makes that value.
ABLATIONS = {
    "The start from the identity": (tables.mostly_the_same, "repairing.cheaper_start", as_solved),
    "The penalty in V-cycles": (tables.mesh, "search._PENALTY", 1),
    "Idle V-cycles": (tables.mesh, "search._IDLE_CYCLES", 1),
    "Sweeps along plateaus": (tables.mesh, "search._PLATEAU_SWEEPS", 0),
    "Larger clusters on an expander": (tables.expander, "search._EXPANDER", math.inf),
    "Hot annealing": (referendum, "search.Search._annealing_runs", only_warm_runs),
    "Warm annealing": (cut, "search._WARM", 0),
    "Stopping once runs agree": (tables.a_fifth_wrong, "search._REPEATS", math.inf),
    "Recentring": (noisy, "search.Search", never_recentring),
    "The order of admission": (noisy, "fitting._most_promising_first", in_input_order),
    "Refitting": (noisy, "fitting._MOST_REFITS", 0),
    "Admission in bulk": (tables.one_modest_blunder, "fitting._BULK_MISFITS", [math.inf]),
    "Exchanges": (small, "exchange._LARGEST_SET", 0),
    "Exchanges that lose": (small, "exchange._TYPICAL_LOSS", 0),
    "Jittered weights in exchanges": (small, "exchange._JITTER", 0),
    "Capacity scaling": (tables.uneven_weights, "certificate._MOST_PHASES", 1),
}


def totals(rw, cases):
    """The cost, the proved bound and the processor time."""
    started = time.process_time()
    repairs = [case.repair(rw) for case in cases]
    seconds = time.process_time() - started
    return np.array([sum(x.cost for x in repairs), sum(x.at_least for x in repairs), seconds])


@pytest.mark.parametrize("heuristic", ABLATIONS)
def test_without(rw, results, monkeypatch, heuristic):
    make, name, off = ABLATIONS[heuristic]
    if make in (referendum, cut) and not DATA.is_dir():
        pytest.skip("the public test data is absent")
    cases = [make(rw, seed=seed) for seed in (range(600) if make is small else SEEDS)]
    with_it = totals(rw, cases)
    monkeypatch.setattr(f"rootward._repair.{name}", off(rw._repair) if callable(off) else off)
    cost, bound, seconds = totals(rw, cases) / with_it
    text = f"cost {cost - 1:+.2%}, bound {bound - 1:+.1%}, time {seconds:.2f}×"
    results.record(SECTION, f"{heuristic}, on {len(cases)} tables", text)
