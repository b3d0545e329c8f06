"""With no `sigma`, the step that the readings were rounded to is noise, and no blunder."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from surveys import coverage, grid, measured, random_survey, side_by_side

# Each gives the readings for some whole numbers of steps, and the step.
STEPS = {
    "integers": (lambda counts: counts * 5, 5),
    "a list of integers": (lambda counts: [x * 10**30 for x in counts.tolist()], 1e30),
    "decimals": (lambda counts: [x * Decimal("0.025") for x in counts.tolist()], 0.025),
    "fractions": (lambda counts: [Fraction(x, 3) for x in counts.tolist()], 1 / 3),
    "floats": (lambda counts: counts * 0.005, 0.005),
    "float32": (lambda counts: (counts * 0.005).astype(np.float32), 0.005),
    "differences of floats": (lambda counts: (counts * 0.005 + 321.7) - 321.7, 0.005),
    "differences of northings": (lambda counts: (counts * 0.005 + 5412345.6) - 5412345.6, 0.005),
    "radians": (lambda counts: np.radians(counts), np.pi / 180),
    "radians as float32": (lambda counts: np.radians(counts).astype(np.float32), np.pi / 180),
    "binary fractions": (lambda counts: counts / 4096, 1 / 4096),
    "tiny": (lambda counts: counts * 3e-90, 3e-90),
    "huge": (lambda counts: counts * 3e90, 3e90),
}


@pytest.mark.parametrize("kind", STEPS)
def test_the_step_in_any_type_and_unit(rw, kind):
    readings, step = STEPS[kind]
    assert rw.adjust(list("AAA"), list("BBB"), readings(np.array([21, 21, 22]))).kept.all()
    # The loop closes exactly, so the noise is that of rounding. No reading is a single step.
    found = rw.adjust(list("ABA"), list("BCC"), readings(np.array([6, -15, -9])))
    assert found.errors[1] / step == pytest.approx(3 * (2 / 3 / 12) ** 0.5, rel=1e-5)


def test_half_units_are_no_blunder(rw):
    assert rw.adjust(list("AAA"), list("BBB"), [10.5, 10.5, 11.0]).kept.all()


@pytest.mark.parametrize("step", [0.005, 0.008, 0.002 * np.pi])
def test_coarse_readings_cost_no_rows(rw, step):
    survey = side_by_side([random_survey(20, 20, 0, seed) for seed in range(30)])
    d = np.rint(survey.d * 0.002 / step) * step
    found = rw.adjust(*survey[:2], d)
    assert found.kept.mean() > 0.99 and coverage(found, survey.truth * 0.002) > 0.9


@pytest.mark.parametrize("steps", [(0.001, 0.5), (np.e / 1000, np.pi)])
def test_each_set_has_its_own_step(rw, steps):
    d = np.outer(steps, [21, 21, 21, 22]).ravel()
    found = rw.adjust([0] * 4 + [2] * 4, [1] * 4 + [3] * 4, d)
    assert found.kept.all() and found.errors[[1, 3]] == pytest.approx(np.array(steps) / 4)


def test_a_blunder_of_many_steps_is_found_beside_a_code_for_out_of_range(rw):
    d = [*np.array([21] * 6 + [22, 60]) * 0.005, 9.9e37]
    assert rw.adjust([0] * 9, [1] * 9, d).wrong.tolist() == [7, 8]


def test_a_repeated_reading_is_not_its_own_step(rw):
    found = rw.adjust([0, 1, 2, 2], [1, 0, 3, 3], [1234.567, -1234.567, 7.001, 7.002])
    assert found.errors.max() < 0.001


def test_rounded_rows_are_not_blunders_because_most_loops_close(rw):
    survey = measured(grid(15, 15), 0, share=0, sigmas=[0.25], spread=0)
    assert 0.02 < np.mean(survey.d.round() != 0) < 0.1
    assert len(rw.adjust(*survey[:2], survey.d.round()).wrong) <= 2


@pytest.mark.parametrize("unit", [1, 0.1, np.float32(0.1)])
def test_rounding_counts_in_any_type(rw, unit):
    a, b, noise = measured(grid(15, 15), 0, share=0, sigmas=[0.25], spread=0)[:3]
    d = ((noise.round() + 3 * (b - a)) * unit).astype(type(unit))
    assert len(rw.adjust(a, b, d).wrong) <= 2


def test_exact_differences_saved_as_float32(rw):
    a, b, _, _, truth, _ = measured(grid(15, 15), 0)
    values = np.exp(truth / 9)
    assert rw.adjust(a, b, (values[b] - values[a]).astype(np.float32)).kept.all()


def test_equal_readings_outvote_another_with_no_sigma(rw):
    assert rw.adjust([0] * 5, [1] * 5, [5, 5, 9, 5, 5]).wrong.tolist() == [2]


def levelled_in_steps():
    """A grid's rows in whole steps, with so little noise that most loops close exactly."""
    a, b, noise = measured(grid(10, 10), 0, share=0, sigmas=[0.25], spread=0)[:3]
    heights = np.random.default_rng(0).normal(0, 15, 100).round()
    return a, b, (heights[b] - heights[a] + noise).round().astype(int)


def test_sums_of_sights_that_miss_zero_by_rounding(rw):
    a, b, counts = levelled_in_steps()
    back, fore, second = np.random.default_rng(1).integers(100, 400, (3, len(a)))
    d = (back * 0.005 - fore * 0.005) + (second * 0.005 - (back - fore + second - counts) * 0.005)
    assert d[counts == 0].any()
    found = rw.adjust(a, b, d)
    assert found.kept.all() and found.errors == pytest.approx(rw.adjust(a, b, counts).errors / 200)


@pytest.mark.parametrize("kind", [float, Decimal])
@pytest.mark.parametrize("stray", ["0.701", "0.70003", "-9999.999"])
def test_a_stray_digit_does_not_hide_the_step(rw, kind, stray):
    a, b, counts = levelled_in_steps()
    d = [kind(x * Decimal("0.005")) for x in counts.tolist()]
    d[50] = kind(stray)
    found = rw.adjust(a, b, d)
    without = rw.adjust(*(np.delete(x, 50) for x in (a, b, counts)))
    assert found.wrong.tolist() == [50]
    assert found.errors.max() == pytest.approx(without.errors.max() / 200)
    assert rw.adjust(a, b, np.array(d, float) / 0.3048).wrong.tolist() == [50]


def test_one_reading_however_often_repeated_makes_no_other_a_stray(rw):
    assert rw.adjust([0] * 41, [1] * 41, [25] * 40 + [29]).wrong.tolist() == [40]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_tiny_readings_beside_a_code_are_not_taken_for_zeros(rw, kind):
    d = np.array([*np.array([21, 22, 21, 23, 22]) * 2.0**-45, 9999], kind)
    found = rw.adjust([0] * 6, [1] * 6, d)
    assert found.wrong.tolist() == [5] and found.errors[1] < 2.0**-45
