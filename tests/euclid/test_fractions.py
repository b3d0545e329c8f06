import math
import numbers
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fractions_within

SMALL = st.fractions(-15, 15, max_denominator=40)
POSITIVE = st.builds(F, st.integers(1, 60), st.integers(1, 60))
LIMITS = st.sampled_from([1, 2, 7, 1000, 10**6, 2**32 - 1, 2**53, 2**62, 2**63 - 1, 2**63, 10**400])


@settings(max_examples=500)
@given(x=st.floats(allow_nan=False, allow_infinity=False) | st.fractions() | SMALL, limit=LIMITS)
def test_closest_equals_limit_denominator(rw, x, limit):
    assert rw.rationals.closest(x, limit) == F(x).limit_denominator(limit)


@pytest.mark.parametrize("limit", [1, 10**6, 2**40, 2**63 - 1, 10**30])
def test_closest_many_at_every_magnitude(rw, limit):
    draws = np.random.default_rng(limit % 1000)
    x = np.concatenate(
        [
            draws.uniform(-1, 1, 2000) * 2.0 ** draws.integers(-80, 70, 2000),
            2.0 ** np.arange(-70, 70),
            np.nextafter(0.5 / limit, [0, 1]),
            [0.0, -0.0, 5e-324, 1e308, -(2.0**63), 0.5 / limit],
        ]
    )
    found = [array.tolist() for array in rw.rationals.closest_many(x, limit)]
    expected = [F(value).limit_denominator(limit).as_integer_ratio() for value in x.tolist()]
    assert list(zip(*found, strict=True)) == expected


@settings(max_examples=300)
@given(x=SMALL | st.floats(-15, 15), bottom=st.integers(1, 9), top=st.integers(1, 9))
def test_limits_by_brute_force(rw, x, bottom, top):
    allowed, exact = fractions_within(bottom, top), F(x)
    best = min(allowed, key=lambda y: (abs(y - exact), y.denominator, y))
    assert rw.rationals.closest(x, bottom, max_numerator=top) == best
    [p], [q] = rw.rationals.closest_many([x], bottom, max_numerator=top)
    assert (p, q) == best.as_integer_ratio()
    below = max((y for y in allowed if y <= exact), default=None)
    above = min((y for y in allowed if y >= exact), default=None)
    assert rw.rationals.bracket(x, bottom, max_numerator=top) == (below, above)


@settings(max_examples=300)
@given(
    low=st.none() | SMALL,
    width=st.none() | st.fractions(0, 2, max_denominator=50),
    inclusive=st.booleans(),
)
def test_simplest_between_by_brute_force(rw, low, width, inclusive):
    high = None if width is None else (low or -1) + width
    if low is not None and high is not None and (low > high or (low == high and not inclusive)):
        with pytest.raises(ValueError, match="empty"):
            rw.rationals.simplest_between(low, high, inclusive=inclusive)
        return
    start, end = -20 if low is None else low, 20 if high is None else high
    for q in range(1, 10_000):
        tried = [F(p, q) for p in range(math.ceil(start * q), math.floor(end * q) + 1)]
        if inside := [x for x in tried if inclusive or start < x < end]:
            break
    assert rw.rationals.simplest_between(low, high, inclusive=inclusive) == min(inside, key=abs)


def descent(x):
    """One step at a time: each node with its bounds, and the side taken to reach it."""
    low, high, side = (0, 1), (1, 0), ""
    while True:
        node = low[0] + high[0], low[1] + high[1]
        yield side, F(*node), (F(*low), F(*high) if high[1] else None)
        if F(*node) == x:
            return
        low, high, side = (node, high, "R") if F(*node) < x else (low, node, "L")


@given(x=POSITIVE, y=POSITIVE)
def test_the_tree_against_single_steps(rw, x, y):
    tree = rw.stern_brocot
    sides, nodes, bounds = zip(*descent(x), strict=True)
    assert "".join(side * run for side, run in tree.path(x)) == "".join(sides)
    assert tree.from_path(tree.path(x)) == tree.from_path((side, 1) for side in sides[1:]) == x
    assert (tree.depth(x), tree.bounds(x)) == (len(nodes) - 1, bounds[-1])
    assert [tree.ancestor(x, steps) for steps in range(len(nodes))] == list(nodes[::-1])
    assert tree.lca(x, y) == [node for _, node, _ in descent(y) if node in nodes][-1]


