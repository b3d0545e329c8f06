"""Values as words that add as the values do, so that one kernel can search among any of them.

A number's fingerprint is its remainder by a prime, which two numbers share about once in 2⁶⁰. An
exact ratio's is a discrete logarithm. A clash could cost the search a row, but never a verdict: the
rows that it keeps are judged again.
"""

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
_VECTOR_BASE = 0x0A0761D6478BD643  # any large number: a vector is a polynomial in it
_BLOCK = 1 << 14  # rows at a time, which stay in the cache

# The units modulo this prime have a subgroup of 2⁴⁸ members, in which logarithms are taken.
_FIELD = 4153 << 48 | 1  # The factor is odd, or x and -x would share a logarithm.
_GENERATOR = 3  # no square modulo that prime, so one of its powers generates the subgroup
_WINDOW, _WINDOWS = 12, 4  # bits of a logarithm that one look-up gives, and look-ups
_LOGARITHMS = 1 << _WINDOW * _WINDOWS


def fingerprints(storage: Storage, column: Any) -> tuple[int, Array] | None:
    """Map each value to a word, and give the modulus by which those add, or 0 for XOR.

    Returns None for a storage that has no fingerprints.
    """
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
    """Reduce each number or vector to one word, modulo `PRIME`."""
    mixed, *others = _remainders(storage, column, 0).T
    for coordinate in others:
        mixed = (_times(mixed[:, None], _VECTOR_BASE, 0) + coordinate) % np.uint64(PRIME)
    return np.ascontiguousarray(mixed).reshape(-1, 1)


def wrapped_words(storage: Storage, column: Any, dropped: int) -> Array:
    """Express each coordinate in units of `2**dropped / STRETCH`, as words that wrap around.

    Small differences keep their size. Huge ones wrap at a prime, since floats are mostly 0 bits.
    """
    residues = _remainders(storage, column, dropped).view(np.int64)
    # Stretch the prime's circle to a word's, in two steps so that floats lose nothing:
    # r * 2**64 / PRIME = high * 2**95 / PRIME + low * STRETCH, for r = high * 2**31 + low.
    high, low = residues >> 31, residues & (2**31 - 1)
    whole, rest = divmod(2**95, PRIME)
    turns = high * whole + np.rint(high * (rest / PRIME) + low * STRETCH).astype(np.int64)
    words: Array = turns.view(np.uint64)
    return words


def _remainders(storage: Storage, column: Any, dropped: int) -> Array:
    """Reduce each coordinate, without its `dropped` lowest bits, modulo `PRIME`."""
    dims = np.size(storage.identity)
    if isinstance(column, list):
        numbers = [x for row in column for x in row] if np.ndim(storage.identity) else column
        residues = [(x >> dropped) % PRIME if type(x) is int else _of_fraction(x) for x in numbers]
        return np.array(residues, np.uint64).reshape(-1, dims)
    words = storage.table(column).view(np.uint64).reshape(len(storage.table(column)) * dims, -1)
    return _times(words, 1, dropped).reshape(-1, dims)


def _of_fraction(number: Any) -> int:
    """Reduce a fraction modulo `PRIME`."""
    inverse = pow(number.denominator, -1, PRIME) if number.denominator % PRIME else 0
    return int(number.numerator * inverse % PRIME)


def _times(words: Array, factor: int, dropped: int) -> Array:
    """Compute `(x >> dropped) * factor % PRIME`, for signed `x` in rows of words, lowest first."""
    result, limbs = np.empty(len(words), np.int64), 2 * words.shape[1]
    for start in range(0, len(words), _BLOCK):
        block = words[start : start + _BLOCK].view(np.int64)
        # Add up the 32-bit limbs, each times its place value modulo the prime.
        # The total wraps around, but floats tell how many primes to take from it.
        total, primes = np.zeros(len(block), np.int64), np.zeros(len(block))
        for place in range(min(dropped // 32, limbs - 1), limbs):
            limb = block[:, place // 2] >> 32 * (place % 2)
            if place < limbs - 1:
                limb &= 0xFFFFFFFF
            # Only the top limb keeps its sign, and the lowest loses the dropped bits.
            limb >>= min(max(dropped - 32 * place, 0), 63)
            weight = (factor << max(32 * place - dropped, 0)) % PRIME
            total += limb * weight
            primes += limb * (weight / PRIME)
        result[start : start + _BLOCK] = (total - primes.astype(np.int64) * PRIME) % PRIME
    return result.view(np.uint64)


def logarithm(ratio: Fraction) -> int:
    """Take a discrete logarithm, which two ratios share about once in `_LOGARITHMS`.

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
    """Reduce an integer modulo `_FIELD`, after taking out any factor that would make it 0."""
    while not term % _FIELD:
        term //= _FIELD
    return term % _FIELD


@cache
def _tables() -> tuple[dict[int, int], list[list[int]]]:
    """Tabulate each digit by its power, and per window what takes each digit out."""
    base = pow(_GENERATOR, _FIELD // _LOGARITHMS, _FIELD)
    digits = {power: digit for digit, power in enumerate(_powers(base, _LOGARITHMS >> _WINDOW))}
    return digits, [_powers(base, -1 << _WINDOW * window) for window in range(_WINDOWS)]


def _powers(base: int, exponent: int) -> list[int]:
    """List the powers of `base**exponent` modulo `_FIELD`, one for each digit."""
    step, powers = pow(base, exponent, _FIELD), [1]
    while len(powers) < 1 << _WINDOW:
        powers.append(powers[-1] * step % _FIELD)
    return powers
