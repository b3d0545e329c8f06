"""Awkward shapes, numbers at the ends of their range, and interruptions."""

import numpy as np
import planted
import pytest
from limits import needs_timers
from repair_checks import check_exact, check_measured
from sample_groups import GROUPS


@pytest.mark.parametrize("shape", planted.SHAPES)
@pytest.mark.slow
def test_shapes(rw, shape):
    graph, share = planted.SHAPES[shape]
    rows = 120 if share == 1 else 600
    table = planted.integers(graph(rows), max(share, 0.03))
    noisy = table._replace(d=table.d + np.random.default_rng(0).uniform(-0.2, 0.2, rows))
    exact = check_exact(rw, rw.solve(*table.columns), table.rows, GROUPS["int"][1])
    measured = check_measured(rw, rw.solve(*noisy.columns, rw.Real(0.2)), noisy.rows, 0.2)
    assert max(len(exact.wrong), len(measured.wrong)) <= table.faulty.sum()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_agreement_spreads_among_many_faults(rw, seed):
    n = 40_000 if rw.BACKEND == "compiled" else 400
    table = planted.integers(planted.random_graph(n, 4 * n, seed), 0.25, seed=seed)
    assert min(table.precision_and_recall(rw.solve(*table.columns).repair().wrong)) > 0.97


@pytest.mark.parametrize(
    ("group", "wild", "true"),
    [
        (lambda rw: rw.Real(1), 1.7e308, -1.7e308),
        (lambda rw: rw.Real(1e-300), 1e300, 0.0),
        (lambda rw: rw.Real(1e100), 1e300, 3.0),
        (lambda rw: rw.Ratio(0.01), 1e300, 1e-300),
        (lambda rw: rw.Ratio(0.01), -1e-300, 1e300),
    ],
)
def test_a_blunder_whose_size_no_float_holds(rw, group, wild, true):
    repair = rw.solve(2, [0] * 3, [1] * 3, [wild, true, true], group(rw)).repair()
    assert (repair.wrong.tolist(), repair.at_least) == ([0], 1)
    assert repair.corrections.tolist() == [repair.values[1]] == [true]


@pytest.mark.parametrize("graph", [planted.random_graph(6000, 24_000), planted.grid(105)])
def test_large_fits_satisfy_the_normal_equations(rw, graph):
    d = np.random.default_rng(0).normal(0, 0.01, len(graph[1]))
    values, matrix = rw.solve(*graph, d, rw.Real(100)).repair().values, planted.incidence(*graph)
    assert np.abs(matrix.T @ (matrix @ values - d)).max() < 1e-9


@needs_timers
@pytest.mark.parametrize("group", ["Int()", "Real(0.4)"])
@pytest.mark.slow
def test_an_interrupted_repair_can_be_asked_for_again(rw, python, group):
    program = f"""
import signal, numpy as np
from rootward import *
n = {20_000 if rw.BACKEND == "compiled" else 300}
a, b, d = np.random.default_rng(0).integers(0, [[n], [n], [30]], (3, 3 * n))
def results(solution):
    repair = solution.repair()
    return repair.wrong.tolist(), repair.values.tolist(), repair.witnesses, solution.suspects()
expected, solution = results(solve(n, a, b, d // 29, {group})), solve(n, a, b, d // 29, {group})
signal.signal(signal.SIGALRM, signal.default_int_handler)
for stops in range(99):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001 * 2**stops)
        found = results(solution)
        signal.setitimer(signal.ITIMER_REAL, 0)
        break
    except KeyboardInterrupt:
        pass
print(stops > 0, found == expected)
"""
    assert python(program) == "True True"


@pytest.mark.parametrize("nearby", [3, 64])
@pytest.mark.parametrize("seed", range(8))
def test_chains_by_way_of_hubs_are_the_shortest(rw, monkeypatch, seed, nearby):
    monkeypatch.setattr(rw._repair.shortest_chains, "_HUB_DEGREE", 4)
    monkeypatch.setattr(rw._repair.shortest_chains, "_NEARBY", nearby)
    draws = np.random.default_rng(seed)
    a = np.where(draws.random(50) < 0.6, draws.integers(0, 3, 50), draws.integers(0, 25, 50))
    columns = a, draws.integers(3, 25, 50), (draws.random(50) < 0.15) * draws.integers(1, 99, 50)
    check_exact(
        rw,
        rw.solve(25, *columns),
        list(map(tuple, np.transpose(columns).tolist())),
        GROUPS["int"][1],
    )


def test_two_hubs_are_searched_between_only_once(rw, monkeypatch):
    draws, searches = np.random.default_rng(0), []
    a, b = np.array(np.divmod(draws.permutation(2000), 1000))
    repair = rw.solve(
        1002, a, b + 2, (draws.random(2000) < 0.03) * draws.integers(1, 999, 2000)
    ).repair()
    chains = rw._repair.shortest_chains.ShortestChains
    search = chains._search
    monkeypatch.setattr(chains, "_search", lambda *x, **y: searches.append(x) or search(*x, **y))
    assert [len(repair.explain(row)) for row in repair.wrong] == [3] * len(repair.wrong)
    assert len(searches) <= 4 < len(repair.wrong)
