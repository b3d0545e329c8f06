"""A column of numbers as people write them, read exactly."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..wording import quoted
from .columns import Array, Texts
from .decimals import Shape, read_decimals

MAX_DIGITS = 4000  # as in the library
EXACT_POWER = 22  # the largest power of ten that a float holds
EXACT_INTEGERS = 2**53  # Below this, a float holds every whole number.

Number = tuple[int, int] | Fraction  # (m, e) is m * 10**e

_GROUP_SPACES = " \u00a0\u202f\u2009'\u2019"
_MINUSES = str.maketrans("−–", "--")
_NUMERIC = re.compile(
    rf"[-+−–]?[.,]?[0-9][0-9.,{_GROUP_SPACES}]*([eE][-+−]?[0-9]+|/ *[0-9]+)?|[-+−–]"
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DECIMAL = re.compile(r"[-+]?[0-9]*+\.?[0-9]*+([eE][-+]?[0-9]+)?")
_QUOTIENT = re.compile(r"([-+]?[0-9]+) */ *([0-9]+)")
_MARK_NAMES = {".": "point", ",": "comma"}


class UnclearMark(Exception):
    def __init__(self, row: int, cause: str) -> None:
        self.row = row
        self.cause = cause


@dataclass
class Numbers:
    """Row i holds `mantissas[i] * 10**exponents[i]`, unless it is among the `others`."""

    mantissas: Array
    exponents: Array
    others: dict[int, Fraction] = field(default_factory=dict)  # their mantissas hold their signs

    def __len__(self) -> int:
        return len(self.mantissas)

    def __getitem__(self, row: int) -> Fraction:
        if row in self.others:
            return self.others[row]
        return fraction(self.mantissas.item(row), self.exponents.item(row))

    @classmethod
    def joined(cls, parts: Sequence["Numbers"]) -> "Numbers":
        if len(parts) == 1:
            return parts[0]
        others: dict[int, Fraction] = {}
        start = 0
        for part in parts:
            others |= {start + row: value for row, value in part.others.items()}
            start += len(part)
        mantissas = np.concatenate([part.mantissas for part in parts])
        return cls(mantissas, np.concatenate([part.exponents for part in parts]), others)

    def rough_floats(self) -> Array:
        """Within a few units in the last place, or infinity."""
        mantissas, exponents = self.mantissas.astype(np.float64), self.exponents
        with np.errstate(all="ignore"):
            scales = 10.0 ** abs(exponents).astype(np.float64)
            values: Array = np.where(exponents < 0, mantissas / scales, mantissas * scales)
        values[self.mantissas == 0] = 0  # even as 0e999
        for row, value in self.others.items():
            values[row] = value if abs(value) <= sys.float_info.max else mantissas[row] * np.inf
        return values

    def floats(self) -> Array:
        """What `float` gives for each text."""
        values = self.rough_floats()
        # One product or quotient of two exact floats is rounded rightly (Clinger, 1990).
        is_rough = (abs(self.mantissas) > EXACT_INTEGERS) | (abs(self.exponents) > EXACT_POWER)
        pairs = zip(
            self.mantissas[is_rough].tolist(), self.exponents[is_rough].tolist(), strict=True
        )
        values[is_rough] = [float(f"{mantissa}e{exponent}") for mantissa, exponent in pairs]
        return values

    def put(self, row: int, number: Number) -> None:
        if isinstance(number, tuple):
            mantissa, exponent = number
            while exponent < 0 and not mantissa % 10:
                mantissa, exponent = mantissa // 10, exponent + 1
            if not abs(mantissa) >> 63:
                self.mantissas[row], self.exponents[row] = mantissa, exponent
                return
            number = fraction(mantissa, exponent)
        self.others[row] = number
        self.mantissas[row], self.exponents[row] = (number > 0) - (number < 0), 0

    def kept(self, wanted: Array) -> "Numbers":
        if wanted.all():
            return self
        places = wanted.cumsum() - 1
        others = {places.item(row): value for row, value in self.others.items() if wanted[row]}
        return Numbers(self.mantissas[wanted], self.exponents[wanted], others)


def fraction(mantissa: int, exponent: int) -> Fraction:
    return Fraction(mantissa * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))


def exact(text: str) -> Fraction:
    """A number in an option. Raises ValueError, with a message for the user."""
    if "," in text:
        raise ValueError(f"{quoted(text)} is not a number with a decimal point")
    number = _read_unusual(text.strip(), ".")
    return fraction(*number) if isinstance(number, tuple) else number


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """As `looks_numeric`, but a bare sign is not enough."""
    return looks_numeric(cell) and (len(cell) > 1 or cell.isdigit())


def all_numbers(texts: Texts) -> bool:
    return all(is_number(texts[row]) for row in Numerals(texts).rows_shaped(Shape.UNUSUAL))


class Numerals:
    """The texts of a column, of which the ordinary ones are already read."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        mantissas, exponents, shapes = read_decimals(texts)
        self._numbers = Numbers(mantissas, exponents)
        self._shapes = shapes

    def rows_shaped(self, *shapes: Shape) -> list[int]:
        return list(np.flatnonzero(np.isin(self._shapes, shapes)).tolist())

    def doubtful_point(self) -> str | None:
        """An example, if every mark in the column is a point that might also group thousands."""
        marked = [text for _, text in self._marked_texts()]
        return marked[0] if marked and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, marked)) else None

    def find_mark(self, delimiter: str) -> str:
        """The decimal mark, from the whole column. Cells that have types have no delimiter."""
        marked = self._marked_texts()
        # Semicolons come from places that write 1.234 for a thousand and more.
        if delimiter != ";" and not any("," in text for _, text in marked):
            return "."
        unclear: dict[str, tuple[int, str]] = {}
        examples: dict[str, tuple[int, str]] = {}
        grouping_seen = False
        for row, text in marked:
            mark = _mark_shown_by(text)
            if _THOUSANDS_OR_DECIMALS.fullmatch(text) and (delimiter or mark == ","):
                unclear.setdefault(mark, (row, text))
            else:
                examples.setdefault(mark, (row, text))
                grouping_seen |= _other(mark) in text
        if len(examples) == 2:
            raise _mixed(*examples.values())
        for mark, example in examples.items():
            if _other(mark) in unclear and not grouping_seen:
                raise _mixed(example, unclear[_other(mark)])
            return mark
        for mark, (row, text) in unclear.items():
            raise _unclear(mark, row, text)
        return "."

    def read(self, mark: str, refuse: Callable[[int, str], None]) -> Numbers:
        """Each row that is no number is passed to `refuse`, with the cause, and holds 1."""
        other = Shape.COMMA if mark == "." else Shape.POINT
        doubtful = Shape.COMMA_OR_THOUSANDS if mark == "." else Shape.POINT_OR_THOUSANDS
        rows = self.rows_shaped(other, doubtful, Shape.UNUSUAL)
        return self._finish(rows, lambda text: _read_unusual(text, mark), refuse)

    def read_signs(self, refuse: Callable[[int, str], None]) -> Numbers:
        """As `read`, but right only in sign. No mark can change that, so each may have its own."""
        return self._finish(self.rows_shaped(Shape.UNUSUAL), _read_signed, refuse)

    def _finish(
        self, rows: list[int], read: Callable[[str], Number], refuse: Callable[[int, str], None]
    ) -> Numbers:
        read = lru_cache(1024)(read)
        for row in rows:
            try:
                self._numbers.put(row, read(self._texts[row]))
            except ValueError as error:
                self._numbers.put(row, (1, 0))
                refuse(row, str(error))
        return self._numbers

    def _marked_texts(self) -> list[tuple[int, str]]:
        """Each unusual number with a point or a comma, and the first of every other shape."""
        shapes = Shape.POINT, Shape.COMMA, Shape.POINT_OR_THOUSANDS, Shape.COMMA_OR_THOUSANDS
        firsts = [int(has.argmax()) for shape in shapes if (has := self._shapes == shape).any()]
        rows = sorted(firsts + self.rows_shaped(Shape.UNUSUAL))
        marked = [(row, text) for row in rows if {".", ","} & set(text := self._texts[row])]
        return [(row, text) for row, text in marked if looks_numeric(text)]


