"""A column of numbers as people write them, read exactly; and exact numbers as text."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from ..._errors import brief
from ..._numbers import exact, join_decimal, split_decimal

Number = tuple[int, int] | Fraction  # (m, e) is m * 10**e

_GROUP_SPACES = " \u00a0\u202f\u2009'\u2019"
_NUMERIC = re.compile(rf"[-+−]?[.,]?[0-9][0-9.,{_GROUP_SPACES}]*([eE][-+]?[0-9]+|/ *[0-9]+)?|[-+]")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MARK_NAMES = {".": "point", ",": "comma"}


class BadNumber(Exception):
    def __init__(self, text: str, cause: str) -> None:
        self.text = text
        self.cause = cause


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def read_numbers(texts: list[str], mark: str | None, delimiter: str) -> list[Number]:
    """`mark` is the decimal mark, or None to take it from the whole column."""
    mark = mark or _find_mark(texts, delimiter)
    plain = re.compile(rf"([-+]?[0-9]{{1,18}})(?:[{mark}]([0-9]{{1,18}}))?").fullmatch
    numbers: list[Number] = []
    for text in texts:
        if match := plain(text):
            whole, decimals = match.groups("")
            numbers.append((int(whole + decimals), -len(decimals)))
        else:
            numbers.append(_read_unusual(text, mark))
    return numbers


def doubtful_point(texts: Iterable[str]) -> str | None:
    """An example, if every mark in the column is a point that might also group thousands."""
    example = None
    for text in texts:
        if "." in text or "," in text:
            if not _THOUSANDS_OR_DECIMALS.fullmatch(text):
                return None
            example = example or text
    return example


def as_fraction(number: Number) -> Fraction:
    return join_decimal(*number) if isinstance(number, tuple) else number


def exact_text(value: Fraction) -> str:
    """A decimal where one is exact, otherwise p/q."""
    p, q = value.as_integer_ratio()
    places = q.bit_length()
    if 10**places % q:
        return f"{p}/{q}"
    return scaled_text(p * 10**places // q, places)


def scaled_text(mantissa: int, places: int) -> str:
    whole, decimals = divmod(abs(mantissa), 10**places)
    text = f"{whole}.{decimals:0{places}}".rstrip("0").rstrip(".")
    return f"-{text}" if mantissa < 0 else text


def float_text(value: float) -> str:
    """Twelve digits, which hides the rounding that a chain of floats gathers."""
    return f"{Decimal(f'{value:.12g}'):f}" if 1e-9 < abs(value) < 1e15 else f"{value:.12g}"


def _find_mark(texts: list[str], delimiter: str) -> str:
    # Semicolons come from places that write 1.234 for a thousand and more.
    if delimiter != ";" and "," not in "".join(texts):
        return "."
    unclear: dict[str, str] = {}
    examples: dict[str, str] = {}
    grouping_seen = False
    for text in texts:
        if ("." in text or "," in text) and looks_numeric(text):
            mark = _mark_shown_by(text)
            if _THOUSANDS_OR_DECIMALS.fullmatch(text):
                unclear.setdefault(mark, text)
            else:
                examples.setdefault(mark, text)
                grouping_seen |= _other(mark) in text
    if len(examples) == 2:
        raise _mixed(*examples.values())
    for mark, example in examples.items():
        if _other(mark) in unclear and not grouping_seen:
            raise _mixed(example, unclear[_other(mark)])
        return mark
    if unclear:
        raise _unclear(*next(iter(unclear.items())))
    return "."


def _mark_shown_by(text: str) -> str:
    """The last mark is the decimal one, unless it is repeated, as in 1,234,567."""
    last = "." if text.rfind(".") > text.rfind(",") else ","
    return last if text.count(last) == 1 else _other(last)


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _mixed(first: str, second: str) -> BadNumber:
    cause = f"mixed decimal marks: {brief(second)} here, {brief(first)} elsewhere"
    return BadNumber(second, f"{cause}; correct one, or give --decimal . or --decimal ,")


def _unclear(mark: str, text: str) -> BadNumber:
    return BadNumber(
        text,
        f"{brief(text)} is ambiguous: give --decimal {mark} if the {_MARK_NAMES[mark]} is a "
        f"decimal mark, or --decimal {_other(mark)} if it groups thousands",
    )


def _read_unusual(text: str, mark: str) -> Number:
    """Signs, exponents, quotients and grouped thousands."""
    if not looks_numeric(text) or text in "+-":
        raise BadNumber(text, f"{brief(text)} is not a number")
    cleaned = text.replace("−", "-")
    grouping = f"[{_other(mark)}{_GROUP_SPACES}]"
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}({grouping}[0-9]{{2,3}})*{grouping}[0-9]{{3}}(?![0-9])"
    if whole := re.match(grouped, cleaned):
        cleaned = re.sub(grouping, "", whole[0]) + cleaned[whole.end() :]
    if _other(mark) in cleaned:
        cause = f"{brief(text)} is not a number with a decimal {_MARK_NAMES[mark]}"
        raise BadNumber(text, cause)
    cleaned = cleaned.replace(mark, ".")
    try:
        return split_decimal(cleaned) or exact(cleaned)
    except ValueError as error:
        raise BadNumber(text, str(error).replace(brief(cleaned), brief(text))) from None
