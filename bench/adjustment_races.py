"""`adjust`, beside the textbook methods written with SciPy."""

import numpy as np
import scipy.sparse as sp
from race import OURS, power, race
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.linalg import splu
from surveys import dense_baarda, grid, levelling_network, measured, random_survey, side_by_side

ADJUSTMENT, SPLU = "Adjustment", "one `splu` solve"
BAARDA, REWEIGHTED = "Baarda's test with SciPy", "reweighted least squares with SciPy"
DENSE, EQUAL = "Baarda's test in dense NumPy", "equal sigmas"
CRITICAL = 3.29  # of the normal distribution, at a significance of 0.001


def design_of(survey, fixed):
    """The design matrix of the free points, which follow the fixed ones, and what it must give."""
    rows = np.arange(len(survey.a))
    entries = np.repeat([-1.0, 1.0], len(rows)), (np.tile(rows, 2), np.append(survey.a, survey.b))
    design = sp.csc_array(entries)
    return design[:, fixed:].tocsr(), survey.d - design[:, :fixed] @ survey.truth[:fixed]


def solved(design, d, weights):
    weighted = design.T * weights
    options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    return splu((weighted @ design).tocsc(), "MMD_AT_PLUS_A", **options).solve(weighted @ d)


def baarda(survey, fixed):
    """Drops the worst row until none fails, updating one inverse. Gives values, errors and rows."""
    design, d = design_of(survey, fixed)
    variances, wrong = survey.sigma**2, []
    normal = (design.T * (1 / variances)) @ design
    inverse = cho_solve(cho_factor(normal.toarray()), np.eye(design.shape[1]))
    values = inverse @ (design.T @ (d / variances))
    of_residuals = variances - design.multiply(design @ inverse).sum(axis=1)
    while True:
        residuals = d - design @ values
        scores = np.abs(residuals) / np.sqrt(np.maximum(of_residuals, 1e-9 * variances))
        scores[wrong] = 0
        if scores[worst := scores.argmax()] <= CRITICAL:
            return values, np.sqrt(inverse.diagonal()), np.array(wrong, int)
        wrong.append(worst)
        reach, own = (design[[worst]] @ inverse)[0], of_residuals[worst]
        values -= reach * residuals[worst] / own
        inverse += np.outer(reach, reach / own)
        of_residuals -= (design @ reach) ** 2 / own


def reweighted(survey, fixed):
    """Ten rounds each of Huber's and Tukey's weights, with the usual constants; then a refit."""
    design, d = design_of(survey, fixed)
    trust = np.ones(len(d))
    for number in range(20):
        sizes = np.abs(d - design @ solved(design, d, trust / survey.sigma**2)) / survey.sigma
        huber, tukey = (
            1.345 / np.maximum(sizes, 1.345),
            np.maximum(1 - (sizes / 4.685) ** 2, 1e-4) ** 2,
        )
        trust = huber if number < 10 else tukey
    trust = np.where(sizes > CRITICAL, 1e-8, 1)
    return solved(design, d, trust / survey.sigma**2), None, np.flatnonzero(sizes > CRITICAL)


@race(ADJUSTMENT, "`adjust`, 100 networks of 8 keys, one blunder each", {DENSE: 1 / 5}, answer=None)
def tiny_networks():
    surveys = [random_survey(8, 5, 1, seed) for seed in range(100)]
    return {
        OURS: lambda rw: [rw.adjust(*survey[:4]).errors for survey in surveys],
        DENSE: lambda _: [dense_baarda(*survey[:4]) for survey in surveys],
    }


@race(
    ADJUSTMENT, "`adjust`, 5,000 such networks in one table", {DENSE: None}, rounds=3, answer=None
)
def many_sets():
    surveys = [random_survey(8, 5, 1, seed) for seed in range(5000)]
    table = side_by_side(surveys)
    return {
        OURS: lambda rw: rw.adjust(*table[:4]).errors,
        DENSE: lambda _: [dense_baarda(*survey[:4]) for survey in surveys],
    }


@race(
    ADJUSTMENT, "`adjust`, 400 points, 2% blunders", {BAARDA: None, REWEIGHTED: None}, answer=None
)
def small_network():
    survey, fixed, _ = levelling_network(0)
    return {
        OURS: lambda rw: rw.adjust(*survey[:4], fixed=fixed).errors,
        BAARDA: lambda _: baarda(survey, len(fixed)),
        REWEIGHTED: lambda _: reweighted(survey, len(fixed)),
    }


@race(
    ADJUSTMENT,
    "`adjust` with `errors`, a grid of 300 × 300, 1% blunders",
    {SPLU: 1 / 4},
    rounds=2,
    answer=None,
)
def large_grid():
    survey = measured(grid(300, 300), 0, 0.01)
    return {
        OURS: lambda rw: rw.adjust(*survey[:4]).errors,
        SPLU: lambda _: solved(*design_of(survey, 1), survey.sigma**-2),
    }


SHAPES = {
    "a grid": lambda rows: grid(*[round((rows / 2) ** 0.5)] * 2),
    "a random graph": lambda rows: np.random.default_rng(0).integers(0, rows // 4, (2, rows)),
}

for shape, ends in SHAPES.items():
    work = f"`adjust`, {shape} of 200,000 rows, a fifth of them 50 times as precise"

    @race(ADJUSTMENT, work, {EQUAL: 1 / 2}, rounds=2, answer=None)
    def uneven(ends=ends):
        mixed = measured(ends(200_000), 0, 0.01, sigmas=(0.02, 1, 1, 1, 1))
        equal = measured(ends(200_000), 0, 0.01)
        return {
            OURS: lambda rw: rw.adjust(*mixed[:4]).errors,
            EQUAL: lambda rw: rw.adjust(*equal[:4]).errors,
        }

    work, tenths = f"`adjust`, {shape} of {power(10**6)} rows", "ten runs on a tenth"

    @race("Growth", work, {tenths: 1 / 2.5}, rounds=1, answer=None)
    def growth(ends=ends, tenths=tenths):
        whole, tenth = (measured(ends(rows), 0, 0.01) for rows in (10**6, 10**5))
        return {
            OURS: lambda rw: rw.adjust(*whole[:4]).errors,
            tenths: lambda rw: [rw.adjust(*tenth[:4]).errors for _ in range(10)],
        }
