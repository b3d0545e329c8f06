"""Values, errors and scores, against dense linear algebra, exact arithmetic and the textbooks."""

from decimal import Decimal
from fractions import Fraction
from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import chi2
from surveys import dense_fit, grid, measured


def random_network(seed):
    """With repeated rows, self-loops, bridges, several sets, and perhaps fixed keys."""
    draws = np.random.default_rng(seed)
    points, rows = draws.integers(2, 25), draws.integers(1, 70)
    a, b = pd.factorize(draws.integers(0, points, 2 * rows))[0].reshape(-1, 2).T
    n, shape = max(a.max(), b.max()) + 1, () if seed % 3 else (2,)
    truth, sigma = draws.normal(0, 50, (n, *shape)), 10.0 ** draws.uniform(-1, 1, rows)
    noise = draws.normal(size=(rows, *shape)) + 30 * (draws.random((rows, *shape)) < 0.04)
    fixed = {x: truth[x] for x in range(n) if seed % 2 and draws.random() < 0.2}
    return n, a, b, truth[b] - truth[a] + (sigma * noise.T).T, sigma, fixed


@pytest.mark.parametrize("seed", range(36))
def test_against_dense_linear_algebra(rw, seed):
    n, a, b, d, sigma, fixed = random_network(seed)
    found = rw.adjust(a, b, d, sigma, fixed=fixed)
    sets = list(nx.connected_components(nx.MultiGraph(zip(a, b, strict=True))))
    known = fixed | {min(keys): 0 for keys in sets if keys.isdisjoint(fixed)}
    values, variances, residuals, of_residuals = dense_fit(n, a, b, d, sigma, found.kept, known)
    sizes = np.sqrt(np.square(residuals).reshape(len(a), -1).sum(axis=1))
    squares, row_sets = np.square(sizes / sigma) * found.kept, found.labels[a]
    unknowns = np.bincount(np.delete(found.labels, list(known)), minlength=len(sets))
    dof = (np.bincount(row_sets, found.kept) - unknowns) * d[0].size
    scales = np.where(dof, np.sqrt(np.bincount(row_sets, squares) / np.maximum(dof, 1)), 1)
    widened = np.maximum(scales, 1)

    assert (found.keys, found.exact, found.labels.max() + 1) == (list(range(n)), True, len(sets))
    assert found.dof == dof.sum()
    assert found.scale == pytest.approx(np.sqrt(squares.sum() / dof.sum()) if dof.any() else 1)
    assert pa.table(found.by_set).to_pydict() == {
        "set": list(range(len(sets))),
        "dof": dof.tolist(),
        "scale": pytest.approx(scales),
        "passed": [
            not k or s * s * k < chi2.ppf(0.999, k) for s, k in zip(scales, dof, strict=True)
        ],
    }
    assert found.values == pytest.approx(values, abs=1e-8)
    errors = widened[found.labels] * np.sqrt(variances)
    assert found.errors.reshape(n, -1)[:, -1] == pytest.approx(errors)
    assert found.residuals == pytest.approx(residuals, abs=1e-8)
    assert found.corrected == pytest.approx(d - residuals, abs=1e-8)
    redundancy = np.where(found.kept, of_residuals / sigma**2, np.nan)
    assert found.redundancy == pytest.approx(redundancy, abs=1e-9, nan_ok=True)
    for row in range(min(len(a), 5)):
        value, error = found.difference(a[row], b[row])
        assert value == pytest.approx(values[b[row]] - values[a[row]], abs=1e-8)
        variance = abs(of_residuals[row] - sigma[row] ** 2)
        assert np.square(error) == pytest.approx(widened[row_sets[row]] ** 2 * variance, abs=1e-9)

    all_rows = dense_fit(n, a, b, d, sigma, np.ones(len(a), bool), known)[3]
    unchecked = np.flatnonzero(all_rows < 1e-9 * sigma**2)
    assert (
        found.unchecked.tolist()
        == unchecked.tolist()
        == np.flatnonzero(np.isnan(found.scores)).tolist()
    )
    tested = of_residuals > 1e-9 * sigma**2
    scores = sizes[tested] / np.sqrt(of_residuals[tested])
    as_stated = np.isclose(found.scores[tested], scores, atol=1e-6)
    assert (as_stated | np.isclose(found.scores[tested], scores / widened[row_sets][tested])).all()
    rivals = {rival for row in found.wrong for rival in found.rivals(row).tolist()}
    assert rivals == set(np.flatnonzero(~tested)) - set(unchecked)
    assert all(sigma[row] >= sigma[found.rivals(row)].max(initial=0) for row in found.wrong)


