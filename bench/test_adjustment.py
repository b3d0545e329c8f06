"""How right `adjust` is, against planted truth."""

from collections import defaultdict
from functools import cache
from itertools import cycle, product

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from adjustment_races import BAARDA, REWEIGHTED, baarda, design_of, reweighted, solved
from backends import using
from surveys import (
    blamed,
    coverage,
    dense_baarda,
    fixed_values,
    grid,
    levelling_network,
    measured,
    random_survey,
    side_by_side,
    triangulated,
    with_blunders,
)

SECTION = "Accuracy of `adjust`"


@pytest.fixture
def rw():
    with using("compiled") as package:
        yield package


def by_point(found, column):
    return column[np.argsort(found.keys)]


def shares(outcomes):
    blunders, good_rows = np.mean(outcomes, axis=0)
    return f"{blunders:.1%} found, {good_rows:.2%} of good rows dropped"


# Keys, loops, and how many such networks. With `sigma` each set is judged alone, so the networks of
# one case are given as one table.
NETWORKS = [(5, 1, 1500), (8, 2, 1500), (8, 5, 800), (15, 10, 400), (30, 10, 400)]
NETWORKS += [(30, 30, 100), (60, 20, 150), (100, 100, 10), (100, 400, 3)]


def random_surveys(keys, loops, count, blunders=0):
    return [random_survey(keys, loops, blunders, seed) for seed in range(count)]


def random_graph(keys, loops):
    return lambda draws: random_survey(keys, loops, 0, draws.integers(2**32))[:2]


# The networks of the aims, and how many of each. The priors were set on other seeds, and on none of
# the last four shapes.
SHAPES = {
    "10 keys, 10 loops": (random_graph(10, 10), 400),
    "30, 10": (random_graph(30, 10), 400),
    "100, 10": (random_graph(100, 10), 200),
    "60, 20": (random_graph(60, 20), 200),
    "20, 12": (random_graph(20, 12), 400),
    "50, 40": (random_graph(50, 40), 200),
    "a grid of 4 × 5": (lambda _: grid(4, 5), 400),
    "12 points, triangulated": (lambda draws: triangulated(draws.random((12, 2))), 400),
}


@cache
def networks(shape):
    ends, count = SHAPES[shape]
    draws = np.random.default_rng(1)
    return [ends(draws) for _ in range(count)]


def surveys_of(shape, blunders=lambda rows, place: 0, **options):
    """`blunders` gives their number, from a network's count of rows and its place in the list."""
    draws = np.random.default_rng(2)
    return [
        with_blunders(ends, blunders(len(ends[0]), place), draws, **options)
        for place, ends in enumerate(networks(shape))
    ]


def a_tenth(rows, place):
    return rows // 10


