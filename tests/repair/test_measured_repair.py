from fractions import Fraction

import numpy as np
import planted
import pytest
from repair_checks import check_measured, least_tolerance


def checked(rw, n, a, b, d, group, order=None):
    rows = planted.Table(n, a, b, d).rows
    solution = rw.solve(n, a, b, d, group, order=order)
    return check_measured(rw, solution, rows, group.tolerance, isinstance(group, rw.Ratio))


def noisy(seed, n, rows):
    rng = np.random.default_rng(seed)
    (a, b), truth = rng.integers(0, n, (2, rows)), rng.uniform(-5, 5, n)
    return n, a, b, truth[b] - truth[a] + rng.uniform(-0.1, 0.1, rows)


def ratio_tolerance(least):
    """Above this, logarithms may be off by `least` either way; below the second, neither way."""
    return np.expm1(least), -np.expm1(-least)


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_wrong_exactly_if_a_linear_program_finds_values(rw, seed):
    n, a, b, d = noisy(seed, 4 + 4 * seed, 10 + 9 * seed)
    least, order = least_tolerance(n, a, b, d), np.random.default_rng(seed).permutation(len(a))
    pairs = np.stack([d / 2, d], axis=1)
    above, below = ratio_tolerance(least)
    for factor, ratio_limit in (1 + 1e-6, above), (1 - 1e-6, below):
        for claims, group in [
            (d, rw.Real(least * factor)),
            (pairs, rw.Vector(2, least * factor)),
            (np.exp(d), rw.Ratio(ratio_limit * factor)),
        ]:
            repair = checked(rw, n, a, b, claims, group, order)
            assert bool(len(repair.wrong)) == (factor < 1)


@pytest.mark.parametrize("length", [1, 2, 3, 50, 1000])
@pytest.mark.parametrize("tolerance", ["0.1", "0.003", "7", "1000000"])
def test_each_row_of_a_loop_may_be_off_by_exactly_the_tolerance(rw, length, tolerance):
    a = np.arange(length)
    d = [Fraction(tolerance)] * length
    assert not len(checked(rw, length, a, np.roll(a, 1), d, rw.Real(tolerance)).wrong)
    d[0] += min(d[0], 1) / 1000
    repair = checked(rw, length, a, np.roll(a, 1), d, rw.Real(tolerance))
    assert repair.wrong.tolist() == [length - 1]


def test_a_ratio_may_be_off_by_exactly_the_tolerance(rw):
    for claims, wrong in (["0.99", "1.01"], []), (["0.99", "1.0100001"], [1]):
        assert checked(rw, 2, [0, 0], [1, 1], claims, rw.Ratio("0.01")).wrong.tolist() == wrong


@pytest.mark.parametrize("blunder", [40, 10**9, 10**17, 2**64, 10**60])
def test_timestamps_keep_their_nanoseconds(rw, blunder):
    (n, a, b), rng = planted.random_graph(12, 70), np.random.default_rng(1)
    truth = np.array([1_700_000_000_000_000_000 * (x % 2) + 12345 * x for x in range(n)], object)
    d = truth[b] - truth[a] + rng.integers(-1, 2, len(a)).astype(object)
    d[[0, 3]] += blunder, -3 * blunder
    repair = rw.solve(n, a, b, d.tolist(), rw.Real(1)).repair()
    assert (repair.wrong.tolist(), repair.at_least) == ([0, 3], 2)


def test_a_ratio_of_the_wrong_sign(rw):
    table = planted.exchange_rates()
    signs = np.where(np.arange(table.n) % 3, 1, -1)
    d = np.array(table.d, float) * signs[table.a] * signs[table.b]
    d[[0, 1]] *= -1
    repair = checked(rw, table.n, table.a, table.b, d, rw.Ratio(0.001))
    assert repair.wrong.tolist() == [0, 1, *np.flatnonzero(table.faulty)]
    assert repair.at_least == 5


@pytest.mark.parametrize("tolerance", [1, 3])
def test_a_ratio_tolerance_that_allows_anything_small(rw, tolerance):
    repair = rw.solve(2, [0] * 3, [1] * 3, [1, 1000, 0.001], rw.Ratio(tolerance)).repair()
    assert not len(repair.wrong)
    assert repair.values[1] >= 1000 / (1 + tolerance)


@pytest.mark.parametrize("tolerance", [1e-12, 1e-25])
def test_a_fine_ratio_tolerance(rw, tolerance):
    d = [1 + factor * Fraction(str(tolerance)) for factor in (50, 0, 1, 2)]
    assert rw.solve(2, [0] * 4, [1] * 4, d, rw.Ratio(tolerance)).repair().wrong.tolist() == [0]


