"""Verdicts under a tolerance, against the same sums and products in fractions."""

from decimal import Decimal
from fractions import Fraction
from operator import add, mul, neg

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import Arithmetic, Model

NANOSECONDS = 1_700_000_000_000_000_000


def every_way(rw, group, rows):
    """The verdicts, which must be the same from each call that gives them."""
    a, b, d = map(list, zip(*rows, strict=True))
    single, copied = rw.KeyedRelations(group), rw.KeyedRelations(group)
    verdicts = []
    for row in rows:
        copied = copied.copy()
        verdicts.append(single.check(*row))
        assert single.relate(*row) == copied.relate(*row) == verdicts[-1]
    assert rw.KeyedRelations(group).relate_many(a, b, d).tolist() == verdicts
    assert rw.solve_keyed(a, b, d, group).verdicts.tolist() == verdicts
    return verdicts


@pytest.mark.parametrize("form", [int, str, Decimal, Fraction, np.int64, np.uint64])
def test_nanosecond_timestamps(rw, form):
    rows = [("a", "b", form(NANOSECONDS + late)) for late in (0, 100, 1, -1, 2, -2)]
    assert every_way(rw, rw.Real(tolerance=1), rows) == [1, 0, 2, 2, 0, 0]
    pairs = [(a, b, (0.5, d)) for a, b, d in rows]
    assert every_way(rw, rw.Vector(2, tolerance=1), pairs) == [1, 0, 2, 2, 0, 0]


@pytest.mark.parametrize(
    "column",
    [
        np.array,
        lambda d: np.array(d, np.uint64),
        lambda d: pa.array(map(Decimal, d), pa.decimal128(38, 0)),
        lambda d: pa.array(map(Decimal, d), pa.decimal128(38, 9)),
    ],
)
def test_columns_of_timestamps(rw, column):
    d = column([NANOSECONDS + late for late in (0, 100, 1, 2)])
    solution = rw.solve(2, [0] * 4, [1] * 4, d, rw.Real(1))
    assert solution.verdicts.tolist() == [1, 0, 2, 0]
    assert solution.residuals.tolist() == [0, 100, 1, 2]


@pytest.mark.parametrize("form", [str, float, Decimal])
def test_exactly_the_tolerance_agrees(rw, form):
    rows = [("a", "b", "1"), ("b", "c", "0.1"), ("a", "c", "1.11"), ("a", "c", "1.1101")]
    rows = [(a, b, form(d)) for a, b, d in rows]
    assert every_way(rw, rw.Real(form("0.01")), rows) == [1, 1, 2, 0]
    rows = [("a", "b", form(d)) for d in ("1", "1.01", "0.99", "1.0101")]
    assert every_way(rw, rw.Ratio(form("0.01")), rows) == [1, 2, 2, 0]
    rows = [("a", "b", form(d)) for d in ("1700000000.123", "1700000000.124", "1700000000.12401")]
    assert every_way(rw, rw.Real(form("0.001")), rows) == [1, 2, 0]


@pytest.mark.parametrize("digits", ["1.989", "1.60217663412", "9.99999999999998"])
def test_floats_of_any_size_count_as_they_were_written(rw, digits):
    last = Decimal(1).scaleb(Decimal(digits).as_tuple().exponent)
    for power in [*range(-260, -30, 23), *range(-30, 15), *range(20, 40), *range(40, 260, 23)]:
        d = [float((Decimal(digits) + off * last).scaleb(power)) for off in (0, 1, -1, -2)]
        shares = [float(f"{x}e{power}") for x in ("1", "1.000000001", "0.999999999", "1.000000002")]
        for group, column in (rw.Real(float(last.scaleb(power))), d), (rw.Ratio(1e-9), shares):
            assert every_way(rw, group, [(0, 1, x) for x in column]) == [1, 2, 2, 0]
            assert rw.solve(2, [0] * 4, [1] * 4, np.array(column), group).conflicts.tolist() == [3]


def test_a_timestamp_cast_to_a_float_counts_as_itself(rw):
    stamp = 1.70000000012345e18
    for tolerance in 1, 1e-9:
        assert every_way(rw, rw.Real(tolerance), [(0, 1, stamp), (0, 1, int(stamp))]) == [1, 2]


@pytest.mark.parametrize("tolerance", [1e-25, 1e-40, 1e-300])
def test_floats_under_a_tolerance_far_below_their_last_digit(rw, tolerance):
    rows = [(0, 1, 0.1), (1, 2, 0.4), (0, 2, 0.5), (0, 1, "0.1"), (0, 1, 0.100000000000001)]
    assert every_way(rw, rw.Real(tolerance), rows) == [1, 1, 2, 2, 0]


@pytest.mark.parametrize("tolerance", [2**79 - 1, 2**79, 2**79 + 1, 2**80 - 2, 2**80, 10**300])
def test_a_gap_that_is_wider_than_any_stored_value(rw, tolerance):
    ends = [sign * size for sign in (1, -1) for size in (0, 1, 2**78, 2**78 + 1, 2**79 - 1)]
    for first in ends:
        expected = [1] + [2 * (abs(d - first) <= tolerance) for d in ends]
        assert every_way(rw, rw.Real(tolerance), [(0, 1, d) for d in (first, *ends)]) == expected


def with_own_arithmetic(base):
    return type("Own", (base,), {"invert": lambda self, x: base.invert(self, x)})


