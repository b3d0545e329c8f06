"""Exact numbers from what users pass: int, Fraction, Decimal or text."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from operator import index
from typing import Any, Protocol, SupportsIndex, TypeAlias

from .errors import MAX_DIGITS, brief


class Quotient(Protocol):
    @property
    def numerator(self) -> SupportsIndex: ...

    @property
    def denominator(self) -> SupportsIndex: ...


Exact: TypeAlias = SupportsIndex | Quotient | Decimal | str

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)
_QUOTIENT = re.compile(r"([+-]?)(\d+) */ *(\d+)", re.ASCII)


def integer(value: object) -> int:
    """Convert any integer or boolean, NumPy's included, to a Python int."""
    try:
        return index(value)  # type: ignore[arg-type]
    except TypeError:
        if type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_"):
            return int(bool(value))
        raise


def is_decimal(value: object) -> bool:
    return isinstance(value, Decimal)


def is_float(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, Rational)


def exact(value: Any) -> Fraction:
    """Convert a number to a Fraction of Python's own integers, which never wrap."""
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value
    if isinstance(value, str | Decimal):
        return _parse(str(value).strip())
    if is_float(value):
        exactly = ", or Fraction(x) for its exact value" if isinstance(value, float) else ""
        raise TypeError(f"a float is not exact: pass text such as '{value}'{exactly}")
    try:
        if hasattr(value, "numerator") and hasattr(value, "denominator"):
            p, q = index(value.numerator), index(value.denominator)
        else:
            p, q = integer(value), 1
    except TypeError:
        raise TypeError(
            "expected an int, Fraction, Decimal or text, or an object with integer `numerator` "
            f"and `denominator`, not {type(value).__name__}"
        ) from None
    if not q:
        raise zero_denominator()
    return Fraction(p, q)


def ratio(value: Any) -> tuple[int, int]:
    """Give the lowest terms of what `exact` takes, or of a float's exact value."""
    if type(value) is Fraction:
        p, q = value.as_integer_ratio()
        if type(p) is type(q) is int:
            return p, q
    if not is_float(value):
        return exact(value).as_integer_ratio()
    if not hasattr(value, "as_integer_ratio"):
        kind = type(value).__name__
        raise TypeError(f"{kind} does not give its exact value: pass str(x) or float(x)")
    try:
        p, q = value.as_integer_ratio()
    except (OverflowError, ValueError):
        raise not_finite(value) from None
    return int(p), int(q)


def reduced_fraction(p: int, q: int) -> Fraction:
    """Make the Fraction p/q, which is known to be in lowest terms with q > 0.

    `Fraction(p, q)` would take their gcd, which costs more than the ascent that found them.
    """
    fraction = object.__new__(Fraction)
    try:
        fraction._numerator, fraction._denominator = p, q  # type: ignore[attr-defined]
    except AttributeError:  # The slots are private, so a later Python may rename them.
        return Fraction(p, q)
    return fraction


def split_decimal(text: str) -> tuple[int, int] | None:
    """Parse decimal text as (m, e), which means m * 10**e. Gives None for other text."""
    match = _DECIMAL.fullmatch(text)
    if not match:
        return None
    sign, whole, decimals, power = match.groups("")
    digits = whole + decimals
    exponent = int(power) if 0 < len(power) <= MAX_DIGITS else 0
    if len(digits) + abs(exponent) > MAX_DIGITS or len(power) > MAX_DIGITS:
        raise _too_long(text)
    return int(sign + digits), exponent - len(decimals)


def join_decimal(mantissa: int, exponent: int) -> Fraction:
    return Fraction(mantissa * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))


def not_finite(value: object) -> ValueError:
    what = "NaN" if "nan" in str(value).lower() else "infinity"
    return ValueError(f"{what} is not a finite number")


def zero_denominator() -> ValueError:
    return ValueError("the denominator is zero")


def _parse(text: str) -> Fraction:
    if decimal := split_decimal(text):
        return join_decimal(*decimal)
    if quotient := _QUOTIENT.fullmatch(text):
        sign, top, bottom = quotient.groups()
        if max(len(top), len(bottom)) > MAX_DIGITS:
            raise _too_long(text)
        if not int(bottom):
            raise ValueError(f"{brief(text)} divides by zero")
        return Fraction(int(sign + top), int(bottom))
    if text.lstrip("+-").lower() in ("nan", "snan", "inf", "infinity"):
        raise not_finite(text)
    raise ValueError(f"{brief(text)} is not a number")


def _too_long(text: str) -> ValueError:
    return ValueError(f"{brief(text)} has more than {MAX_DIGITS:,} digits, its exponent counted")
