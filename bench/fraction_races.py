from fractions import Fraction

import numpy as np
from race import OURS, race

FRACTIONS, STANDARD, COUNT = "Fractions", "`Fraction.limit_denominator`", 20_000


def standard(values):
    return lambda _: [Fraction(x).limit_denominator(10**6) for x in values]


def as_fractions(result):
    if isinstance(result, list):
        return result
    return list(map(Fraction, *(column.tolist() for column in result)))


@race(FRACTIONS, "`closest`, random floats", {STANDARD: 5})
def closest():
    values = np.random.default_rng(0).random(COUNT).tolist()
    return {OURS: lambda rw: list(map(rw.rationals.closest, values)), STANDARD: standard(values)}


for label, spread, goal in [
    ("random floats", lambda x: x, 40),
    ("magnitudes 10⁻⁶ to 10⁶", lambda x: 10 ** (12 * x - 6), 20),
]:

    @race(FRACTIONS, f"`closest_many`, {label}", {STANDARD: goal}, answer=as_fractions)
    def closest_many(spread=spread):
        values = spread(np.random.default_rng(0).random(COUNT))
        return {
            OURS: lambda rw: rw.rationals.closest_many(values),
            STANDARD: standard(values.tolist()),
        }
