"""Values, errors and scores, against dense linear algebra, exact arithmetic and the textbooks."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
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
    freedom = (found.kept.sum() - (n - len(known))) * d[0].size
    scale = np.sqrt(np.square(sizes / sigma)[found.kept].sum() / freedom) if freedom else 1

    assert (found.keys, found.exact, found.labels.max() + 1) == (list(range(n)), True, len(sets))
    assert found.scale == pytest.approx(scale)
    assert found.values == pytest.approx(values, abs=1e-8)
    assert found.errors.reshape(n, -1)[:, -1] == pytest.approx(scale * np.sqrt(variances))
    assert found.residuals == pytest.approx(residuals, abs=1e-8)
    assert found.corrected == pytest.approx(d - residuals, abs=1e-8)

    all_rows = dense_fit(n, a, b, d, sigma, np.ones(len(a), bool), known)[3]
    unchecked = np.flatnonzero(all_rows < 1e-9 * sigma**2)
    assert (
        found.unchecked.tolist()
        == unchecked.tolist()
        == np.flatnonzero(np.isnan(found.scores)).tolist()
    )
    tested = of_residuals > 1e-9 * sigma**2
    scores = sizes[tested] / np.sqrt(of_residuals[tested])
    assert any(found.scores[tested] == pytest.approx(scores / by, abs=1e-6) for by in (1, scale))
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
    results = zip(found.values.round(4), (1000 * found.errors).round(2), strict=True)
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
    pulls = np.array([Fraction(0)] * n)
    for x, y, rise, variance in rows:
        matrix[[x, y, x, y], [x, y, y, x]] += np.array([1, 1, -1, -1]) / variance
        pulls[[x, y]] += np.array([-1, 1]) * rise / variance
    matrix[0], matrix[:, 0] = Fraction(0), Fraction(0)
    for i in range(1, n):
        matrix[i] /= matrix[i, i]
        for j in set(range(n)) - {i}:
            matrix[j] -= matrix[j, i] * matrix[i]
    inverse = matrix[:, n:]
    values = inverse @ pulls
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
    assert found.errors / found.scale == pytest.approx(np.sqrt(variances), rel=0.003)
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
    monkeypatch.setattr(rw._adjustment.ordering, "_LEAST_BUDGET", 0)
    monkeypatch.setattr(rw._adjustment.ordering, "_WORK_A_ROW", 1)
    found = rw.adjust(*survey[:4])
    assert (exact.exact, found.exact, found.wrong.tolist()) == (True, False, exact.wrong.tolist())
    assert found.values == pytest.approx(exact.values, abs=1e-6)
    assert np.median(np.abs(found.errors[1:] / exact.errors[1:] - 1)) < 0.15
    assert np.nanmedian(np.abs(found.scores / exact.scores - 1)) < 0.05


def test_which_graphs_are_factored(rw, monkeypatch):
    """An expander must be known before it is ordered, and a hub kept from the ordering."""
    ordering, draws, n = rw._adjustment.ordering, np.random.default_rng(0), 12_000
    degrees, minimum_degree, others = [], ordering._minimum_degree, np.arange(1, n)

    def watched(graph):
        degrees.append(np.diff(graph.indptr).max())
        return minimum_degree(graph)

    def is_factored(a, b):
        given = rw._adjustment.measurements.read_measurements(a, b, 0 * a, *[None] * 4)
        return ordering.elimination_order(rw._adjustment.network.Network(given)) is not None

    monkeypatch.setattr(ordering, "_minimum_degree", watched)
    assert not is_factored(*draws.integers(0, n, (2, 4 * n))) and degrees == []
    assert is_factored(others, (others - 1) // 5)  # a tree, whose levels are wide
    assert is_factored(np.r_[others, others], np.r_[others - 1, np.full(n - 1, n)])  # a wheel
    assert max(degrees) < 10
    assert not is_factored(*grid(14, 14, 14, 7))


def test_weights_too_uneven_for_a_factor_in_floats(rw):
    survey = measured(grid(2, 300), 0, share=0, sigmas=(1e-7, 1))
    found = rw.adjust(*survey[:4], fixed={0: survey.truth[0]}, significance=0)
    assert not found.exact and found.scale == pytest.approx(1, rel=0.15)
    assert (np.abs(found.values - survey.truth[found.keys]) <= 5 * found.errors).all()
