"""`repair(weights)`: the least cost, its proof, the weighted fit, and bad weights."""

import copy
import pickle
from decimal import Decimal
from fractions import Fraction
from itertools import product

import minima
import numpy as np
import planted
import pyarrow as pa
import pytest
from repair_checks import check_exact, check_measured
from sample_groups import GROUPS

EXACT_AND_MEASURED = pytest.mark.parametrize("tolerance", [0, 0.1])


@pytest.mark.slow
@pytest.mark.parametrize("kind", minima.KINDS)
def test_finds_the_minimum_that_integer_programming_does(rw, kind):
    group, modulus, tolerance = minima.KINDS[kind]
    for seed in range(8):
        table, weights = minima.small_table(kind, seed, most_rows=36)
        solution = rw.solve(*table.columns, group(rw))
        if tolerance:
            repair = check_measured(rw, solution, table.rows, tolerance, weights=weights)
        else:
            repair = solution.repair(weights)
        least = minima.least_cost(*table.columns, weights, modulus, tolerance)
        assert repair.cost == pytest.approx(least)


def test_weights_that_span_twelve_powers_against_brute_force(rw):
    n, rows = 7, 18
    everything = np.array([(0, *rest) for rest in product(range(3), repeat=n - 1)])
    for seed in range(20):
        rng = np.random.default_rng(seed)
        a, b, d = rng.integers(0, [[n], [n], [3]], (3, rows))
        weights = rng.choice([1, 2, 10**6, 10**12], rows)
        least = (((everything[:, a] + d - everything[:, b]) % 3 != 0) @ weights).min()
        assert rw.solve(n, a, b, d, rw.Mod(3)).repair(weights).cost == least


def test_trusted_rows_hide_no_fault_among_the_light_ones(rw):
    table = planted.integers(planted.grid(25), 0.03)
    is_trusted = ~table.faulty & (np.random.default_rng(1).random(len(table.a)) < 0.2)
    weights = np.where(is_trusted, 1e12, 1)
    repair = check_exact(rw, rw.solve(*table.columns), table.rows, GROUPS["int"][1], weights)
    assert repair.cost <= table.faulty.sum()


@EXACT_AND_MEASURED
@pytest.mark.parametrize(
    ("weights", "order", "wrong"),
    [
        ([1, 2, 3, 2], None, 0),
        ([2, 1, 1, 2], None, 2),
        ([2, 1, 1, 2], [3, 2, 1, 0], 1),
        ([1e12, 1e12, 1e12 - 1, 1e12], None, 2),
        ([1e300, 2e-300, 1e-300, 3e-300], None, 2),
    ],
)
def test_of_rivals_the_lightest_goes_and_then_the_latest(rw, tolerance, weights, order, wrong):
    repair = rw.solve(*planted.ring(4), [1] * 4, rw.Real(tolerance), order=order).repair(weights)
    assert (repair.wrong.tolist(), repair.at_least) == ([wrong], weights[wrong])


@EXACT_AND_MEASURED
def test_equal_weights_change_no_row(rw, tolerance):
    solution = rw.solve(
        *planted.integers(planted.random_graph(60, 200), 0.1).columns, rw.Real(tolerance)
    )
    plain, weighted = solution.repair(), solution.repair(np.full(200, 0.25))
    assert (weighted.wrong.tolist(), weighted.cost) == (plain.wrong.tolist(), plain.cost / 4)


def test_shares_are_rounded_down_so_that_they_never_exceed_a_weight(rw):
    rows = [(0, 1, 9)] + [(0, 1, 5)] * 30
    weights = [17.1, *np.random.default_rng(0).uniform(0.5, 1.5, 30)]
    solution = rw.solve(2, *zip(*rows, strict=True))
    repair = check_exact(rw, solution, rows, GROUPS["int"][1], weights)
    assert repr(repair) == "<Repair: 1 of 31 statements wrong, weighing 17.1, proved the lightest>"


def test_the_summary_of_a_repair_that_is_not_proved(rw):
    assert repr(rw.solve(2, [0] * 3, [1] * 3, [1, 2, 3]).repair([2.5, 2, 2])) == (
        "<Repair: 2 of 3 statements wrong, weighing 4, not proved the lightest: "
        "a weight of 2.5 must go>"
    )


