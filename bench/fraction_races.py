import random
from fractions import Fraction

import numpy as np
import workloads
from by_hand_ascent import rationals
from graph_races import ALONE, THREADS, against_one_thread
from race import OURS, race

FRACTIONS, STANDARD, COUNT = "Fractions", "`Fraction.limit_denominator`", 20_000
DIVMOD, PLAIN, SYMPY, GMPY2 = "a `divmod` loop", "a plain loop", "SymPy", "a `divmod` loop on gmpy2"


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


@race(FRACTIONS, "`closest_many`, pairs of 62-bit integers", {STANDARD: 100}, answer=as_fractions)
def closest_to_pairs():
    tops, bottoms = np.random.default_rng(0).integers(2**61, 2**62, (2, COUNT))
    values = list(map(Fraction, tops.tolist(), bottoms.tolist()))
    return {
        OURS: lambda rw: rw.rationals.closest_many(tops, denominators=bottoms),
        STANDARD: lambda _: [x.limit_denominator(10**6) for x in values],
    }


@race(
    FRACTIONS, "`closest_many`, a list of floats and one `0`", {STANDARD: 20}, answer=as_fractions
)
def closest_to_a_mixed_list():
    values = [0, *np.random.default_rng(0).random(COUNT).tolist()]
    return {OURS: lambda rw: rw.rationals.closest_many(values), STANDARD: standard(values)}


def random_fractions(count, bound):
    draw = random.Random(0).randrange
    return [Fraction(draw(bound // 10, bound), draw(bound // 10, bound)) for _ in range(count)]


@race(FRACTIONS, "`closest`, 10,000 digits with a limit of 5,000", {STANDARD: 5})
def closest_to_a_long_fraction():
    [x], limit = random_fractions(1, 10**10_000), 10**5_000
    return {
        OURS: lambda rw: [rw.rationals.closest(x, limit)],
        STANDARD: lambda _: [x.limit_denominator(limit)],
    }


def divmod_terms(p, q):
    terms = []
    while q:
        term, rest = divmod(p, q)
        terms.append(term)
        p, q = q, rest
    return terms


for label, count, bound, goal in [
    ("64-bit terms", 2000, 2**64, 4),
    ("10,000 digits", 1, 10**10_000, 3),
]:

    @race(
        FRACTIONS,
        f"`continued_fraction`, {label}",
        {DIVMOD: goal, SYMPY: None, GMPY2: None},
        rounds=7,  # In the first few, the time to map fresh pages for the results is most of ours.
        answer=lambda expansions: [int(term) for terms in expansions for term in terms],
    )
    def continued_fraction(count=count, bound=bound):
        from gmpy2 import mpz
        from sympy.ntheory.continued_fraction import continued_fraction_periodic

        values = random_fractions(count, bound)
        pairs = [x.as_integer_ratio() for x in values]
        gmp_pairs = [(mpz(p), mpz(q)) for p, q in pairs]
        return {
            OURS: lambda rw: list(map(rw.rationals.continued_fraction, values)),
            DIVMOD: lambda _: [divmod_terms(p, q) for p, q in pairs],
            # SymPy's quickest way: its `continued_fraction` simplifies, and then calls this.
            SYMPY: lambda _: [continued_fraction_periodic(p, q) for p, q in pairs],
            GMPY2: lambda _: [divmod_terms(p, q) for p, q in gmp_pairs],
        }


@race(FRACTIONS, "`reconstruct`, modulo a 61-bit prime", {PLAIN: 4})
def reconstruct():
    prime = 2**61 - 1
    residues = [
        x.numerator * pow(x.denominator, -1, prime) % prime for x in random_fractions(COUNT, 10**9)
    ]

    def run(function):
        return [function(residue, prime) for residue in residues]

    return {
        OURS: lambda rw: run(rw.rationals.reconstruct),
        PLAIN: lambda _: run(rationals.reconstruct),
    }


@race(THREADS, "`closest_many`, 10⁶ floats, two threads", {ALONE: 1.8}, threads=2)
def closest_on_threads():
    values = np.random.default_rng(0).random(10**6)
    return against_one_thread(lambda rw: rw.rationals.closest_many(values))


@race(THREADS, "`distance_many`, 500,000 pairs of positions, two threads", {ALONE: 1.8}, threads=2)
def distance_on_threads():
    starts, goals = workloads.reachable_pairs(500_000)
    return against_one_thread(lambda rw: rw.checkers.distance_many(starts, goals))