def up_to_a_tenth(rows, place):
    return 1 + place % (rows // 10)


def verdicts(found, table):
    """Per set, whether it has passed, and how many rows it has lost."""
    passed, labels = pa.table(found.by_set)["passed"].to_numpy(), by_point(found, found.labels)
    return passed, np.bincount(labels[table.a[found.wrong]], minlength=len(passed))


def record_aim(results, work, figure, at_least=0.0, at_most=np.inf):
    """Record `figure(shape)` for each shape. Those outside the aim are reported as shortfalls."""
    figures = {shape: figure(shape) for shape in SHAPES}
    aim = f"at least {at_least:.0%}" if at_least else f"at most {at_most:.0%}"
    text = "; ".join(f"{shape}: {share:.1%}" for shape, share in figures.items())
    results.record(SECTION, f"{work}. The aim is {aim}.", text)
    results.missed += [
        f"not {aim}: {work}; {shape}: {share:.1%}"
        for shape, share in figures.items()
        if not at_least <= share <= at_most
    ]


def test_sigma_too_small(rw, results):
    held, passed_with_losses, dropped = defaultdict(list), defaultdict(list), defaultdict(list)
    for shape, factor in product(SHAPES, [3, 5, 7, 10, 15, 20, 30, 100, 1000]):
        table = side_by_side(surveys_of(shape, noise=factor))
        found = rw.adjust(*table[:4])
        passed, lost = verdicts(found, table)
        held[shape].append(coverage(found, table.truth))
        passed_with_losses[shape].append(np.mean(passed & (lost > 0)))
        dropped[shape].append(1 - found.kept.mean())
    work = "No blunders, and `sigma` too small by the worst factor from 3 to 1,000"
    record_aim(results, f"{work}: 95% intervals hold", lambda x: min(held[x]), 0.85)
    label = "The same: networks that pass with rows dropped"
    record_aim(results, label, lambda x: max(passed_with_losses[x]), at_most=0.15)
    figures = "; ".join(f"{shape}: {max(shares):.1%}" for shape, shares in dropped.items())
    results.record(SECTION, "The same: rows dropped", figures)


@pytest.mark.parametrize(("work", "blunders"), [("up to 10%", up_to_a_tenth), ("10%", a_tenth)])
def test_against_baardas_test(rw, results, work, blunders):
    def share_of_baardas(shape):
        table = side_by_side(surveys := surveys_of(shape, blunders))
        theirs = sum(x.is_blunder[dense_baarda(*x[:4])[2]].sum() for x in surveys)
        return table.is_blunder[rw.adjust(*table[:4]).wrong].sum() / theirs

    label = f"`sigma` right, {work} blunders of 8–30 sigma: found, beside Baarda's test"
    record_aim(results, label, share_of_baardas, 0.95)


def test_gross_blunders_pass(rw, results):
    def passing(shape):
        table = side_by_side(surveys_of(shape, lambda _, place: 1 + place % 3, sizes=(500, 5000)))
        return verdicts(rw.adjust(*table[:4]), table)[0].mean()

    work = "`sigma` right, one to three blunders of 500–5,000 sigma: networks that pass"
    record_aim(results, work, passing, 0.9)


def test_a_wrong_fixed_value(rw, results):
    """Where one row's blunder would give the very same misclosures, nothing can tell the two."""
    named, named_if_distinct = {}, {}
    for shape in SHAPES:
        table = side_by_side(surveys := surveys_of(shape))
        fixed, wrong_keys = fixed_values(surveys, 20)
        found = rw.adjust(*table[:4], fixed=fixed)
        is_named = np.isin(wrong_keys, list(found.doubtful_fixed))
        is_named &= verdicts(found, table)[1] == 0
        graph = nx.MultiGraph(zip(table.a.tolist(), table.b.tolist(), strict=True))
        firsts = np.cumsum([0] + [len(x.truth) for x in surveys])
        for key in fixed.keys() - set(wrong_keys.tolist()):  # The right values are tied for good.
            graph.add_edges_from([(key, -firsts.searchsorted(key, "right"))] * 2)
        graph.remove_edges_from(list(nx.bridges(graph)))
        is_distinct = [nx.has_path(graph, key, -1 - i) for i, key in enumerate(wrong_keys)]
        named[shape], named_if_distinct[shape] = is_named.mean(), is_named[is_distinct].mean()
    work = "One of two to five fixed values off by 20 sigma: it is named, and no row blamed"
    record_aim(results, work, named.get, 0.9)
    work = "The same, where no single row lies between it and the other fixed keys"
    record_aim(results, work, named_if_distinct.get, 0.9)


@pytest.mark.parametrize(
    ("work", "blunders"), [("no blunders", lambda *_: 0), ("up to 10% blunders", up_to_a_tenth)]
)
def test_right_fixed_values(rw, results, work, blunders):
    def doubting(shape):
        table = side_by_side(surveys := surveys_of(shape, blunders))
        found = rw.adjust(*table[:4], fixed=fixed_values(surveys)[0])
        return len(set(by_point(found, found.labels)[list(found.doubtful_fixed)])) / len(surveys)

    record_aim(results, f"Right fixed values, {work}: one is named", doubting, at_most=0.01)


def test_coarse_readings(rw, results):
    """Each network is adjusted alone, so that none learns the noise from the others."""
    held, dropped = defaultdict(list), defaultdict(list)
    cases = [(1, 0.001), (2.5, 0.002), (4, 0.3048), (4, np.pi / 180)]
    for shape in SHAPES:
        for survey, (step, unit) in zip(surveys_of(shape)[:200], cycle(cases)):
            found = rw.adjust(*survey[:2], np.rint(survey.d / step) * (step * unit))
            held[shape].append(coverage(found, survey.truth * unit))
            dropped[shape].append(1 - found.kept.mean())
    work = "No `sigma`, steps of one to four times the noise, in four units: rows dropped"
    record_aim(results, work, lambda shape: np.mean(dropped[shape]), at_most=0.01)
    record_aim(results, "With those steps: 95% intervals hold", lambda x: np.mean(held[x]), 0.9)


def test_intervals(rw, results):
    figures = []
    for keys, loops, count in [*NETWORKS[:4], (30, 30, 400), (100, 400, 100)]:
        table = side_by_side(random_surveys(keys, loops, count))
        firsts = np.arange(count) * keys
        found = rw.adjust(*table[:4], fixed={first: table.truth[first] for first in firsts})
        misses = np.abs(found.values - table.truth[found.keys])
        held = (misses <= 1.96 * found.errors)[found.errors > 0].mean()
        pairs = [(first + x, first + x + 1) for first in firsts for x in (1, 3)]
        values, errors = np.transpose([found.difference(*pair) for pair in pairs])
        misses = np.abs(values - np.diff(table.truth[np.array(pairs)]).ravel())
        figures.append(f"{keys}, {loops}: {held:.1%} and {np.mean(misses <= 1.96 * errors):.1%}")
    label = (
        "`sigma` right: 95% intervals from `errors` and from `difference` hold, by keys and loops"
    )
    results.record(SECTION, label, "; ".join(figures))


def test_shuffled(rw, results):
    same, draws = [], np.random.default_rng(0)
    for keys, loops, count in NETWORKS:
        for survey in random_surveys(keys, loops, min(count, 40), round(0.15 * (keys + loops))):
            order = draws.permutation(len(survey.a))
            other = rw.adjust(*(column[order] for column in survey[:4]))
            same.append(blamed(rw.adjust(*survey[:4])) == set(order[list(blamed(other))]))
    label = f"{len(same)} random networks with 15% blunders, shuffled: the same rows are blamed"
    results.record(SECTION, label, f"in {sum(same)}")


@pytest.mark.parametrize("method", ["`adjust`", BAARDA, REWEIGHTED])
def test_levelling_networks(rw, results, method):
    def ours(survey, count):
        found = rw.adjust(*survey[:4], fixed=fixed)
        return (
            by_point(found, found.values)[count:],
            by_point(found, found.errors)[count:],
            found.wrong,
        )

    outcomes, misses, least_misses, held = [], [], [], []
    for seed in range(40):
        survey, fixed, _ = levelling_network(seed)
        solve = {BAARDA: baarda, REWEIGHTED: reweighted}.get(method, ours)
        values, errors, wrong = solve(survey, len(fixed))
        truth, true_weights = survey.truth[len(fixed) :], ~survey.is_blunder / survey.sigma**2
        outcomes.append(survey.found(wrong))
        misses.append(values - truth)
        least_misses.append(solved(*design_of(survey, len(fixed)), true_weights + 1e-3) - truth)
        held += [] if errors is None else [np.abs(values - truth) <= 1.96 * errors]
    ratio = np.linalg.norm(misses) / np.linalg.norm(least_misses)
    figures = f"{shares(outcomes)}; error {ratio:.2f}× that of a fit to the true rows"
    figures += f"; 95% intervals hold {np.mean(held):.1%}" if held else ""
    work = "40 networks of 400 points, sigma varying tenfold, six fixed, 2% blunders of 8–30 sigma"
    results.record(SECTION, work if method == "`adjust`" else f"The same by {method}", figures)


@pytest.mark.parametrize(
    ("work", "share", "sizes"),
    [("2% blunders of 6–15", 0.02, (6, 15)), ("10% blunders of 50–1,000", 0.1, (50, 1000))],
)
@pytest.mark.parametrize(("told", "sigma"), [("right", 1), ("absent", None), ("a third", 1 / 3)])
def test_grids(rw, results, work, share, sizes, told, sigma):
    surveys = [measured(grid(100, 100), seed, share, sizes) for seed in range(5)]
    found = [rw.adjust(*survey[:3], sigma) for survey in surveys]
    outcomes = [survey.found(each.wrong) for survey, each in zip(surveys, found, strict=True)]
    off = max(abs(each.scale * (sigma or 1) - 1) for each in found)
    label = f"Five grids of 100 × 100, {work} sigma; `sigma` {told}"
    passed = sum(each.passed for each in found)
    results.record(SECTION, label, f"{shares(outcomes)}; `scale` within {off:.1%}; {passed} pass")


def test_headings(rw, results):
    misses = {None: [], 360: []}
    for seed in range(20):
        survey = measured(grid(30, 30), seed, 0.03, (0, 180), spread=360)
        for period, d in (None, survey.d), (360, survey.d % 360):
            found = rw.adjust(*survey[:2], d, 1, fixed={465: survey.truth[465]}, period=period)
            misses[period].append((by_point(found, found.values) - survey.truth + 180) % 360 - 180)
    wrapped, plain = (np.median(np.abs(misses[period])) for period in (360, None))
    label = "20 grids of 30 × 30 headings, 1° of noise, 3% wild: median error"
    results.record(SECTION, label, f"{wrapped:.3f}°, and {plain:.3f}° without wrapping")


@pytest.mark.parametrize("shape", ["a random graph", "a 3-D grid"])
def test_estimates(rw, results, monkeypatch, shape):
    random = np.random.default_rng(0).integers(0, 1500, (2, 6000))
    survey = measured(random if "random" in shape else grid(15, 15, 15), 0, share=0, sigmas=(1, 3))
    exact = rw.adjust(*survey[:4], significance=0)
    monkeypatch.setattr(rw._adjustment.normal_equations, "_elimination_order", lambda _: None)
    estimated = rw.adjust(*survey[:4], significance=0)
    assert exact.exact and not estimated.exact
    errors, scores = (
        np.sqrt(np.nanmean((getattr(estimated, name)[1:] / getattr(exact, name)[1:] - 1) ** 2))
        for name in ("errors", "scores")
    )
    label = f"Estimates on {shape} small enough to factor: root mean square of their relative error"
    results.record(SECTION, label, f"`errors` {errors:.1%}, `scores` {scores:.1%}")
