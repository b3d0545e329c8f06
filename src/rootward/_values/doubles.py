"""Floats with their rounding errors kept. marshalling.pxd and arithmetic.pxd round alike."""

import math
import sys
from fractions import Fraction
from typing import Any

from .._base.errors import brief
from .._base.numbers import exact, is_float, not_finite

# A residual may pass the tolerance by this share of it. That is more than rounding can gather
# along the longest chain, so one of exactly the tolerance always agrees.
SLACK = Fraction(1, 2**32)

SMALL, LARGE = 2.0**-900, 2.0**900  # Between these, a product's error is a float too.

_WHOLE = 2.0**64
_SPLITTER = 2.0**27 + 1  # Veltkamp's: it splits a float into two halves of 26 bits
POWERS_OF_TEN = [float(10**places) for places in range(23)]  # all that floats hold exactly


def measurement(value: Any) -> float | Fraction:
    """Check a number: give a finite float, or any other exactly, within the range of floats."""
    if isinstance(value, float) or is_float(value):
        if not math.isfinite(value):
            raise not_finite(value)
        return float(value)
    number = exact(value)
    if number and not math.ulp(0.0) <= abs(number) <= sys.float_info.max:
        raise ValueError(f"{brief(value)} is beyond the range of floats")
    return number


def as_printed(number: Any) -> Fraction:
    return Fraction(repr(float(number))) if is_float(number) else Fraction(number)


def product_error(x: float, y: float) -> float:
    """Give exactly what rounding takes from `x * y`, away from the range's ends (Dekker, 1971)."""
    x_high, y_high = x * _SPLITTER, y * _SPLITTER
    x_high -= x_high - x
    y_high -= y_high - y
    x_low, y_low = x - x_high, y - y_high
    return x_high * y_high - x * y + x_high * y_low + x_low * y_high + x_low * y_low


def as_written(x: float) -> float | Fraction:
    """Give the decimal of up to 15 digits that `x` was read from, or else `x`.

    So 0.1 counts as a tenth, as whoever wrote it meant. A whole float that fits 64 bits counts as
    itself, since it may be a timestamp that was cast.
    """
    if (x.is_integer() and abs(x) < _WHOLE) or float(f"{x:.15g}") != x:
        return x
    return as_printed(x)


def written_error(x: float) -> float:
    """Compute `as_written(x) - x` in floats; 0 near the ends of their range."""
    decimal_exponent = (math.frexp(x)[1] - 1) * 78913 >> 18  # 78913 / 2**18 is log10(2).
    places = 14 - decimal_exponent  # the decimal places of 15 significant digits
    if not 0 < places <= 22:
        is_far = SMALL < abs(x) < LARGE and not 1 < abs(x) < _WHOLE
        return _far_error(x, places) if is_far else 0.0
    power = POWERS_OF_TEN[places]
    digits = float(round(x * power))
    if digits / power != x:  # No decimal of so few digits is read as x.
        return 0.0
    return (digits - x * power - product_error(x, power)) / power


def _far_error(x: float, places: int) -> float:
    """Compute `written_error` where the power of ten needs two floats, `power` and `rest`."""
    power, rest = POWERS_OF_TEN[abs(places) % 22], 0.0
    for _ in range(abs(places) // 22):
        power, rest = power * 1e22, rest * 1e22 + product_error(power, 1e22)
    scaled = x * power if places > 0 else x / power
    digits = float(round(scaled) if abs(scaled) < 1e15 else 10 * round(scaled / 10))
    if places > 0:
        error = (digits - x * power - product_error(x, power) - x * rest) / power
    else:
        error = digits * power - x + product_error(digits, power) + digits * rest
    return error if x + error == x else 0.0
