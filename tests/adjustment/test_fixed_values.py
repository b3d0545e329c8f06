"""A fixed value may be wrong too."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from surveys import blamed, dense_fit, fixed_values, grid, measured, random_survey, side_by_side

A, B, D = list("ABAABCEE"), list("BCCDDDCD"), [1, 1, 2, 3, 2, 1, -2, -1]
FIXED = {"A": 0, "B": 1, "E": 4.1}


def test_a_mistyped_value_costs_no_rows(rw):
    found = rw.adjust(A, B, D, 0.001, fixed=FIXED)
    a, b = ([found.keys.index(key) for key in keys] for keys in (A, B))
    values, variances, residuals, _ = dense_fit(
        5, a, b, np.array(D), np.full(8, 0.001), True, {0: 0, 1: 1, 4: 4.1}
    )
    scale = np.linalg.norm(residuals / 0.001) / 6**0.5
    for same in found, pickle.loads(pickle.dumps(found)):
        assert (same.doubtful_fixed, same.wrong.size) == ({"E": pytest.approx(4)}, 0)
        assert not same.passed and "a fixed value is doubtful" in repr(same)
        assert same.values == pytest.approx(values) and same.scale == pytest.approx(scale)
        assert same.errors == pytest.approx(scale * variances**0.5)


def test_two_benchmarks_that_disagree_are_both_doubtful(rw, data):
    table = pd.read_csv(data / "tables" / "levelling.csv")
    names = "from_point", "to_point", "dh", "sigma"
    found = rw.adjust(*names, fixed={"BM_A": 100, "BM_B": 102.55}, data=table)
    assert found.doubtful_fixed == pytest.approx({"BM_A": 100.05, "BM_B": 102.5}, abs=0.001)
    assert (found.wrong.size, found.passed) == (0, False)
    found = rw.adjust(*names, fixed={"BM_A": 100, "BM_B": 102.5}, data=table)
    assert (found.doubtful_fixed, found.passed) == ({}, True)


@pytest.mark.parametrize(
    ("offs", "doubtful"),
    [
        ([0, 0, 40], [2]),
        ([0, 0, 0, 40, -90], [3, 4]),
        ([0, 0, 0, 40, 40], [3, 4]),
        ([0, 0, 40, -90], [2, 3]),
        ([0, 40, -90], [0, 1, 2]),
        ([0, 0, 40, 40], [0, 1, 2, 3]),
    ],
)
@pytest.mark.parametrize("sigma", [1, None])
def test_the_fixed_values_vote(rw, sigma, offs, doubtful):
    survey, keys = measured(grid(9, 9), 1, share=0), np.array([10, 16, 40, 64, 70])
    fixed = {key: survey.truth[key] + off for key, off in zip(keys, offs, strict=False)}
    found = rw.adjust(*survey[:3], sigma, fixed=fixed)
    assert (sorted(found.doubtful_fixed), found.wrong.size) == (keys[doubtful].tolist(), 0)
    if len(doubtful) < len(offs):
        others = {key: fixed[key] for key in fixed.keys() - found.doubtful_fixed}
        implied = dense_fit(81, *survey[:4], True, others)[0]
        assert found.doubtful_fixed == pytest.approx(
            {x: implied[x] for x in keys[doubtful]}, abs=0.1
        )


def test_blunders_are_still_found_with_their_rivals(rw):
    """The last four rows are a tied vote, and the one before is a code for "out of range"."""
    a, b = [*A, "A", *"CCCC"], [*B, "D", *"FFFF"]
    found = rw.adjust(a, b, [*D, 9.9e37, 1, 1, 5, 5], 0.001, fixed=FIXED)
    assert (list(found.doubtful_fixed), blamed(found)) == (["E"], {8, 9, 10, 11, 12})


def test_only_the_set_with_the_doubtful_value_fails(rw):
    a, b = [*A, *"pppp"], [*B, *"qqqq"]
    found = rw.adjust(a, b, [*D, 1, 1, 1, 9], 0.001, fixed={"p": 0, "q": 1, **FIXED})
    assert pa.table(found.by_set)["passed"].to_pylist() == [False, True]
    assert (list(found.doubtful_fixed), found.wrong.tolist()) == (["E"], [11])


def test_one_row_is_blamed_before_a_fixed_value(rw):
    found = rw.adjust(A[:7], B[:7], D[:7], 0.001, fixed=FIXED)
    assert (found.doubtful_fixed, found.wrong.tolist()) == ({}, [6])


def test_coordinates_a_period_and_large_numbers(rw):
    fixed = {"A": (0, 0), "B": (1, 359), "E": (4, 20)}
    found = rw.adjust(A, B, np.outer(D, [1, -1]) % 360, 0.01, fixed=fixed, period=360)
    assert found.doubtful_fixed == {"E": pytest.approx([4, 356])}
    fixed = {key: 10**20 + Decimal(str(value)) for key, value in FIXED.items()}
    assert list(rw.adjust(A, B, D, 0.001, fixed=fixed).doubtful_fixed) == ["E"]


@pytest.mark.parametrize(("significance", "doubtful"), [(0, []), (1e-9, ["E"]), (0.1, ["E"])])
def test_at_any_significance(rw, significance, doubtful):
    found = rw.adjust(A, B, D, 0.001, fixed=FIXED, significance=significance)
    assert (list(found.doubtful_fixed), found.wrong.size, found.passed) == (doubtful, 0, False)


def test_rounded_readings_with_no_sigma(rw):
    """Most loops close exactly, and the others are no blunders in the trial either."""
    survey = measured(grid(9, 9), 0, share=0, sigmas=[0.25], spread=0)
    found = rw.adjust(*survey[:2], survey.d.round() * 5, fixed={10: 0, 16: 0, 40: 50})
    assert (list(found.doubtful_fixed), found.wrong.size) == ([40], 0)


@pytest.mark.parametrize(("off", "blunders"), [(20, 0), (0, 0), (0, 2)])
def test_random_networks(rw, off, blunders):
    surveys = [random_survey(15, 10, blunders, seed) for seed in range(200)]
    fixed, firsts = fixed_values(surveys, off)
    survey = side_by_side(surveys)
    found = rw.adjust(*survey[:4], fixed=fixed)
    if off:
        has_lost_rows = np.isin(firsts // 15, survey.a[found.wrong] // 15)
        assert np.mean(np.isin(firsts, list(found.doubtful_fixed)) & ~has_lost_rows) >= 0.9
    else:
        assert len({key // 15 for key in found.doubtful_fixed}) < 2
