"""Our own logarithm and exponential, against `decimal`'s, which round correctly."""

import math
from decimal import Context, Decimal

import numpy as np

DIGITS = Context(prec=400)
RNG = np.random.default_rng(0)


def is_close(found, expected):
    return abs(found - float(expected)) <= 3 * math.ulp(float(expected))


def test_log(rw):
    numbers = [1, 2, 5e-324, 1.79e308, *10 ** RNG.uniform(-300, 300, 40)]
    numbers += [*RNG.uniform(0.5, 2, 80), *1 + RNG.normal(0, 1e-9, 20)]
    logarithms = rw._graphs.reproducible.log(np.array(numbers)).tolist()
    assert all(map(is_close, logarithms, (Decimal(x).ln() for x in numbers)))


def test_log1p(rw):
    for x in 1e-300, 1e-17, -1e-17, 1e-9, -0.3, 1, 1e300, -1 + 2**-53:
        assert is_close(rw._graphs.reproducible.log1p(x), DIGITS.ln(DIGITS.add(1, Decimal(x))))


def test_exp(rw):
    numbers = np.r_[0, RNG.uniform(-700, 700, 60), RNG.uniform(-1, 1, 60)]
    growth, power = rw._graphs.reproducible.split_exp(numbers)
    assert all(map(is_close, np.ldexp(1 + growth, power), (Decimal(x).exp() for x in numbers)))
    assert rw._graphs.reproducible.split_exp(np.array([1e-30]))[0].tolist() == [1e-30]
