"""Blunders, or a `sigma` that is wrong? Which sets pass, and what their errors cover."""

import pickle
from importlib import import_module

import numpy as np
import pyarrow as pa
import pytest
from surveys import coverage, dense_fit, grid, measured, random_survey, side_by_side


@pytest.mark.parametrize("factor", [3, 7, 10, 20, 100])
def test_few_loops_and_a_sigma_that_is_too_small(rw, factor):
    survey = side_by_side([random_survey(15, 10, 0, seed, factor) for seed in range(150)])
    found = rw.adjust(*survey[:4])
    passed = pa.table(found.by_set)["passed"].to_numpy()
    assert passed[np.unique(survey.a[found.wrong] // 15)].sum() <= 0.15 * len(passed)
    assert coverage(found, survey.truth) >= 0.85


def test_a_few_gross_blunders_pass(rw):
    surveys = [random_survey(15, 10, 3, seed, sizes=(500, 5000)) for seed in range(100)]
    found = rw.adjust(*side_by_side(surveys)[:4])
    assert len(found.wrong) > 200 and np.mean(pa.table(found.by_set)["passed"]) > 0.9


def test_many_gross_blunders_pass_where_the_kept_rows_leave_no_doubt(rw):
    """They use up over a third of the loops."""
    found = rw.adjust(*measured(grid(15, 15), 0, 0.19, (500, 1000))[:4])
    assert found.passed and 2 * len(found.wrong) > found.dof


@pytest.mark.parametrize(
    ("a", "b", "d"), [("ABA", "BCC", [1, 1, 7]), ("ABACDC", "BCCDEE", [1, 1, 7, 1, 1, 5])]
)
def test_wrong_rows_that_use_up_the_loops_get_errors_for_either_account(rw, a, b, d):
    a, b = ([ord(key) - ord("A") for key in keys] for keys in (a, b))
    found, loops, sigma = rw.adjust(a, b, d, 0.001), len(d) // 3, np.full(len(d), 0.001)
    values, variances, residuals, _ = dense_fit(max(b) + 1, a, b, np.array(d), sigma, True, {0: 0})
    scale = np.linalg.norm(residuals / sigma) / loops**0.5
    for same in found, pickle.loads(pickle.dumps(found)):
        assert len(same.wrong) == loops and not same.passed and "too few loops" in repr(same)
        assert repr(same).endswith(f"scale {scale:.3g} with all rows>")
        assert (same.errors >= scale * variances**0.5).all()
        assert (np.abs(same.values - values) <= 1.96 * same.errors).all()
        assert same.difference(0, 2)[1] == pytest.approx(same.errors[2])


@pytest.mark.slow
def test_a_large_set_passes_though_some_blunders_lie_near_the_limit(rw):
    found = rw.adjust(*measured(grid(100, 100), 0, 0.05)[:4])
    assert found.passed and len(found.wrong) > 900


def test_a_gross_blunder_does_not_count_as_noise_where_sigma_is_too_small(rw):
    survey = random_survey(15, 20, 0, 0, noise=10)
    row = np.nanargmax(rw.adjust(*survey[:4], significance=0).redundancy)
    survey.d[row] += 1e6
    found = rw.adjust(*survey[:4])
    assert row in found.wrong and not found.passed and found.errors.max() < 30


def test_what_the_command_is_told(rw):
    findings = import_module("rootward._adjustment.findings")
    a, b = list("ABAAAC"), list("BCCDDE")
    found = rw.adjust(a, b, [1, 1, 7, 2, 2.001, 3], 0.001)
    assert findings.rows_left_unchecked(found).tolist() == [0, 1]
    assert (findings.failures(found), findings.scale_of_all_rows(found)) == ([], None)
    found = rw.adjust(a[:3], b[:3], [1, 1, 7], 0.001)
    assert findings.failures(found) == [findings.Failure.FEW_LOOPS]
    assert findings.scale_of_all_rows(found) == pytest.approx(5000 / 3**0.5)
    survey = random_survey(10, 10, 0, 0)
    flags = [findings.agrees_too_well(rw.adjust(*survey[:3], x)) for x in (None, 1, 3, 50)]
    assert flags == [False, False, False, True]
    assert not findings.agrees_too_well(
        rw.adjust([0, 0], [1, 1], [1, 1.05], 1)
    )  # It may be chance.


@pytest.mark.parametrize("factor", [3, 1000])
def test_a_sigma_that_is_too_small_costs_few_rows_and_does_not_pass(rw, factor):
    results = [rw.adjust(*random_survey(20, 20, 0, seed, factor)[:4]) for seed in range(20)]
    assert np.mean([found.kept for found in results]) > 0.99
    assert sum(found.passed for found in results) <= 1
    assert "not passed: noisier than sigma allows" in repr(results[0])


def test_a_sigma_that_is_far_too_small_does_not_outvote_most_rows(rw):
    readings = [10.0, 10.4, 9.5, 10.9, 9.1, 10.05, 11.3, 9.6]
    found = rw.adjust([0] * 8, [1] * 8, readings, 0.03)
    assert (len(found.wrong), found.passed) == (0, False)
    assert found.scale == pytest.approx(np.std(readings, ddof=1) / 0.03)