def test_a_subclass_gets_floats_far_below_its_tolerance(rw):
    class Relative(rw.Real):
        def equal(self, x, y):
            return abs(x - y) <= self.tolerance * abs(y)

    assert every_way(rw, Relative(0.01), [(0, 1, 1e-50), (0, 1, "2e-50")]) == [1, 0]
    own = with_own_arithmetic(rw.Vector)(2, 0.01)
    assert rw.solve(2, [0], [1], [(1e-50, 1)], own).values[1].tolist() == [1e-50, 1]


def test_a_tolerance_that_no_float_holds(rw):
    rows = [(0, 1, d) for d in (0, 10**18 + 1, 10**18 + 2)]
    assert every_way(rw, rw.Real(10**18 + 1), rows) == [1, 2, 0]
    assert rw.Real("0.01") == rw.Real(0.01) != rw.Real(Fraction(0.01) + Fraction(1, 10**30))


def test_a_groups_own_test_and_its_subclasses_agree_with_that(rw):
    assert rw.Real(0.01).equal(1.11, 1.1) and not rw.Real(0.01).equal(1.1101, 1.1)
    assert rw.Ratio(0.01).equal(1.01, 1.0) and not rw.Ratio(0.01).equal(-1.0, 1.0)
    assert rw.Vector(2, 0.01).equal((1.11, 0), (1.1, 0))
    assert not rw.Vector(2, 0.01).equal((1.1, 0.02), (1.1, 0))
    own = with_own_arithmetic(rw.Vector)(2, 0.01)
    solution = rw.solve(2, [0] * 3, [1] * 3, [("1.1", 0), (1.11, 0), (1.1, 0.02)], own)
    assert (solution.verdicts.tolist(), solution.values.tolist()) == ([1, 2, 0], [[0, 0], [1.1, 0]])


PAIRS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=6, max_size=14)
# As a share of the tolerance.
ERRORS = st.sampled_from([0, 1, -1, 2, -2, Fraction(999_999, 10**6), Fraction(-1_000_001, 10**6)])


@settings(max_examples=120)
@given(pairs=PAIRS, is_ratio=st.booleans(), draws=st.data())
def test_verdicts_are_those_of_fractions(rw, pairs, is_ratio, draws):
    def decimal(exponents):
        digits = draws.draw(st.integers(1, 10**20)) * draws.draw(st.sampled_from([1, -1]))
        return digits * Fraction(10) ** draws.draw(st.sampled_from(exponents))

    exponents = [-25, -16, -15, -9, -2] + [0, 12, 290, -280, -300] * (not is_ratio)
    tolerance = draws.draw(st.sampled_from([1, 3, 7])) * Fraction(10) ** draws.draw(
        st.sampled_from(exponents)
    )
    arithmetic = (
        Arithmetic(Fraction(1), mul, lambda x: 1 / x) if is_ratio else Arithmetic(0, add, neg)
    )
    model, rows, expected = Model(7, arithmetic), [], []
    for a, b in pairs:
        if (implied := model.diff(a, b)) is None:
            d, verdict = decimal([-30, -20, -10, -3, 0] + [25, 200] * (not is_ratio)), 1
            model.relate(a, b, d)
        else:
            error = draws.draw(ERRORS)
            d = implied + error * tolerance * (implied if is_ratio else 1)
            verdict = 2 * (abs(error) <= 1)
        rows.append((a, b, d))
        expected.append(verdict)
    assert every_way(rw, (rw.Ratio if is_ratio else rw.Real)(tolerance), rows) == expected


@pytest.mark.parametrize("is_ratio", [False, True])
def test_rounding_does_not_gather_along_a_chain(rw, is_ratio):
    n, tolerance = 20_001, Fraction(1, 10**13)
    group = rw.Ratio(tolerance) if is_ratio else rw.Real(tolerance)
    chain = rw.Relations(n, group)
    chain.relate_many(range(n - 1), range(1, n), np.full(n - 1, 1.001))
    step = Fraction("1.001")
    total = step ** (n - 1) if is_ratio else step * (n - 1)
    claims = [total + share * tolerance * (total if is_ratio else 1) for share in (1, -1, 2, -2)]
    assert [chain.check(0, n - 1, d) for d in claims] == [2, 2, 0, 0]
    assert chain.diff(0, n - 1) == float(total)


@given(
    d=st.floats(1e-17, 1e300) | st.floats(-1e300, -1e-17),
    tolerance=st.sampled_from([1e-200, 1e-9, 1, 1e200]),
)
def test_a_float_comes_back_as_it_went_in(rw, d, tolerance):
    for group in rw.Real(tolerance), rw.Ratio(tolerance):
        relations = rw.Relations(3, group, record=True)
        relations.relate(0, 1, d)
        relations.relate_many([0], [2], np.array([d]))
        assert relations.values()[1:].tolist() == [relations.explain(0, 2)[0].d] * 2 == [d, d]
        assert relations.diff(0, 1) == d


@given(whole=st.integers(-(2**75), 2**75), half=st.sampled_from([0, 1, -1]))
def test_a_result_is_the_nearest_float(rw, whole, half):
    relations = rw.Relations(2, rw.Real(1))
    whole = whole >> 22 << 22 | 1 << 21 if half else whole  # often midway between two floats
    exact = whole + Fraction(half, 2**100)
    relations.relate(0, 1, exact)
    assert relations.diff(0, 1) == relations.values()[1] == float(exact)
