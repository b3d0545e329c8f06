"""Values and tolerances at the ends of the range of floats give results or errors, never NaN."""

import random
from fractions import Fraction

import extreme_repairs
import pytest
from backends import BACKENDS, using


def test_a_tiny_ratio_of_the_wrong_sign_is_within_a_tolerance_of_one(rw):
    a, b, d = [1, 0], [0, 1], [-1e-300, 1e-300]
    repair = rw.solve(3, a, b, d, rw.Ratio(1)).repair()
    values = list(map(Fraction, repair.values))
    assert not len(repair.wrong)
    for x, y, claimed in zip(a, b, d, strict=True):
        assert abs(Fraction(claimed) * values[x] / values[y] - 1) <= 1 + 1e-9


def test_a_fit_beyond_the_range_of_floats_is_an_error(rw):
    # Each row may be off by 1e308, and the fit puts element 2 at 2e308.
    a, b, d = [0, 1, 1], [1, 2, 2], [1.5e308, 0, 1e308]
    repair = rw.solve(3, a, b, d, rw.Real(1e308)).repair()
    with pytest.raises(OverflowError, match="range of floats"):
        _ = repair.values


@pytest.mark.slow
def test_extreme_tables_give_finite_results_alike_on_each_backend():
    # The later seeds have ratios of the wrong sign, or fits far beyond floats.
    seeds, results = [*range(200), 966, 3578, 3959, 4786, 6018, 6615], []
    for backend in BACKENDS:
        with using(backend) as rw:
            results.append(
                [extreme_repairs.exercise(rw, random.Random(s).randrange) for s in seeds]
            )
    assert results[0] == results[-1]
    assert sum(result is not None for result in results[0]) > len(seeds) / 2
