"""Numbers as text: exactly for files, and readably for people."""

from decimal import Context, Decimal
from fractions import Fraction

_SHORT_FRACTION = 7  # characters, as in 355/113
_SHORT_DECIMAL = 30


def exact_text(value: Fraction) -> str:
    """A decimal where one is exact, otherwise p/q."""
    p, q = value.as_integer_ratio()
    if q == 1:
        return str(p)
    places = q.bit_length()
    if 10**places % q:
        return f"{p}/{q}"
    whole, decimals = divmod(abs(p) * 10**places // q, 10**places)
    return f"{'-' * (p < 0)}{whole}.{decimals:0{places}}".rstrip("0")


def rounded(value: Fraction, digits: int) -> Decimal:
    context = Context(prec=digits)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)


def decimal_text(value: Decimal) -> str:
    return f"{value:f}" if not value or -10 < value.adjusted() < 21 else f"{value:e}"


def rounded_text(value: Fraction, digits: int) -> str:
    return decimal_text(rounded(value, digits))


def readable_text(value: Fraction, digits: int) -> str:
    """Exact if that is short; otherwise a decimal of so many digits, marked if it was cut."""
    text = exact_text(value)
    if len(text) <= (_SHORT_FRACTION if "/" in text else _SHORT_DECIMAL):
        return text
    short = rounded(value, digits)
    return decimal_text(short) if short == value else f"about {decimal_text(short)}"


def magnitude(value: Fraction) -> int:
    """The power of ten of the leading digit."""
    return rounded(value, 30).adjusted()


def digits_to_show(value: Fraction, step: Fraction) -> int:
    """How many digits of `value` reach down to the leading digit of `step`."""
    return magnitude(value) - magnitude(step) + 1 if value and step else 1


def float_text(value: float) -> str:
    """The shortest decimal that is read back as `value`."""
    text = repr(value + 0.0)  # never -0.0
    return decimal_text(Decimal(text).normalize()) if "e" in text else text.removesuffix(".0")