@pytest.mark.parametrize(
    "graph",
    [
        planted.grid(15),
        planted.random_graph(300, 400),
        planted.random_graph(5, 200),
        (500, np.arange(500), np.roll(np.arange(500), 1)),
    ],
)
def test_values_are_the_least_squares_fit(rw, graph):
    (n, a, b), rng = graph, np.random.default_rng(0)
    truth = rng.uniform(-3, 3, (n, 2))
    d = truth[b] - truth[a] + rng.normal(0, 0.01, (len(a), 2))
    expected = planted.least_squares(n, a, b, d)
    close = {"rel": 0, "abs": 1e-9}
    assert checked(rw, n, a, b, d, rw.Vector(2, 1)).values == pytest.approx(expected, **close)
    ratios = checked(rw, n, a, b, np.exp(d[:, 0]), rw.Ratio(0.5)).values
    assert np.log(ratios) == pytest.approx(expected[:, 0], **close)


def test_values_leave_the_fit_only_to_keep_a_row(rw):
    a, b, d = [0] * 5 + [2, 2], [1] * 5 + [3, 3], [0, 0, 0, 0, 1.9, 0.5, 1]
    values = checked(rw, 4, a, b, d, rw.Real(1)).values
    assert values == pytest.approx([0, 0.9, 0, 0.75], abs=1e-5)
    assert abs(1.9 - values[1]) <= 1


def test_levelling(rw):
    clean, spoiled = planted.levelling(400, 0), planted.levelling(400, 0.02)
    assert len(rw.solve(*clean.columns, rw.Real(0.005)).conflicts)
    assert not len(checked(rw, *clean.columns, rw.Real(0.005)).wrong)
    repair = checked(rw, *spoiled.columns, rw.Real(0.005))
    assert spoiled.precision_and_recall(repair.wrong) == (1, 1)


