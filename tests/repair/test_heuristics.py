"""For each heuristic, a table on which the repair meets a goal with it, and misses without it.

The heuristics are Python that both backends share, and test_repair_twins.py holds the kernels
under them to the same results. Many show only on large tables, so these run compiled.
"""

import math

import minima
import numpy as np
import planted
import pytest
from backends import BACKENDS, using

pytestmark = pytest.mark.skipif("compiled" not in BACKENDS, reason="needs the extension")


@pytest.fixture(scope="module")
def rw():
    with using("compiled") as package:
        yield package


@pytest.fixture
def needs(rw, monkeypatch):
    """Checks that `measure()` is at most `goal`, and is more once a name has another value."""

    def check(measure, goal, name, switched_off):
        assert measure() <= goal
        monkeypatch.setattr(f"rootward._repair.{name}", switched_off)
        assert measure() > goal

    return check


def cost_of(rw, table, group, weights=None):
    return lambda: rw.solve(*table.columns, group).repair(weights).cost


def test_starting_from_the_identity(rw, needs):
    table = planted.integers(planted.random_graph(4000, 12_000), 0.5)
    table = table._replace(d=table.d - table.truth[table.b] + table.truth[table.a])

    def as_solved(problem):
        return rw._repair.problem.Assignment.of(problem, problem.given)

    needs(cost_of(rw, table, rw.Int()), table.faulty.sum(), "repairing.cheaper_start", as_solved)


@pytest.mark.parametrize(
    ("name", "switched_off"), [("_PENALTY", 1), ("_IDLE_CYCLES", 1), ("_PLATEAU_SWEEPS", 0)]
)
def test_descent_turns_the_regions_of_a_mesh(rw, needs, name, switched_off):
    table = planted.integers(planted.grid(200), 0.08, 2)
    needs(cost_of(rw, table, rw.Mod(2)), table.faulty.sum(), f"search.{name}", switched_off)


def test_larger_clusters_on_an_expander(rw, needs, monkeypatch):
    table, search = (
        planted.integers(planted.random_graph(20_000, 80_000), 0.01),
        rw._repair.search,
    )
    coarsen, arcs = search.Search._coarsen, []

    def counted(self, penalised_level):
        self.level = Counting(self.level)
        levels = coarsen(self, penalised_level)
        self.level = self.level.level
        return [level.level for level in levels]

    class Counting:
        def __init__(self, level):
            self.level = level

        def __getattr__(self, name):
            return getattr(self.level, name)

        def coarsen(self, *arguments):
            arcs.append(self.arcs)
            return Counting(self.level.coarsen(*arguments))

    def arcs_contracted():
        arcs.clear()
        rw.solve(*table.columns).repair()
        return sum(arcs)

    monkeypatch.setattr(search.Search, "_coarsen", counted)
    needs(arcs_contracted, 330_000, "search._EXPANDER", math.inf)


def test_hot_annealing_turns_a_whole_community(rw, needs, data):
    table = planted.signed_network(data, planted.REFERENDUM).shuffled(3)
    sides = np.random.default_rng(3).integers(0, 2, table.n)  # so that the identity is no help
    table = table._replace(d=(table.d + sides[table.a] + sides[table.b]) % 2)
    goal = 1.02 * planted.REFERENDUM_BEST_KNOWN
    runs = rw._repair.search.Search._annealing_runs
    needs(
        cost_of(rw, table, rw.Mod(2)),
        goal,
        "search.Search._annealing_runs",
        lambda search, budget: runs(search, budget)[1:],
    )


def test_warm_annealing_finds_a_large_cut(rw, needs, data):
    table = planted.max_cut(data, "G18")
    goal = table.d.sum() - 0.975 * planted.BEST_CUTS["G18"]
    needs(cost_of(rw, table, rw.Mod(2)), goal, "search._WARM", 0)


def test_annealing_stops_once_its_runs_agree(rw, needs, monkeypatch):
    table, search = (
        planted.integers(planted.random_graph(1000, 5000), 0.2),
        rw._repair.search.Search,
    )
    anneal, cycles = search._anneal, []

    def counted(self, budget):
        anneal(self, budget)
        cycles.append(self.cycles)

    def v_cycles():
        rw.solve(*table.columns).repair()
        return cycles[-1]

    monkeypatch.setattr(search, "_anneal", counted)
    needs(v_cycles, 30, "search._REPEATS", math.inf)


@pytest.mark.parametrize(
    ("name", "switched_off"),
    [
        ("search.Search", lambda search: lambda level, problem, recentres: search(level, problem)),
        ("fitting._most_promising_first", lambda _: lambda _, rows: rows.nonzero()[0].tolist()),
        ("fitting._MOST_REFITS", lambda _: 0),
    ],
    ids=["recentring", "the order of admission", "refitting"],
)
def test_noise_as_large_as_the_tolerance(rw, needs, name, switched_off):
    table = planted.survey(planted.random_graph(3000, 12_000), (0, 0), share=0)
    off = switched_off(rw._repair.search.Search)
    needs(cost_of(rw, table, rw.Real(1)), 1300, name, off)


def test_admitting_rows_in_bulk_before_a_modest_blunder(rw, needs):
    rng = np.random.default_rng(0)
    (a, b), d = rng.integers(0, 100, (2, 10_000)), rng.integers(-1, 2, 10_000)
    d[0], truth = 3, rng.integers(0, 999, 100)
    table = planted.Table(100, a, b, d + truth[b] - truth[a])
    needs(cost_of(rw, table, rw.Real(1)), 1, "fitting._BULK_MISFITS", [math.inf])


@pytest.mark.parametrize(
    ("name", "switched_off", "seed"),
    [("_LARGEST_SET", 0, 25), ("_TYPICAL_LOSS", 0, 537), ("_BLUR", 0, 535)],
)
def test_exchanges_reach_the_minimum_of_a_small_table(rw, needs, name, switched_off, seed):
    table, weights = minima.small_table("Real(1)", seed, most_rows=50)
    goal = minima.least_cost(*table.columns, weights, tolerance=1) + 1e-9
    needs(cost_of(rw, table, rw.Real(1), weights), goal, f"exchange.{name}", switched_off)


def test_capacity_scaling_tightens_the_bound(rw, needs):
    table = planted.integers(planted.random_graph(5000, 20_000), 0.05)
    weights = 10 ** np.random.default_rng(5).uniform(0, 2, len(table.a))

    def share_unproved():
        repair = rw.solve(*table.columns).repair(weights)
        return 1 - repair.at_least / repair.cost

    needs(share_unproved, 0.15, "certificate._MOST_PHASES", 1)


def test_the_referendum_in_twelve_orders(rw, data):
    table = planted.signed_network(data, planted.REFERENDUM)
    costs = [cost_of(rw, table.shuffled(seed), rw.Mod(2))() for seed in range(12)]
    assert costs == [planted.REFERENDUM_BEST_KNOWN] * 12


def test_a_noisy_grid_has_no_false_seam(rw):
    table = planted.noisy_grid(512, seed=7)
    repair = rw.solve(*table.columns, rw.Real(5)).repair()
    assert repair.cost <= 1.005 * table.faulty.sum()
    drift = repair.values - table.truth
    # An element at the border may have as many blunders as true rows.
    assert np.count_nonzero(np.abs(drift - np.median(drift)) > 10) < 30
