"""How right `adjust` is, against planted truth."""

import numpy as np
import pyarrow as pa
import pytest
from adjustment_races import BAARDA, REWEIGHTED, baarda, design_of, reweighted, solved
from backends import using
from surveys import (
    blamed,
    dense_baarda,
    grid,
    levelling_network,
    measured,
    random_survey,
    side_by_side,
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


def random_surveys(keys, loops, count, blunders=0, noise=1):
    return [random_survey(keys, loops, blunders, seed, noise) for seed in range(count)]


@pytest.mark.parametrize(("keys", "loops", "count"), NETWORKS)
def test_against_baardas_test(rw, results, keys, loops, count):
    rows, figures = keys - 1 + loops, []
    for blunders in sorted({1, *(max(1, int(share * rows)) for share in (0.1, 0.2, 0.3))}):
        surveys = random_surveys(keys, loops, count, blunders)
        table = side_by_side(surveys)
        ours = table.is_blunder[rw.adjust(*table[:4]).wrong].sum()
        theirs = sum(x.is_blunder[dense_baarda(*x[:4])[2]].sum() for x in surveys)
        figures.append(f"{blunders}: {ours / theirs:.1%} of its {theirs / blunders / count:.0%}")
    label = f"Keys {keys}, loops {loops}: for so many blunders of 8–30 sigma, those found"
    results.record(SECTION, f"{label} beside Baarda's test", "; ".join(figures))


@pytest.mark.parametrize(
    ("told", "noise"), [("a third", 3), ("a tenth", 10), ("a thousandth", 1000)]
)
def test_sigma_too_small(rw, results, told, noise):
    figures = []
    for keys, loops, count in [(8, 10, 800), *NETWORKS[3:]]:
        found = rw.adjust(*side_by_side(random_surveys(keys, loops, count, noise=noise))[:4])
        passed = np.mean(pa.table(found.by_set)["passed"])
        figures.append(f"{keys}, {loops}: {1 - found.kept.mean():.2%} and {passed:.0%}")
    label = f"No blunders, and `sigma` {told} of the truth: rows dropped and networks that pass"
    label += ", by keys and loops"
    results.record(SECTION, label, "; ".join(figures))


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
    label = f"{len(same)} of those networks with 15% blunders, shuffled: the same rows are blamed"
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
    results.record(SECTION, label, f"{shares(outcomes)}; `scale` within {off:.1%}")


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
