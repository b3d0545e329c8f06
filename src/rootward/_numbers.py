"""Exact numbers from what users pass: int, Fraction, Decimal or text."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from operator import index
from typing import Any, SupportsIndex, TypeAlias

from ._errors import MAX_DIGITS, brief
from ._values.law import integer

Exact: TypeAlias = SupportsIndex | Fraction | Decimal | str

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)
_QUOTIENT = re.compile(r"([+-]?)(\d+) */ *(\d+)", re.ASCII)


def is_float(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, Rational)


def exact(value: Any) -> Fraction:
    """`value` as a Fraction of Python's own integers, which never wrap as NumPy's do."""
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value
    if isinstance(value, str | Decimal):
        return _parse(str(value).strip())
    if isinstance(value, Rational):
        return Fraction(index(value.numerator), index(value.denominator))
    if is_float(value):
        raise TypeError(
            f"a float is not exact: pass text such as '{value}', or Fraction(x) for its exact value"
        )
    try:
        return Fraction(integer(value))
    except TypeError:
        kind = type(value).__name__
        raise TypeError(f"expected an int, Fraction, Decimal or text, not {kind}") from None


def split_decimal(text: str) -> tuple[int, int] | None:
    """(m, e) for decimal text that means m * 10**e; None for other text."""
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
