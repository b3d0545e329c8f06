"""Continued fractions, residues, searches and columns of pairs, against brute force."""

import math
import random
from decimal import Decimal
from fractions import Fraction as F
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fractions_within

NEAR_A_WORD = st.builds(
    lambda edge, off: edge + off, st.sampled_from([4, 2**32, 2**63, 2**64]), st.integers(-3, 3)
)
POSITIVE = NEAR_A_WORD | st.integers(1, 2**64)


@settings(max_examples=300)
@given(
    x=st.fractions()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.builds(F, POSITIVE, POSITIVE)
)
def test_terms_and_convergents_by_their_definition(rw, x):
    terms, rest = [math.floor(x)], F(x)
    while rest != terms[-1]:
        rest = 1 / (rest - terms[-1])
        terms.append(math.floor(rest))
    assert rw.rationals.continued_fraction(x) == terms
    convergents = list(rw.rationals.convergents(x))
    assert (len(convergents), convergents[-1]) == (len(terms), x)
    for count, convergent in enumerate(convergents[:8]):
        value = F(terms[count])
        for term in reversed(terms[:count]):
            value = term + 1 / value
        assert convergent == value


def test_every_residue_of_small_moduli(rw):
    for modulus in range(2, 260):
        limit = math.isqrt((modulus - 1) // 2)
        expected = {
            x.numerator * pow(x.denominator, -1, modulus) % modulus: x
            for x in fractions_within(limit, limit)
            if math.gcd(x.denominator, modulus) == 1
        }
        for residue in range(-1, modulus + 1):
            assert rw.rationals.reconstruct(residue, modulus) == expected.get(residue % modulus)


@pytest.mark.parametrize("limit", [22_341, 2**30, 2**31 - 1, 2**31, 3037000499, 3037000500, 2**70])
def test_reconstruction_at_the_very_limit(rw, limit):
    for modulus in 2 * limit**2 + 1, 2 * (limit + 1) ** 2 - 1:
        for x in F(limit), F(-1, limit), F(limit - 1, limit), F(-limit, limit - 1), F(limit + 1):
            if math.gcd(x.denominator, modulus) == 1:
                residue = x.numerator * pow(x.denominator, -1, modulus)
                assert (rw.rationals.reconstruct(residue, modulus) == x) == (x <= limit)


@settings(max_examples=300)
@given(
    turn=st.fractions(0, 12, max_denominator=12),
    strict=st.booleans(),
    bottom=st.integers(1, 9),
    top=st.none() | st.integers(1, 9),
)
def test_search_by_brute_force(rw, turn, strict, bottom, top):
    allowed, asked = [x for x in fractions_within(bottom, top or bottom**2) if x > 0], []

    def too_large(x):
        asked.append(x)
        return np.bool_(x > turn if strict else x >= turn)

    found = rw.stern_brocot.search(too_large, bottom, max_numerator=top)
    assert len(set(asked)) == len(asked) and set(asked) <= set(allowed)
    below = max((x for x in allowed if not too_large(x)), default=0)
    assert found == (below, min(filter(too_large, allowed), default=None))


@pytest.mark.parametrize(
    "test",
    [
        lambda x: True,
        lambda x: False,
        lambda x: x * x > x + 1,
        lambda x: x * x > 2,
        lambda x: x >= F(10**9 + 7, 10**18),
        lambda x: x > 1,
        lambda x: hash(x) % 3 == 0,  # not monotone
        lambda x: x.denominator % 2,
    ],
)
def test_search_asks_a_logarithmic_number_of_times(rw, test):
    asked, limit = [], 10**30
    below, above = rw.stern_brocot.search(
        lambda x: asked.append(x) or test(x), limit, max_numerator=limit
    )
    assert len(asked) <= 3 * math.log2(limit)
    assert not (below and test(below)) and (above is None or test(above))
    p, q = (1, 0) if above is None else above.as_integer_ratio()
    assert p * below.denominator - q * below.numerator == 1
    assert max(p + below.numerator, q + below.denominator) > limit


@pytest.mark.parametrize("kind", [KeyError, StopIteration])
def test_the_predicates_exception_passes_through(rw, kind):
    def broken(x):
        raise error

    error = kind("mine")
    with pytest.raises(kind) as caught:
        rw.stern_brocot.search(broken, 10)
    assert caught.value is error


def pairs(found):
    return list(zip(*(column.tolist() for column in found), strict=True))


@pytest.mark.parametrize(("bottom", "top"), [(1, 1), (1, 30), (4, 3), (7, 30), (12, 12)])
def test_small_pairs_by_brute_force(rw, bottom, top):
    rows = [(p, q) for p in range(-12, 13) for q in range(-12, 13) if q]
    tops, bottoms = np.array(rows, np.int8).T
    found = rw.rationals.closest_many(tops, bottom, max_numerator=top, denominators=bottoms)
    allowed = fractions_within(bottom, top)
    best = {
        x: min(allowed, key=lambda y: (abs(y - x), y.denominator, y))
        for x in {F(*row) for row in rows}
    }
    assert pairs(found) == [best[F(*row)].as_integer_ratio() for row in rows]


@pytest.mark.parametrize("limit", [10**6, 2**62, 2**63 - 1, 10**30])
@pytest.mark.parametrize("widest", [2**63 - 1, 2**64 - 1, 2**80])
def test_wide_pairs_are_exact(rw, limit, widest):
    draw = random.Random(0)
    terms = [1, -1, 6, 2**53 + 1, 3 * 2**61, -(2**63), 1 - 2**63, widest]
    terms += [draw.randrange(-(2**62), 2**62) for _ in range(12)]
    rows = [(p, q) for p in [0, *terms] for q in terms]
    tops, bottoms = map(list, zip(*rows, strict=True))
    found = rw.rationals.closest_many(tops, limit, denominators=bottoms)
    assert pairs(found) == [F(*row).limit_denominator(limit).as_integer_ratio() for row in rows]


@pytest.mark.parametrize("form", [tuple, lambda x: np.array(x, np.uint64)])
def test_pairs_from_any_column(rw, form):
    found = rw.rationals.closest_many(form([6]), denominators=form([4]))
    assert pairs(found) == [(3, 2)]
    assert pairs(rw.rationals.closest_many(form([]), denominators=form([]))) == []


def test_odd_rows_leave_the_rest_of_a_list_to_the_kernel(rw, monkeypatch):
    floats = np.random.default_rng(0).random(50)
    plain = [*floats, *floats.tolist(), 0, np.int32(3), np.float32(0.1), True, 2.0**60]
    odd = [2**53 + 1, np.int64(-(2**53) - 1), 10**400, F(1, 3), "0.1", Decimal("2.5")]
    late, ratio = [], rw._base.numbers.ratio
    monkeypatch.setattr(rw._euclid.closest_rows, "ratio", lambda x: late.append(x) or ratio(x))
    found = rw.rationals.closest_many(plain + odd)
    values = [F(x.item() if isinstance(x, np.generic) else x) for x in plain + odd]
    assert pairs(found) == [x.limit_denominator().as_integer_ratio() for x in values]
    assert late == odd


def test_any_object_with_integer_terms_is_a_fraction(rw):
    x = SimpleNamespace(numerator=np.int64(-710), denominator=np.int64(-226))
    assert rw.rationals.continued_fraction(x) == [3, 7, 16]
    assert rw.rationals.closest(x, 10) == rw.rationals.simplest_between(x, "3.15") == F(22, 7)
    assert pairs(rw.rationals.closest_many([x])) == [(355, 113)]
    assert rw.stern_brocot.depth(x) == 25


def test_results_are_ordinary_fractions(rw):
    x = rw.rationals.closest(-0.75)
    assert (type(x), hash(x), repr(x), x + 1) == (F, hash(-0.75), "Fraction(-3, 4)", 0.25)