def test_hard_cases(rw):
    closest, simplest = rw.rationals.closest, rw.rationals.simplest_between
    assert rw.stern_brocot.path(F(1, 10**18)) == [("L", 10**18 - 1)]
    assert rw.stern_brocot.depth("1e3999") == 10**3999 - 1
    assert (closest("3.43", 51), closest(Decimal("-842.477"), 725)) == (F(175, 51), F(-494534, 587))
    assert closest(2.5e-32, 2**32 - 1) == 0
    assert closest(F(np.int64(24274009), 1604460), 1000) == F(9728, 643)
    assert closest(F(1819831678027117, 2**53), max_numerator=1000) == F(376, 1861)
    for form in F, float:
        ties = [(0.5, 1), (1.5, 1), (-0.5, 1), (0.25, 2), (0.75, 2)]
        assert [closest(form(x), limit) for x, limit in ties] == [0, 1, -1, 0, 1]
    assert (simplest("0.165", "0.175"), simplest(0, F(1, 10**6))) == (F(1, 6), F(1, 1000001))


def test_columns_are_taken_at_their_exact_values(rw):
    for column, exact in [
        (np.array([0.1], np.float32), F(13421773, 2**27)),
        (np.array([0.1, 0.0], ">f8")[::2], F(0.1)),
        (np.array([2**53 + 1]), 2**53 + 1),
        ([2**53 + 1, 0.5], 2**53 + 1),
    ]:
        numerators, denominators = rw.rationals.closest_many(column, 2**62)
        assert (F(int(numerators[0]), int(denominators[0])), numerators.dtype) == (exact, np.int64)


Terms = namedtuple("Terms", "numerator denominator")


@numbers.Real.register
class OpaqueReal:
    """As mpmath's numbers are: real, and with no `as_integer_ratio`."""


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("closest(math.nan)", ValueError, "NaN"),
        ("bracket(-math.inf, 5)", ValueError, "infinity"),
        ("closest(Decimal('NaN'))", ValueError, "NaN"),
        ("closest_many([1.0, math.inf, math.nan])", ValueError, "row 1: infinity"),
        ("closest_many([1, 2], denominators=[1, 0])", ValueError, "row 1: the denominator is zero"),
        ("closest_many([2**70], denominators=[0])", ValueError, "row 0: the denominator is zero"),
        ("closest_many([1, 2], denominators=[1, None])", TypeError, "row 1: .*denominator is miss"),
        ("closest_many([1, 2], denominators=np.array([1, np.nan]))", TypeError, "row 1: .*missing"),
        ("closest_many([1, 2.5], denominators=[1, 2])", TypeError, "row 1: .*integer, not float"),
        ("closest_many([1, 2], denominators=[1])", ValueError, "2 numerators but 1 denom"),
        ("closest(Terms(1, 0))", ValueError, "denominator is zero"),
        ("closest(Terms(0.5, 1))", TypeError, "integer `numer"),
        ("closest(OpaqueReal(), 100)", TypeError, r"pass str\(x\) or float\(x\)"),
        ("closest(1j)", TypeError, "expected an int, Fraction"),
        ("continued_fraction(math.inf)", ValueError, "infinity"),
        ("convergents(None)", TypeError, "NoneType"),
        ("reconstruct(0, 1)", ValueError, "modulus must be at least 2"),
        ("reconstruct(0.5, 7)", TypeError, "float"),
        ("search(bool, 0)", ValueError, "max_denominator"),
        ("search(bool, 5, max_numerator=-1)", ValueError, "max_numerator"),
        ("closest(1, 0)", ValueError, "max_denominator"),
        ("closest_many([], max_numerator=0)", ValueError, "max_numerator"),
        ("closest(1, 1e6)", TypeError, "float"),
        ("closest('1e999999999')", ValueError, "4,000 digits"),
        ("closest(Decimal('1e-999999999'))", ValueError, "4,000 digits"),
        ("closest('1/' + '1' * 4001)", ValueError, "4,000 digits"),
        ("closest('1/0')", ValueError, "zero"),
        ("closest('pi')", ValueError, "not a number"),
        ("simplest_between(0.1, 1)", TypeError, "text such as '0.1'"),
        ("path(0.1)", TypeError, "text such as '0.1'"),
        ("depth(0)", ValueError, "positive"),
        ("ancestor(2, 2)", ValueError, "past the root"),
        ("from_path([('X', 1)])", ValueError, "'L' or 'R'"),
        ("from_path([('L', -1)])", ValueError, "negative"),
    ],
)
def test_errors_name_the_cause(rw, call, error, message):
    with pytest.raises(error, match=message):
        eval(call, {**globals(), **vars(rw.rationals), **vars(rw.stern_brocot)})