def levelled(path):
    """The rows of a network's last section. A missing sigma repeats the one above."""
    rows, sigma = [], None
    for line in path.read_text("latin-1").rpartition("[Levelled")[2].splitlines()[1:]:
        if words := line.partition("%")[0].split():
            start, end, rise, length, *given = words
            sigma = float(given[0]) if given else sigma
            rows.append((start, end, float(rise), sigma * (float(length) / 1000) ** 0.5))
    return zip(*rows, strict=True)


GHILANI = {"A": (437.596, 0), "B": (448.1087, 2.30), "C": (453.4685, 2.64), "D": (444.9436, 1.76)}
NIEMEIER = {"6": (67.228, 0), "1": (68.9235, 3.12), "2": (60.7153, 2.60), "3": (63.1938, 1.97)}
NIEMEIER |= {"4": (56.2838, 2.63), "5": (44.3226, 2.30)}


@pytest.mark.parametrize(("name", "published"), [("ghilani", GHILANI), ("niemeier", NIEMEIER)])
def test_the_textbook_networks(rw, data, name, published):
    datum, (height, _) = next(iter(published.items()))
    found = rw.adjust(*levelled(data / "tables" / f"{name}.dat"), fixed={datum: height})
    millimetres = 1000 * found.errors * min(found.scale, 1)
    results = zip(found.values.round(4), millimetres.round(2), strict=True)
    assert (dict(zip(found.keys, results, strict=True)), found.wrong.size) == (published, 0)


def test_the_published_cycle_closure_of_free_energies(rw, data):
    table = pd.read_csv(data / "tables" / "free-energies.csv")
    found = rw.adjust("Ligand1", "Ligand2", "FEP", data=table, significance=0)
    assert found.corrected == pytest.approx(table["CCC"], abs=0.005)


def exact_statistics(n, a, b, d, sigma):
    """Variances of the values and squared scores, in fractions, with element 0 fixed."""
    rows = [
        (x, y, Fraction(z), Fraction(s) ** 2) for x, y, z, s in zip(a, b, d, sigma, strict=True)
    ]
    matrix = np.array([[Fraction(i + n == j) for j in range(2 * n)] for i in range(n)])
    currents = np.array([Fraction(0)] * n)
    for x, y, rise, variance in rows:
        matrix[[x, y, x, y], [x, y, y, x]] += np.array([1, 1, -1, -1]) / variance
        currents[[x, y]] += np.array([-1, 1]) * rise / variance
    matrix[0], matrix[:, 0] = Fraction(0), Fraction(0)
    for i in range(1, n):
        matrix[i] /= matrix[i, i]
        for j in set(range(n)) - {i}:
            matrix[j] -= matrix[j, i] * matrix[i]
    inverse = matrix[:, n:]
    values = inverse @ currents
    scores = [
        (rise - values[y] + values[x]) ** 2
        / (variance - inverse[x, x] - inverse[y, y] + 2 * inverse[x, y])
        for x, y, rise, variance in rows
    ]
    return np.array(inverse.diagonal(), float), np.array(scores, float)


@pytest.mark.parametrize("seed", range(3))
def test_sigma_that_spans_a_million(rw, seed):
    """A precise row among coarse ones keeps only a 10**-12th of its distance as a residual."""
    survey = measured(grid(4, 4), seed, share=0, sigmas=(1e-6, 1e-3, 1, 1), spread=1)
    numbers = pd.factorize(np.column_stack(survey[:2]).ravel())[0].reshape(-1, 2).T
    found = rw.adjust(*numbers, survey.d, survey.sigma * 2, significance=0)
    variances, squared_scores = exact_statistics(16, *numbers.tolist(), survey.d, survey.sigma * 2)
    assert found.errors == pytest.approx(np.sqrt(variances), rel=1e-9)
    assert found.scores == pytest.approx(np.sqrt(squared_scores), rel=0.003)


