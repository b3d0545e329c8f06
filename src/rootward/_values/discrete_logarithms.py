"""Discrete logarithms, which turn exact ratios into words that add as the ratios multiply.

The units modulo the prime have a subgroup of 2⁴⁸ members. A logarithm there is read twelve bits at
a time, from a table (Pohlig and Hellman, 1978).
"""

from fractions import Fraction
from functools import cache

_PRIME = 4153 << 48 | 1  # The factor is odd, or x and -x would share a logarithm.
_GENERATOR = 3
_WINDOW, _WINDOWS = 12, 4

MODULUS = 1 << _WINDOW * _WINDOWS


def logarithm(ratio: Fraction) -> int:
    """A number modulo `MODULUS`. Two ratios share one about once in that many."""
    top, bottom = (_unit(term) for term in ratio.as_integer_ratio())
    if top == bottom:
        return 0
    digits, undoing = _tables()
    rest = pow(top * pow(bottom, -1, _PRIME), _PRIME // MODULUS, _PRIME)
    found = 0
    for window, undo in enumerate(undoing):
        digit = digits[pow(rest, MODULUS >> _WINDOW * (window + 1), _PRIME)]
        found, rest = found | digit << _WINDOW * window, rest * undo[digit] % _PRIME
    return found


def _unit(term: int) -> int:
    while not term % _PRIME:
        term //= _PRIME
    return term % _PRIME


@cache
def _tables() -> tuple[dict[int, int], list[list[int]]]:
    """Each digit by its power, and per window what takes each digit out."""
    base = pow(_GENERATOR, _PRIME // MODULUS, _PRIME)
    digits = {power: digit for digit, power in enumerate(_powers(base, MODULUS >> _WINDOW))}
    return digits, [_powers(base, -1 << _WINDOW * window) for window in range(_WINDOWS)]


def _powers(base: int, exponent: int) -> list[int]:
    step, powers = pow(base, exponent, _PRIME), [1]
    while len(powers) < 1 << _WINDOW:
        powers.append(powers[-1] * step % _PRIME)
    return powers
