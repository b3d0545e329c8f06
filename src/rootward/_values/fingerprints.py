"""Numbers as words that add as the numbers do, so that one kernel can search among any of them.

A number's fingerprint is its remainder by a prime. Two numbers share one about once in 2⁶⁰. That
could cost the repair's search a row, but never a verdict: the rows it keeps are judged again.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.lazy import Array
from .storage import PRIME, Storage

STRETCH = 2**64 / PRIME
_LANE_FACTOR = 0x0A0761D6478BD643  # any large number: a vector is a polynomial in it
_BLOCK = 1 << 14  # rows at a time, which stay in the cache


def modulo_prime(storage: Storage, column: Any) -> Array:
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