def test_values_near_a_billion_with_noise_near_a_thousandth(rw):
    small, large = (measured(grid(12, 12), 0, sigmas=[1e-3], spread=size) for size in (1, 1e9))
    for sigma in 1e-3, None:
        near, far = (rw.adjust(*x[:3], sigma, fixed={0: x.truth[0]}) for x in (small, large))
        assert far.wrong.tolist() == near.wrong.tolist() != []
        misses = near.values - small.truth[near.keys]
        assert far.values - large.truth[far.keys] == pytest.approx(misses, abs=2e-6)
        assert far.scale == pytest.approx(near.scale, rel=1e-3)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_the_unit_does_not_matter(rw, unit):
    survey = measured(grid(8, 8), 1)
    for sigma in 1, None:
        usual = rw.adjust(*survey[:3], sigma)
        scaled = rw.adjust(*survey[:2], survey.d * unit, sigma and unit)
        assert scaled.wrong.tolist() == usual.wrong.tolist() != []
        assert scaled.errors / unit == pytest.approx(usual.errors)


def test_estimates_where_there_is_no_factor(rw, monkeypatch):
    ends = np.random.default_rng(0).integers(0, 150, (2, 600))
    survey = measured(ends, 0, sizes=(10, 20), sigmas=(1, 3))
    exact = rw.adjust(*survey[:4])
    for limit in "SMALL", "_LEAST_BUDGET", "_WORK_A_ROW":
        monkeypatch.setattr(rw._adjustment.normal_equations, limit, 1)
    found = rw.adjust(*survey[:4])
    assert (exact.exact, found.exact, found.wrong.tolist()) == (True, False, exact.wrong.tolist())
    assert found.values == pytest.approx(exact.values, abs=1e-6)
    assert np.median(np.abs(found.errors[1:] / exact.errors[1:] - 1)) < 0.15
    assert np.nanmedian(np.abs(found.scores / exact.scores - 1)) < 0.05
    assert np.nanmedian(np.abs(found.redundancy - exact.redundancy)) < 0.05
    for key in found.keys[0], found.keys[9]:
        assert found.difference(key, 7) == pytest.approx(exact.difference(key, 7))


@pytest.mark.parametrize("sigmas", [(1,), (0.02, 1, 1, 1, 1)])
def test_an_expander_is_fitted_without_a_factor_of_all_its_rows(rw, monkeypatch, sigmas):
    survey = measured(np.random.default_rng(0).integers(0, 100, (2, 900)), 0, 0, sigmas=sigmas)
    exact, iteration = rw.adjust(*survey[:4], significance=0), rw._graphs.least_squares
    factor, links = iteration.Factor, []
    monkeypatch.setattr(iteration, "Factor", lambda *x: links.append(len(x[1])) or factor(*x))
    monkeypatch.setattr(iteration, "_CHEAP_TO_FACTOR", 0)
    monkeypatch.setattr(rw._adjustment.normal_equations, "_elimination_order", lambda _: None)
    assert rw.adjust(*survey[:4], significance=0).values == pytest.approx(exact.values, abs=1e-8)
    assert max(links, default=0) < 400


