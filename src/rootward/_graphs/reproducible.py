"""A hash, logarithms and exponentials that come out the same on every machine and backend.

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
    """Take the natural logarithm of positive, finite numbers."""
    mantissa, exponent = np.frexp(x)
    is_low = mantissa < _ROOT_HALF
    mantissa, exponent = np.where(is_low, 2 * mantissa, mantissa), exponent - is_low
    # log(m) = 2 atanh(z) for z = (m - 1) / (m + 1), and |z| < 0.18 for m between √½ and √2.
    z = (mantissa - 1) / (mantissa + 1)
    rest = 2 * z * _polynomial(_ATANH_SERIES, z * z)
    return np.asarray(exponent * _LN2_HIGH + (exponent * _LN2_LOW + rest))


def log1p(x: float) -> float:
    """Compute `log(1 + x)`, also where `1 + x` rounds."""
    total = 1 + x
    return float(log(total)) + (x - (total - 1)) / total


def split_exp(x: Array) -> tuple[Array, Array]:
    """Split `exp(x)` into `(1 + growth) * 2**power`, with a growth of a size below 0.42."""
    power = np.rint(x / _LN2_HIGH)
    rest = x - power * _LN2_HIGH - power * _LN2_LOW
    return rest * _polynomial(_EXPM1_SERIES, rest), power.astype(np.int64)


def _polynomial(coefficients: list[float], x: Any) -> Any:
    """Evaluate a polynomial by Horner's rule. Its highest coefficient comes first."""
    return reduce(lambda total, coefficient: total * x + coefficient, coefficients)


def scramble(x: int) -> int:
    """Hash a word to 32 bits that look random, by two rounds of multiplying and folding.

    Any odd multipliers with well mixed bits would do. The first is 2⁶⁴ over the golden ratio.
    """
    x = x * 0x9E3779B97F4A7C15 & _WORD
    return ((x ^ x >> 32) * 0xD6E8FEB86659FD93 & _WORD) >> 32
