"""Values as words that add as the values do, so that one kernel can search among any of them.

A number's fingerprint is its remainder by a prime, which two numbers share about once in 2⁶⁰. An
exact ratio's is a discrete logarithm. A clash could cost the search a row, but never a verdict: the
rows that it keeps are judged again.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import Any

from .._base.lazy import Array, np
from .._values.integers import Bits, Integers, Residues
from .._values.ratios import Quotients
from .._values.reals import Decimals
from .._values.storage import Storage
from .._values.vectors import Vectors

PRIME = 0x1B873593CC9E2D87  # far from the round numbers that data is made of
STRETCH = 2**64 / PRIME
_LANE_FACTOR = 0x0A0761D6478BD643  # any large number: a vector is a polynomial in it
_BLOCK = 1 << 14  # rows at a time, which stay in the cache

# The units modulo this prime have a subgroup of 2⁴⁸ members, in which logarithms are taken.
_FIELD = 4153 << 48 | 1  # The factor is odd, or x and -x would share a logarithm.
_GENERATOR = 3
_WINDOW, _WINDOWS = 12, 4
_LOGARITHMS = 1 << _WINDOW * _WINDOWS


def fingerprints(storage: Storage, column: Any) -> tuple[int, Array] | None:
    """The modulus by which they add, or 0 for XOR, and a word for each value; if there are any."""
    match storage:
        case Residues() | Bits():  # Each is its own, if it fits a word.
            words = storage.pack(column) if isinstance(column, list) else storage.table(column)
            return None if words is None else (storage.modulus, words.view("Q").reshape(-1, 1))
        case Integers() | Decimals() | Vectors():
            return PRIME, _modulo_prime(storage, column)
        case Quotients():
            words = np.fromiter(map(logarithm, column), np.uint64, len(column))
            return _LOGARITHMS, words.reshape(-1, 1)
    return None


def _modulo_prime(storage: Storage, column: Any) -> Array:
    """One word for each row."""
    lanes = _lane_by_lane(storage, column, 0)
    mixed = lanes[:, 0]
    for lane in lanes.T[1:]:
        mixed = (_times(mixed[:, None], _LANE_FACTOR, 0) + lane) % np.uint64(PRIME)
    return np.ascontiguousarray(mixed).reshape(-1, 1)


def on_a_circle(storage: Storage, column: Any, dropped: int) -> Array:
    """Each lane of each row in units of `2**dropped / STRETCH`, as words that wrap around.

    Small differences keep their size. Huge ones wrap at a prime, since floats are mostly 0 bits.
    """
    residues = _lane_by_lane(storage, column, dropped).view(np.int64)
    # Stretch the prime's circle to a word's, in two steps so that floats lose nothing.
    high, low = residues >> 31, residues & (2**31 - 1)
    whole, rest = divmod(2**95, PRIME)
    turns = high * whole + np.rint(high * (rest / PRIME) + low * STRETCH).astype(np.int64)
    words: Array = turns.view(np.uint64)
    return words


def _lane_by_lane(storage: Storage, column: Any, dropped: int) -> Array:
    """Each lane of each row without its `dropped` lowest bits, modulo `PRIME`."""
    lanes = np.size(storage.identity)
    if isinstance(column, list):
        numbers = [x for row in column for x in row] if np.ndim(storage.identity) else column
        residues = [(x >> dropped) % PRIME if type(x) is int else _of_fraction(x) for x in numbers]
        return np.array(residues, np.uint64).reshape(-1, lanes)
    words = storage.table(column).view(np.uint64).reshape(len(storage.table(column)) * lanes, -1)
    return _times(words, 1, dropped).reshape(-1, lanes)


def _of_fraction(number: Any) -> int:
    inverse = pow(number.denominator, -1, PRIME) if number.denominator % PRIME else 0
    return int(number.numerator * inverse % PRIME)


def _times(words: Array, factor: int, dropped: int) -> Array:
    """`(x >> dropped) * factor % PRIME`, for signed numbers `x` in rows of words, lowest first."""
    result, limbs = np.empty(len(words), np.int64), 2 * words.shape[1]
    for start in range(0, len(words), _BLOCK):
        block = words[start : start + _BLOCK].view(np.int64)
        # The total wraps around, but floats tell how many primes to take from it.
        total, primes = np.zeros(len(block), np.int64), np.zeros(len(block))
        for place in range(min(dropped // 32, limbs - 1), limbs):
            limb = block[:, place // 2] >> 32 * (place % 2)
            if place < limbs - 1:
                limb &= 0xFFFFFFFF
            limb >>= min(max(dropped - 32 * place, 0), 63)
            weight = (factor << max(32 * place - dropped, 0)) % PRIME
            total += limb * weight
            primes += limb * (weight / PRIME)
        result[start : start + _BLOCK] = (total - primes.astype(np.int64) * PRIME) % PRIME
    return result.view(np.uint64)


def logarithm(ratio: Fraction) -> int:
    """A number modulo `_LOGARITHMS`, so that two ratios share one about once in that many.

    It is read a window of bits at a time, from a table (Pohlig and Hellman, 1978).
    """
    top, bottom = (_unit(term) for term in ratio.as_integer_ratio())
    if top == bottom:
        return 0
    digits, undoing = _tables()
    rest = pow(top * pow(bottom, -1, _FIELD), _FIELD // _LOGARITHMS, _FIELD)
    found = 0
    for window, undo in enumerate(undoing):
        digit = digits[pow(rest, _LOGARITHMS >> _WINDOW * (window + 1), _FIELD)]
        found, rest = found | digit << _WINDOW * window, rest * undo[digit] % _FIELD
    return found


def _unit(term: int) -> int:
    while not term % _FIELD:
        term //= _FIELD
    return term % _FIELD


@cache
def _tables() -> tuple[dict[int, int], list[list[int]]]:
    """Each digit by its power, and per window what takes each digit out."""
    base = pow(_GENERATOR, _FIELD // _LOGARITHMS, _FIELD)
    digits = {power: digit for digit, power in enumerate(_powers(base, _LOGARITHMS >> _WINDOW))}
    return digits, [_powers(base, -1 << _WINDOW * window) for window in range(_WINDOWS)]


def _powers(base: int, exponent: int) -> list[int]:
    step, powers = pow(base, exponent, _FIELD), [1]
    while len(powers) < 1 << _WINDOW:
        powers.append(powers[-1] * step % _FIELD)
    return powers