@pytest.mark.parametrize(("span", "error"), [(2, 1e-9), (12, 1e-5)])
@pytest.mark.parametrize("graph", [planted.grid(10), planted.random_graph(80, 200)])
def test_the_fit_is_weighted(rw, graph, span, error):
    (n, a, b), rng = graph, np.random.default_rng(0)
    d, weights = rng.normal(0, 1, len(a)), 10 ** rng.uniform(0, span, len(a))
    roots = np.sqrt(weights)
    matrix = planted.incidence(n, a, b).toarray()
    expected = matrix @ np.linalg.lstsq(matrix * roots[:, None], d * roots, rcond=1e-13)[0]
    corrected = rw.solve(n, a, b, d, rw.Real(100)).repair(weights).corrected
    assert corrected == pytest.approx(expected, abs=error)


def test_each_set_is_fitted_on_its_own_scale(rw):
    solution = rw.solve(4, [0, 0, 2, 2], [1, 1, 3, 3], [0, 4, 0, 4], rw.Real(9))
    assert solution.repair([3e20, 1e20, 1e-20, 3e-20]).values == pytest.approx([0, 1, 0, 3])


@pytest.mark.parametrize(
    "weights",
    [
        [3, 1, 1],
        (Fraction(3), Decimal(1), 1.0),
        np.array([3, 1, 1], np.uint8),
        np.array([3, 9, 1, 9, 1], np.float32)[::2],
        pa.chunked_array([[3.0], [1.0, 1.0]]),
        pa.array(map(Decimal, "311")),
    ],
)
def test_any_column_of_numbers_will_do(rw, weights):
    repair = rw.solve(2, [0] * 3, [1] * 3, [9, 5, 5]).repair(weights)
    assert (repair.wrong.tolist(), repair.cost) == ([1, 2], 2)


@pytest.mark.parametrize(
    ("weights", "error", "message"),
    [
        ([1, 0, 1], ValueError, "row 1: .*positive"),
        (np.array([1, 1, -2]), ValueError, "row 2: .*positive"),
        (np.array([1, np.nan, 1]), TypeError, "row 1: .*missing"),
        ([1, 1, np.inf], ValueError, "row 2: "),
        ([1, 10**400, 1], ValueError, "row 1: "),
        ([1, None, 1], TypeError, "row 1: .*missing"),
        (pa.array([1.0, 1.0, None]), TypeError, "row 2: .*missing"),
        ([1, 1, "heavy"], TypeError, "row 2: "),
        ([1, 0, None], ValueError, "row 1: .*positive"),
        ([1, None, 0], TypeError, "row 1: .*missing"),
        ([-1, "heavy", None], ValueError, "row 0: .*positive"),
        (np.array([np.inf, np.nan, 0]), ValueError, "row 0: .*finite"),
        (pa.array([1.0, 0.0, None]), ValueError, "row 1: .*positive"),
        ([1, 1], ValueError, "3 statements, but 2 weights"),
        (np.ones((3, 2)), TypeError, "one weight a row"),
        (2.0, TypeError, "expected a column"),
        ([1e308] * 3, ValueError, "scale them down"),
    ],
)
def test_bad_weights_are_refused_even_for_a_consistent_table(rw, weights, error, message):
    with pytest.raises(error, match=message):
        rw.solve(2, [0] * 3, [1] * 3, [5] * 3).repair(weights)


def test_the_weights_are_copied_and_pickled(rw):
    solution, weights = rw.solve_keyed(list("ppp"), list("qqq"), [9, 5, 5]), np.array([3.0, 1, 1])
    repair = solution.repair(weights)
    weights[:] = 1
    for other in repair, pickle.loads(pickle.dumps(repair)), copy.copy(repair):
        assert (other.wrong.tolist(), other.shares.tolist()) == ([1, 2], [1, 1])
    assert solution.repair().wrong.tolist() == [0]
    with pytest.raises(ValueError, match="inconsistent pickled Repair"):
        rw.Repair.__new__(rw.Repair).__setstate__({**repair.__getstate__(), "weights": [1, -1, 1]})