def test_which_graphs_are_factored(rw, monkeypatch):
    """An expander must be known before it is ordered, and a hub kept from the ordering."""
    ordering, draws, n = rw._adjustment.normal_equations, np.random.default_rng(0), 12_000
    degrees, minimum_degree, others = [], ordering._minimum_degree, np.arange(1, n)

    def watched(graph):
        degrees.append(np.diff(graph.indptr).max())
        return minimum_degree(graph)

    def is_factored(a, b):
        given = rw._adjustment.measurements.read_measurements(a, b, 0 * a, *[None] * 4)
        [network] = rw._adjustment.network.networks_of(given)
        return ordering.normal_equations(network).is_exact

    monkeypatch.setattr(ordering, "_minimum_degree", watched)
    assert not is_factored(*draws.integers(0, n, (2, 4 * n))) and degrees == []
    assert is_factored(others, (others - 1) // 5)  # a tree, whose levels are wide
    assert is_factored(np.r_[others, others], np.r_[others - 1, np.full(n - 1, n)])  # a wheel
    assert max(degrees) < 10
    assert not is_factored(*grid(14, 14, 14, 7))


def test_a_network_with_no_memory_for_an_ordering_is_iterated(rw, monkeypatch):
    def refusing(*_, **__):
        raise MemoryError

    survey = measured(grid(9, 9), 0, share=0)
    exact = rw.adjust(*survey[:3], 2)
    monkeypatch.setattr(rw._adjustment.normal_equations.linalg, "spilu", refusing)
    found = rw.adjust(*survey[:3], 2)
    assert not found.exact and found.values == pytest.approx(exact.values)


def test_weights_that_span_all_that_floats_show(rw):
    survey = measured(grid(2, 300), 0, share=0, sigmas=(1e-7, 1))
    found = rw.adjust(*survey[:4], fixed={0: survey.truth[0]}, significance=0)
    assert found.exact and found.scale == pytest.approx(1, rel=0.15)
    assert (np.abs(found.values - survey.truth[found.keys]) <= 5 * found.errors).all()


def test_rows_that_agree_by_chance_do_not_shrink_the_errors(rw):
    assert rw.adjust([0, 0], [1, 1], [1.5, 1.5], 0.1).errors[1] == pytest.approx(0.1 / 2**0.5)
    for reading in 1.5, Decimal("1.5"), np.float32(1.5):
        rounding = 0.1 / 12**0.5
        assert rw.adjust([0, 0], [1, 1], [reading] * 2).errors[1] == pytest.approx(
            rounding / 2**0.5
        )


def test_with_no_sigma_and_no_loop_the_errors_are_unknown(rw):
    found = rw.adjust(list("AB"), list("BC"), [0.0012, 0.0005])
    assert found.errors == pytest.approx([0, np.nan, np.nan], nan_ok=True)
    assert found.difference("B", "C") == pytest.approx((0.0005, np.nan), nan_ok=True)


@pytest.mark.parametrize("sigma", [1, None])
@pytest.mark.parametrize("holder", [list, np.array, pa.array, lambda x: list(map(Fraction, x))])
def test_large_integers_lose_nothing(rw, holder, sigma):
    d = holder([17 * 10**17 + x for x in (1, 3, 2, 100, 2)])
    found = rw.adjust([0] * 5, [1] * 5, d, sigma)
    assert found.wrong.tolist() == [3]
    assert found.residuals == pytest.approx([-1, 1, 0, 98, 0])
    assert found.errors[1] == pytest.approx(0.5 if sigma else (2 / 3) ** 0.5 / 2)


@pytest.mark.parametrize("holder", [list, pa.array])
def test_long_decimals_lose_nothing(rw, holder):
    d = holder([Decimal(f"1700000000.0000{x:02}") for x in (1, 2, 1, 20)])
    found = rw.adjust([0] * 4, [1] * 4, d, 1e-6)
    assert found.wrong.tolist() == [3]
    beyond = import_module("rootward._adjustment.findings").exact_values(found)[1] - 1700000000
    assert float(beyond) == pytest.approx(4e-6 / 3, rel=1e-9)


def test_large_fixed_values_lose_nothing(rw):
    fixed = {"p": 10**20, "r": Decimal(f"{10**20 + 3}.2")}
    found = rw.adjust(["p", "q"], ["q", "r"], [1.0, 2.0], 0.1, fixed=fixed)
    assert found.residuals == pytest.approx([-0.1, -0.1])
    assert found.corrected == pytest.approx([1.1, 2.1])
    assert found.difference("p", "q") == pytest.approx((1.1, 0.1))


def test_whole_turns_of_any_number_lose_nothing(rw):
    found = rw.adjust([0] * 3, [1] * 3, [360 * 10**25 + 9, 11, -360 * 10**40 + 10], 1, period=360)
    assert (found.values.tolist(), found.wrong.size) == (pytest.approx([0, 10]), 0)
