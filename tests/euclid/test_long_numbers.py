"""Numbers of many words climb by their leading bits. Plain Euclid says what must come out."""

import random
from fractions import Fraction as F
from itertools import islice
from math import gcd

import pytest

EDGES = [edge + off for edge in (2**31, 2**32, 2**63, 2**64, 2**128) for off in (-1, 0, 1)]
TERMS = {
    "all ones": lambda draw: 1,
    "ordinary": lambda draw: int(1 / (1 - draw.random())),
    "at the edges of words": lambda draw: draw.choice(EDGES),
    "ones and edges": lambda draw: draw.choice([1] * 60 + EDGES),
    "a few huge": lambda draw: 1 + draw.getrandbits(draw.choice([1] * 200 + [300, 2500])),
}


def value(terms):
    p, q = 1, 0
    for term in reversed(terms):
        p, q = term * p + q, p
    return F(p, q)


def euclid(x):
    p, q = x.as_integer_ratio()
    while q:
        yield p // q
        p, q = q, p % q


def neighbours(x, max_denominator, max_numerator):
    """The last convergent within the limits, and the last intermediate fraction after it."""
    a, b, c, d = 0, 1, 1, 0
    for term in euclid(x):
        if a + term * c > max_numerator or b + term * d > max_denominator:
            room = [
                (max_numerator - a) // c if c else term,
                (max_denominator - b) // d if d else term,
            ]
            inner = F(a + min(room) * c, b + min(room) * d)
            return tuple(sorted([inner, F(c, d)])) if d else (inner, None)
        a, b, c, d = c, d, a + term * c, b + term * d
    return x, x


@pytest.fixture(params=[(kind, bits) for kind in TERMS for bits in (70, 300, 1500, 9000)], ids=str)
def x(request):
    kind, bits = request.param
    draw, terms, before, size = random.Random(bits), [], 0, 1
    while size.bit_length() < bits:
        terms.append(TERMS[kind](draw))
        before, size = size, terms[-1] * size + before
    return value(terms)


def test_terms_and_convergents(rw, x):
    for signed in x, 1 / x, -x:
        terms = list(euclid(signed))
        assert rw.rationals.continued_fraction(signed) == terms
        found = list(rw.rationals.convergents(signed))
        assert len(found) == len(terms)
        for count in {1, len(terms) // 3 + 1, len(terms) - 1 or 1, len(terms)}:
            assert found[count - 1] == value(terms[:count])


def test_nearest_fractions(rw, x):
    draw, bits = random.Random(0), x.denominator.bit_length()
    terms = list(euclid(x))
    turning = value(terms[: len(terms) // 2 + 1]).denominator
    limits = [1 + draw.getrandbits(draw.randrange(bits + 2)) for _ in range(3)]
    for limit in [*limits, turning, turning + 1, turning - 1 or 1, x.denominator - 1 or 1]:
        assert rw.rationals.closest(-x, limit) == (-x).limit_denominator(limit)
        for target, top in (x, limit), (1 / x, limits[0]):
            found = rw.rationals.bracket(target, limit, max_numerator=top)
            assert found == neighbours(target, limit, top)


def test_the_stern_brocot_tree(rw, x):
    tree, terms = rw.stern_brocot, list(euclid(x))
    assert tree.depth(x) == sum(terms) - 1
    assert tree.from_path(tree.path(x)) == x
    start = terms[: len(terms) // 2]
    fork, left, right = (value(start + end) for end in ([4], [3, *terms], [4, *terms]))
    assert tree.lca(left, right) == rw.rationals.simplest_between(*sorted([left, right])) == fork
    assert tree.ancestor(right, sum(terms)) == fork


def test_checkers(rw, x):
    checkers, terms, scale = rw.checkers, list(euclid(x)), 3**90
    p, q = (scale * term for term in x.as_integer_ratio())
    start, half = (0, p, p + q), len(terms) // 4 * 2
    root = checkers.root(start)
    assert root == (q - scale, q, q + scale)
    assert checkers.distance(start, root) == checkers.depth(start) == sum(terms) - 1
    left, middle, right = checkers.ancestor(start, sum(terms[:half]))
    assert (F(middle - left, right - middle), left - middle + right) == (value(terms[half:]), q)
    assert checkers.distance(start, (left, middle, right)) == sum(terms[:half])


def test_reconstruction(rw, x):
    p, q = x.as_integer_ratio()
    modulus = 2 * max(p, q) ** 2 + 1  # the least that tells x from the rest
    while gcd(q, modulus) != 1:
        modulus += 1
    assert rw.rationals.reconstruct(-p * pow(q, -1, modulus), modulus) == -x


@pytest.mark.parametrize("before", [0, 1, 40, 3000])
@pytest.mark.parametrize("after", [0, 1, 40, 3000])
def test_a_single_huge_term(rw, before, after):
    terms = [1] * before + [2**6000 - 1] + [2] * after
    x = value(terms)
    assert rw.rationals.continued_fraction(x) == terms
    for limit in 2**2100, 2**7000:
        assert rw.rationals.closest(x, limit) == x.limit_denominator(limit)


def test_equal_long_gaps_are_a_root(rw):
    assert rw.checkers.depth((0, 7**3000, 2 * 7**3000)) == 0


def test_work_follows_the_answer_and_not_the_length(rw, monkeypatch):
    draw = random.Random(0)
    x = 1 + F(draw.getrandbits(100_000), 2**100_001)
    strides, stride = [], rw._euclid.leaps.short.stride
    monkeypatch.setattr(
        rw._euclid.leaps.short, "stride", lambda *pair: strides.append(1) or stride(*pair)
    )
    assert rw.rationals.simplest_between(x, 2) == F(3, 2)
    assert rw.stern_brocot.lca(x, 3) == 2
    first = list(islice(euclid(x), 20))
    assert list(islice(rw.rationals.convergents(x), 20))[-1] == value(first)
    assert 0 < len(strides) < 30
