"""Chance, logarithms and exponentials that come out the same on every machine and backend.

The last bit of NumPy's logarithm depends on the C library and the processor, and one bit can turn a
tie in the repair. These use only the four operations, and are within a few units in the last place.
"""

from functools import reduce
from math import factorial
from typing import Any

from .._base.lazy import Array, np

# The logarithm of 2 in two parts. The first has 32 bits, so its multiples are exact.
_LN2_HIGH, _LN2_LOW = 2977044471 / 2**32, 1.9082149292705877e-10
_WORD = 2**64 - 1
_ROOT_HALF = 0.7071067811865476
# Taylor's coefficients, from the last that matters to a float over the reduced range.
_ATANH_SERIES = [1 / power for power in range(21, 0, -2)]
_EXPM1_SERIES = [1 / factorial(power) for power in range(14, 0, -1)]


def log(x: Any) -> Array:
    """For positive, finite numbers."""
    mantissa, exponent = np.frexp(x)
    is_low = mantissa < _ROOT_HALF
    mantissa, exponent = np.where(is_low, 2 * mantissa, mantissa), exponent - is_low
    tangent = (mantissa - 1) / (mantissa + 1)
    rest = 2 * tangent * _polynomial(_ATANH_SERIES, tangent * tangent)
    return np.asarray(exponent * _LN2_HIGH + (exponent * _LN2_LOW + rest))


def log1p(x: float) -> float:
    """`log(1 + x)`, also where `1 + x` rounds."""
    total = 1 + x
    return float(log(total)) + (x - (total - 1)) / total


def split_exp(x: Array) -> tuple[Array, Array]:
    """`exp(x)` as `(1 + growth) * 2**power`: the growth, of a size below 0.42, and the power."""
    power = np.rint(x / _LN2_HIGH)
    rest = x - power * _LN2_HIGH - power * _LN2_LOW
    return rest * _polynomial(_EXPM1_SERIES, rest), power.astype(np.int64)


def _polynomial(coefficients: list[float], x: Any) -> Any:
    return reduce(lambda total, coefficient: total * x + coefficient, coefficients)


def scramble(x: int) -> int:
    """32 bits that look random: two rounds of multiplying by an odd number and folding."""
    x = x * 0x9E3779B97F4A7C15 & _WORD
    return ((x ^ x >> 32) * 0xD6E8FEB86659FD93 & _WORD) >> 32