def test_tiles(rw):
    table = planted.tiles(18)
    repair = checked(rw, *table.columns, rw.Vector(2, 1.5))
    assert table.precision_and_recall(repair.wrong) == (1, 1)
    true_rows = (column[~table.faulty] for column in table[1:4])
    assert repair.values == pytest.approx(planted.least_squares(table.n, *true_rows), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_exchange_rates(rw, seed):
    table = planted.exchange_rates(seed)
    repair = checked(rw, *table.columns, rw.Ratio(0.001))
    assert repair.wrong.tolist() == np.flatnonzero(table.faulty).tolist()


def test_long_lines_outvote_a_blunder_though_they_drift(rw):
    # Three lines of 20 rows join 0 to 1. The first is 300 out, and the others close by 15.
    stops = np.c_[[0] * 3, np.arange(2, 59).reshape(3, 19), [1] * 3]
    d = np.repeat([0, 0.4, -0.35], 20)
    d[7] = 300
    repair = checked(rw, 59, stops[:, :-1].ravel(), stops[:, 1:].ravel(), d, rw.Real(1))
    assert (repair.wrong.tolist(), repair.rivals(19).tolist()) == ([19], list(range(19)))


def cells(data, name, separator, skip, columns):
    lines = (data / "tables" / name).read_text("utf-8-sig", "replace").splitlines()[skip:]
    rows = [line.split(separator) for line in lines if line.strip() and line[0] != "#"]
    return [[row[column].strip() for row in rows] for column in columns]


@pytest.mark.parametrize(
    ("name", "layout", "statements", "least"),
    [
        ("levelling.csv", (",", 1, (1, 2, 3)), 12, 0.000275),
        ("levelling-preamble.txt", (None, 3, (0, 1, 2)), 9, 0.008),
        ("two-blocks.csv", (",", 41, (0, 1, 2)), 58, 0.6),
    ],
)
def test_public_tables_turn_at_their_least_tolerance(rw, data, name, layout, statements, least):
    columns = cells(data, name, *layout)
    assert len(columns[0]) == statements
    for factor in 0.99, 1.01:
        repair = rw.solve_keyed(*columns, rw.Real(least * factor)).repair()
        assert bool(len(repair.wrong)) == bool(repair.at_least) == (factor < 1)


def rate_matrix(data, name, separator, labels):
    lines = (data / "tables" / name).read_text().splitlines()[labels:]
    rows = [line.split(separator)[labels:] for line in lines if line.strip()]
    return zip(*((a, b, d) for a, row in enumerate(rows) for b, d in enumerate(row)), strict=True)


def nonzero_rates(data):
    rows = zip(*cells(data, "rates-with-zeros.csv", ",", 2, (1, 2, 3)), strict=True)
    return zip(*(row for row in rows if float(row[2])), strict=True)


@pytest.mark.parametrize(
    ("read", "statements", "least"),
    [
        (lambda data: rate_matrix(data, "units-matrix.csv", ",", 1), 25, 0.000132),
        (lambda data: rate_matrix(data, "rates-matrix.txt", None, 0), 64, 0.00563),
        (nonzero_rates, 6048, 0.399),
    ],
)
def test_public_rates_turn_at_their_least_tolerance(rw, data, read, statements, least):
    columns = list(read(data))
    assert len(columns[0]) == statements
    above, below = ratio_tolerance(least)
    assert not len(rw.solve_keyed(*columns, rw.Ratio(1.01 * above)).repair().wrong)
    assert rw.solve_keyed(*columns, rw.Ratio(0.99 * below)).repair().at_least


def test_blunders_along_a_strip(rw):
    (n, a, b), rng = (
        planted.strip(30_000 if rw.BACKEND == "compiled" else 2000),
        np.random.default_rng(0),
    )
    faulty = rng.random(len(a)) < 0.01
    d = rng.normal(0, 0.001, len(a)) + faulty * rng.uniform(0.1, 3, len(a))
    wrong = rw.solve(n, a, b, d, rw.Real(0.005)).repair().wrong
    assert len(wrong) <= 1.01 * faulty.sum()
    assert faulty[wrong].mean() > 0.95


@pytest.mark.parametrize("blunders", [[], [100, 900]])
def test_errors_that_lean_one_way_along_a_strip(rw, blunders):
    # To admit these rows one at a time, each would drag all that lies beyond it.
    n, a, b = planted.strip(1000)
    d = np.where(b - a == 1, 0.96, -0.96) + 7 * (b - a)
    d[blunders] += 50
    assert checked(rw, n, a, b, d, rw.Real(1)).wrong.tolist() == blunders


@pytest.mark.parametrize(("blunder", "spread"), [(1000, 1), (1000, 999), (150, 999), (4, 999)])
def test_one_blunder_among_counts_that_are_good_to_one(rw, blunder, spread):
    rng = np.random.default_rng(0)
    (a, b), d = rng.integers(0, 100, (2, 10_000)), rng.integers(-1, 2, 10_000)
    d[0], truth = blunder, rng.integers(0, spread, 100)
    assert rw.solve(100, a, b, d + truth[b] - truth[a], rw.Real(1)).repair().wrong.tolist() == [0]


def test_one_row_goes_where_it_makes_room_for_two(rw):
    repair = rw.solve_keyed(list("pppqs"), list("qstst"), [3, 9, -9, -1, -8], rw.Real(1.1)).repair()
    assert repair.wrong.tolist() == [1]


@pytest.mark.parametrize("seed", range(2))
def test_free_energies_in_any_order(rw, data, seed):
    table = planted.free_energies(data).shuffled(seed)
    assert checked(rw, *table.columns, rw.Real(0.101)).cost == 11


def test_the_chain_shown_for_a_wrong_row_contradicts_it(rw):
    repair = rw.solve_keyed(list("AACA"), list("CCBC"), [1, 2, -2, -1], rw.Real(1)).repair()
    assert (repair.wrong.tolist(), repair.explain(3)) == ([3], [(1, "A", "C", 2)])


def test_a_subclass_that_overrides_nothing_has_the_tolerance_of_its_group(rw):
    class Mine(rw.Real):
        pass

    repair = rw.solve(3, [0, 1, 0], [1, 2, 2], [1.004, 1.004, 2.0], Mine(0.005)).repair()
    assert repair.wrong.tolist() == []


def test_exact_values_show_what_floats_cannot(rw):
    start = 1_700_000_000_000_000_000
    clocks = rw.solve(2, [0, 0], [1, 1], [start + 1, start + 4], rw.Real(2)).repair()
    assert abs(clocks.exact_values[1] - start - Fraction(5, 2)) < 1e-12
    rates = [1 + Fraction(steps, 10**25) for steps in (10, 11)]
    fitted = rw.solve(2, [0, 0], [1, 1], rates, rw.Ratio(1e-25)).repair().exact_values[1]
    assert abs((fitted - 1) * 10**25 - Fraction(21, 2)) < 1e-9


@pytest.mark.parametrize("first", [0.9, -1.9])
def test_repeated_readings_are_judged_from_their_middle(rw, first):
    d = np.r_[first, np.random.default_rng(0).normal(0, 0.5, 20_000)]
    wrong = rw.solve(2, [0] * len(d), [1] * len(d), d, rw.Real(1)).repair().wrong
    assert len(wrong) <= 1.05 * np.count_nonzero(np.abs(d) > 1)


def test_the_latest_rival_goes_even_if_settling_one_tie_makes_another(rw):
    a, b = [1, 2, 1, 5, 3, 4, 0, 4, 3, 0], [5, 3, 0, 2, 0, 4, 1, 3, 5, 3]
    d = [5.8, 0.7, 6.2, 4.6, 3.7, 2.8, -4.0, -1.8, 0.7, -11.1]
    repair = checked(rw, 6, a, b, d, rw.Real(1))
    assert (repair.wrong.tolist(), repair.rivals(3).tolist()) == ([3, 5, 6, 9], [1])