def _mark_shown_by(text: str) -> str:
    """The last mark is the decimal one, unless it is repeated, as in 1,234,567."""
    last = "." if text.rfind(".") > text.rfind(",") else ","
    return last if text.count(last) == 1 else _other(last)


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _mixed(first: tuple[int, str], second: tuple[int, str]) -> UnclearMark:
    cause = f"mixed decimal marks: {quoted(second[1])} here, {quoted(first[1])} elsewhere"
    return UnclearMark(second[0], f"{cause}; correct one, or give --decimal . or --decimal ,")


def _unclear(mark: str, row: int, text: str) -> UnclearMark:
    return UnclearMark(
        row,
        f"{quoted(text)} is ambiguous: give --decimal {mark} if the {_MARK_NAMES[mark]} is a "
        f"decimal mark, or --decimal {_other(mark)} if it groups thousands",
    )


def _read_signed(text: str) -> Number:
    if text.translate(_MINUSES) in ("+", "-"):
        return (1 if text == "+" else -1), 0
    return _read_unusual(text, _mark_shown_by(text))


def _read_unusual(text: str, mark: str) -> Number:
    """Long numbers, typographic signs, quotients and grouped thousands."""
    cleaned = text.translate(_MINUSES)
    if not looks_numeric(text) or cleaned in "+-":
        raise ValueError(f"{quoted(text)} is not a number")
    grouping = f"[{_other(mark)}{_GROUP_SPACES}]"
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}({grouping}[0-9]{{2,3}})*{grouping}[0-9]{{3}}(?![0-9])"
    if whole := re.match(grouped, cleaned):
        cleaned = re.sub(grouping, "", whole[0]) + cleaned[whole.end() :]
    if _other(mark) in cleaned:
        raise ValueError(f"{quoted(text)} is not a number with a decimal {_MARK_NAMES[mark]}")
    return _read_plain(cleaned.replace(mark, "."), text)


def _read_plain(plain: str, written: str) -> Number:
    """A decimal with a point, or a quotient of two whole numbers."""
    too_long = ValueError(f"{quoted(written)} has more than {MAX_DIGITS:,} digits")
    if quotient := _QUOTIENT.fullmatch(plain):
        if max(map(len, quotient.groups())) > MAX_DIGITS:
            raise too_long
        if not int(quotient[2]):
            raise ValueError(f"{quoted(written)} has a zero denominator")
        return Fraction(int(quotient[1]), int(quotient[2]))
    if not _DECIMAL.fullmatch(plain):
        raise ValueError(f"{quoted(written)} is not a number")
    try:
        sign, digits, exponent = Decimal(plain).as_tuple()
    except InvalidOperation:  # an exponent of twenty digits
        raise too_long from None
    if max(len(digits) + max(int(exponent), 0), -int(exponent)) > MAX_DIGITS:
        raise too_long
    return int(Decimal((sign, digits, 0))), int(exponent)
