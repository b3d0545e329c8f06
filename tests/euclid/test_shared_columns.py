"""Columns that are long enough to be shared between threads."""

from fractions import Fraction

import numpy as np
import pytest

ROWS = 3001


@pytest.fixture(autouse=True)
def small_shares(rw, monkeypatch):
    monkeypatch.setattr(rw._base.threads, "LEAST_SHARE", 100)
    monkeypatch.setattr(rw._base.threads, "_chosen", 7)


def test_closest_many(rw):
    tops, bottoms = np.random.default_rng(0).integers(1, 2**40, (2, ROWS))
    floats = tops / bottoms
    for found, values in [
        (rw.rationals.closest_many(floats), map(Fraction, floats.tolist())),
        (
            rw.rationals.closest_many(tops, denominators=bottoms),
            map(Fraction, tops.tolist(), bottoms.tolist()),
        ),
    ]:
        expected = [x.limit_denominator().as_integer_ratio() for x in values]
        assert list(zip(*found, strict=True)) == expected
    floats[[2000, 2900]] = np.nan
    with pytest.raises(ValueError, match="row 2000"):
        rw.rationals.closest_many(floats)


def test_distance_many(rw):
    # From (0, 1, n), n - 2 inward jumps of one step each lead to the root.
    ends = np.arange(ROWS) + 2
    starts = np.column_stack([0 * ends, 0 * ends + 1, ends])
    roots = np.column_stack([ends - 2, ends - 1, ends])
    assert rw.checkers.distance_many(starts, roots).tolist() == list(range(ROWS))
