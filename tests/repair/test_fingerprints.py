from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

PRIME = 4153 * 2**48 + 1
TERMS = st.integers(1, 10**30) | st.sampled_from([PRIME, 2 * PRIME**2, PRIME - 1])
RATIOS = st.builds(lambda p, q, sign: Fraction(p * sign, q), TERMS, TERMS, st.sampled_from([1, -1]))


@given(x=RATIOS, y=RATIOS)
def test_logarithms_add_as_ratios_multiply(rw, x, y):
    logs = rw._repair.fingerprints
    assert logs.logarithm(x * y) == (logs.logarithm(x) + logs.logarithm(y)) % 2**48


def test_everyday_ratios_have_logarithms_of_their_own(rw):
    ratios = {Fraction(p, q) for p in range(-40, 41) for q in range(1, 41) if p}
    ratios |= {Fraction(base) ** power for base in (2, 10) for power in range(-300, 300)}
    assert len(set(map(rw._repair.fingerprints.logarithm, ratios))) == len(ratios)
