"""Numbers as people write them: what counts as one, its decimal mark, and its exact value."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

from ..._base.errors import brief
from ..._base.lazy import Array, np, pa, pc
from ..._base.numbers import exact, join_decimal, split_decimal
from ..messages import quoted
from ..source import Source
from .cells import TEXT, CellArray, as_mask, cell_at, holds_any, matching

EXACT_INTEGERS = 2**53  # Below this, a float holds every whole number.
INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)

Number = tuple[int, int] | Fraction  # (m, e) is m * 10**e
Refuse = Callable[[int, str], None]  # takes a row that holds no number, and the cause

_GROUP_SPACES = " \u00a0\u202f\u2009'\u2019"
_MINUSES = str.maketrans("−–", "--")
_NUMBER = rf"[-+−–]?[.,]?[0-9][0-9.,{_GROUP_SPACES}]*([eE][-+−]?[0-9]+|/ *[0-9]+)?"
_NUMERIC = re.compile(f"{_NUMBER}|[-+−–]")
_ORDINARY = r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?"  # These are read in bulk.
_THOUSANDS_OR_DECIMALS = r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}"
# The last mark is the decimal one, unless it is repeated, as in 1.234.567.
_SHOWS_A_COMMA = r"[^,]*,[^.,]*|.*\..*\.[^.,]*"
_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}
_UINT64_DIGITS, _DECIMAL128_DIGITS = 19, 38
_MOST_PLACES = 28  # The library's limit for decimals in C.
_SAFE_EXPONENT = 280  # Floats reach 10^±308, and a mantissa has at most 19 digits.


def looks_numeric(cell: str) -> bool:
    """Whether a cell is written like a number, or is a bare sign."""
    return _NUMERIC.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """Whether a cell is written like a number, and is more than a sign."""
    return looks_numeric(cell) and (len(cell) > 1 or cell.isdigit())


def all_numbers(cells: CellArray) -> bool:
    return cells.type != TEXT or bool(matching(cells, _NUMBER).all())


def is_a_float(number: Fraction) -> bool:
    """Whether a number is within the range of floats."""
    return not number or sys.float_info.min <= abs(number) <= sys.float_info.max


def number_in_option(text: str) -> Fraction:
    """Read an option's number exactly. Raises ValueError, with a message for the user."""
    if "," in text:
        raise ValueError(f"{quoted(text)} is not a number with a decimal point")
    return _fraction(_read_one(".", text.strip()))


class _Example(NamedTuple):
    line: int
    text: str


class DecimalMark:
    """Works out a column's decimal mark from all its cells, which it sees a batch at a time."""

    def __init__(self, source: Source, delimiter: str, given: str | None) -> None:
        """Start with the mark of --decimal, if any. Cells that have types have no delimiter."""
        self._source, self._delimiter, self._given = source, delimiter, given
        # Semicolons come from places that write 1.234 for a thousand and more.
        self._may_be_comma = delimiter == ";"
        self._sure: dict[str, _Example] = {}  # the first number that shows each mark
        self._unclear: dict[str, _Example] = {}  # and the first in which it may group thousands
        self._is_grouping_seen = False

    def see(self, cells: CellArray, lines: Array) -> None:
        """Note the first number that shows each mark, and the first that leaves it in doubt."""
        if self._given or cells.type != TEXT:
            return
        self._may_be_comma |= holds_any(cells, ",")
        if ("." in self._sure and not self._may_be_comma) or not holds_any(cells, ".,"):
            return
        has_mark = {mark: as_mask(pc.match_substring(cells, mark)) for mark in ".,"}
        is_marked = (has_mark["."] | has_mark[","]) & matching(cells, _NUMBER)
        shows_comma = matching(cells, _SHOWS_A_COMMA)
        may_group = matching(cells, _THOUSANDS_OR_DECIMALS) & (shows_comma | bool(self._delimiter))
        has_both_marks = is_marked & np.where(shows_comma, has_mark["."], has_mark[","])
        self._is_grouping_seen |= bool(has_both_marks.any())
        for mark, shows in (".", is_marked & ~shows_comma), (",", is_marked & shows_comma):
            for examples, found in (self._sure, ~may_group), (self._unclear, may_group):
                for row in np.flatnonzero(shows & found)[:1]:
                    examples.setdefault(mark, _Example(lines.item(row), cell_at(cells, row)))

    @property
    def is_settled(self) -> bool:
        """Whether the cells so far can be read: more of them can bring an error, but no change."""
        if not self._sure:
            return not self._unclear
        return self._may_be_comma or "." in self._sure

    @property
    def mark(self) -> str:
        return self._given or ("," if self._may_be_comma and [*self._sure] == [","] else ".")

    @property
    def doubtful_point(self) -> str | None:
        """An example, if every mark is a point that was read as decimal, but might group."""
        is_doubtful = self._delimiter not in ("", ",") and self._unclear and not self._sure
        return min(self._unclear.values()).text if is_doubtful else None

    def check(self) -> None:
        """Raise, after the last cell, if the marks are mixed or still in doubt."""
        if not self._may_be_comma:
            return
        rivals = sorted(self._sure.values())
        if len(rivals) == 1 and not self._is_grouping_seen:
            rivals += filter(None, [self._unclear.get(_OTHER_MARK[self.mark])])
        if len(rivals) == 2:
            first, second = rivals
            cause = f"{quoted(second.text)} here, {quoted(first.text)} elsewhere"
            advice = "correct one, or give --decimal . or --decimal ,"
            raise self._source.error(second.line, f"mixed decimal marks: {cause}; {advice}")
        if self._unclear and not rivals:
            line, text = min(self._unclear.values())
            mark = text[-4]
            advice = f"give --decimal {mark} if the {_MARK_NAMES[mark]} is a decimal mark, or "
            advice += f"--decimal {_OTHER_MARK[mark]} if it groups thousands"
            raise self._source.error(line, f"{quoted(text)} is ambiguous: {advice}")


@dataclass
class ExactNumbers:
    """A column of numbers: row i is `mantissas[i] * 10**exponents[i]`, unless it is in `others`."""

    mantissas: Array
    exponents: Array
    last_digits: Array  # as powers of ten, with any zeros that were written at the end
    others: dict[int, Fraction] = field(default_factory=dict)  # their mantissas hold their signs

    def __len__(self) -> int:
        return len(self.mantissas)

    def __getitem__(self, row: int) -> Fraction:
        if row in self.others:
            return self.others[row]
        return join_decimal(self.mantissas.item(row), self.exponents.item(row))

    @classmethod
    def joined(cls, parts: Sequence["ExactNumbers"]) -> "ExactNumbers":
        placed = zip(accumulate(map(len, parts), initial=0), parts, strict=False)
        others = {start + row: value for start, it in placed for row, value in it.others.items()}
        arrays = zip(*((it.mantissas, it.exponents, it.last_digits) for it in parts), strict=True)
        mantissas, exponents, last_digits = map(np.concatenate, arrays)
        return cls(mantissas, exponents, last_digits, others)

    def put(self, row: int, number: Number) -> None:
        """Set one row: as a mantissa and an exponent if it fits 64 bits, or else as a fraction."""
        if isinstance(number, tuple):
            mantissa, exponent = number
            self.last_digits[row] = exponent
            while exponent < 0 and not mantissa % 10:
                mantissa, exponent = mantissa // 10, exponent + 1
            if not abs(mantissa) >> 63:
                self.mantissas[row], self.exponents[row] = mantissa, exponent
                return
        self.others[row] = number = _fraction(number)
        self.mantissas[row], self.exponents[row] = (number > 0) - (number < 0), 0

    def kept(self, wanted: Array) -> "ExactNumbers":
        places = wanted.cumsum() - 1
        others = {places.item(row): value for row, value in self.others.items() if wanted[row]}
        mantissas, exponents = self.mantissas[wanted], self.exponents[wanted]
        return ExactNumbers(mantissas, exponents, self.last_digits[wanted], others)

    @property
    def places(self) -> int:
        """The most decimal places that a number has."""
        return max(-int(self.exponents.min()), 0)

    def are_fractional(self) -> Array:
        mask: Array = (self.exponents < 0) & (self.mantissas != 0)
        for row in [*np.flatnonzero(mask & (self.mantissas % 10 == 0)).tolist(), *self.others]:
            mask[row] = self[row].denominator > 1  # 100e-2 is whole.
        return mask

    def are_beyond_floats(self) -> Array:
        mask = np.zeros(len(self), np.bool_)
        for row in [*np.flatnonzero(abs(self.exponents) > _SAFE_EXPONENT).tolist(), *self.others]:
            mask[row] = not is_a_float(self[row])
        return mask

    def floats(self) -> Array:
        """Convert to floats, within a few units in the last place, or to infinity."""
        mantissas, exponents = self.mantissas.astype(np.float64), self.exponents
        with np.errstate(all="ignore"):
            scales = 10.0 ** abs(exponents).astype(np.float64)
            values: Array = np.where(exponents < 0, mantissas / scales, mantissas * scales)
        values[self.mantissas == 0] = 0  # even as 0e999
        for row, value in self.others.items():
            values[row] = _nearest_float(value)
        return values

    def fractions(self) -> list[Fraction]:
        join = lru_cache(1 << 16)(join_decimal)
        values = list(map(join, self.mantissas.data, self.exponents.data))
        for row, value in self.others.items():
            values[row] = value
        return values

    def words(self, places: int) -> Array | None:
        """Multiply the numbers by 10**places, or give None unless that makes 64-bit integers."""
        shifts = self.exponents + places
        if self.others or shifts.min() < 0 or (shifts.any() and self._largest(places) > 9e18):
            return None
        return np.asarray(self.mantissas * 10 ** shifts.clip(max=18).astype(np.int64))

    def decimal128(self) -> Any:
        """Convert to an Arrow column of decimals, or give None if the numbers do not fit in one."""
        places = self.places
        if self.others or places > _MOST_PLACES:
            return None
        kind = pa.decimal128(_DECIMAL128_DIGITS, places)
        if (words := self.words(places)) is not None:
            return pa.array(words).cast(pa.decimal128(_DECIMAL128_DIGITS, 0)).view(kind)
        if self._largest(places) >= 0.9 * 10**_DECIMAL128_DIGITS:
            return None
        parts = self.mantissas, np.where(self.mantissas, self.exponents, 0)
        texts = (pa.array(part).cast(pa.string()) for part in parts)
        return pc.binary_join_element_wise(*texts, "e").cast(kind)

    def _largest(self, places: int) -> float:
        with np.errstate(all="ignore"):
            return float(np.nanmax(abs(self.floats()), initial=0) * np.float64(10) ** places)


def read_exactly(cells: CellArray, mark: str | None, refuse: Refuse) -> ExactNumbers:
    """Read cells as exact numbers.

    A row that is refused holds 1. With no `mark`, the numbers are right only in sign.
    """
    numbers, is_read = _read_ordinary(_with_points(cells, mark))
    read = lru_cache(1024)(partial(_read_one, mark))
    rows = np.flatnonzero(~is_read)
    for row, text in zip(rows.tolist(), cells.take(rows).to_pylist(), strict=True):
        try:
            numbers.put(row, read(text))
        except ValueError as error:
            numbers.put(row, (1, 0))
            refuse(row, str(error))
    return numbers


def read_floats(cells: CellArray, mark: str, refuse: Refuse) -> Array:
    """Read cells as the nearest floats. One is infinite only where the cell says so."""
    if cells.type != TEXT:
        return np.asarray(cells.to_numpy())
    plain = _with_points(cells, mark)
    try:
        floats = plain.cast(pa.float64())
    except pa.ArrowInvalid:
        floats = _where(matching(plain, _ORDINARY), plain, "nan").cast(pa.float64())
    values: Array = floats.to_numpy() + 0.0  # never -0.0
    rows = np.flatnonzero(~np.isfinite(values))
    for row, text in zip(rows.tolist(), cells.take(rows).to_pylist(), strict=True):
        try:
            if INFINITY.fullmatch(text):
                values[row] = float(text)
            elif np.isfinite(value := _nearest_float(_fraction(_read_one(mark, text)))):
                values[row] = value
            else:
                refuse(row, f"{quoted(text)} is beyond the range of floats")
        except ValueError as error:
            refuse(row, str(error))
    return values


def _with_points(cells: CellArray, mark: str | None) -> CellArray:
    """Make the decimal mark a point. A point that is no such mark becomes a `?`, and no number."""
    if mark == ",":
        cells = pc.replace_substring(cells, ".", "?")
    return cells if mark == "." else pc.replace_substring(cells, ",", ".")


def _where(wanted: Array, cells: CellArray, otherwise: str) -> CellArray:
    return cells if wanted.all() else pc.if_else(wanted, cells, pa.scalar(otherwise, TEXT))


def _read_ordinary(cells: CellArray) -> tuple[ExactNumbers, Array]:
    """Read in bulk the numbers such as `-12.5` and `1e-3`, and mark which those are."""
    is_read = matching(cells, _ORDINARY)
    cells, powers = _where(is_read, cells, "0"), 0
    if holds_any(cells, "eE"):
        parts = pc.extract_regex(cells, r"(?P<digits>[^eE]+)[eE]?\+?(?P<power>.*)")
        cells = parts.field("digits")
        powers = pc.ascii_lpad(parts.field("power"), 1, "0").cast(pa.int64()).to_numpy()
    points = pc.find_substring(cells, ".").to_numpy()
    places = np.where(points < 0, 0, pc.binary_length(cells).to_numpy() - points - 1)
    digits = pc.ascii_ltrim(pc.replace_substring(cells, ".", ""), "+-0")
    lengths = pc.binary_length(digits).to_numpy()
    digits = _where((lengths > 0) & (lengths <= _UINT64_DIGITS), digits, "0")
    sizes = digits.cast(pa.uint64()).to_numpy().view(np.int64)
    is_read &= (lengths <= _UINT64_DIGITS) & (sizes >= 0) & (places <= _DECIMAL128_DIGITS)
    mantissas = np.where(as_mask(pc.starts_with(cells, "-")), -sizes, sizes)
    rows, last_digits = np.flatnonzero(is_read), (powers - places).astype(np.int16)
    while len(rows := rows[(places[rows] > 0) & (mantissas[rows] % 10 == 0)]):  # 1.50 is 1.5.
        mantissas[rows] //= 10
        places[rows] -= 1
    return ExactNumbers(mantissas, (powers - places).astype(np.int16), last_digits), is_read


def _read_one(mark: str | None, text: str) -> Number:
    """Read one number, even a long one, a quotient or grouped thousands. Raises ValueError."""
    cleaned = text.translate(_MINUSES)
    if mark is None and cleaned in ("+", "-"):
        return int(f"{cleaned}1"), 0
    if not is_number(text):
        raise ValueError(f"{quoted(text)} is not a number")
    mark = mark or ("," if re.fullmatch(_SHOWS_A_COMMA, text) else ".")
    grouping = f"[{_OTHER_MARK[mark]}{_GROUP_SPACES}]"
    grouped = rf"[-+]?[1-9][0-9]{{0,2}}({grouping}[0-9]{{2,3}})*{grouping}[0-9]{{3}}(?![0-9])"
    if whole := re.match(grouped, cleaned):
        cleaned = re.sub(grouping, "", whole[0]) + cleaned[whole.end() :]
    if _OTHER_MARK[mark] in cleaned:
        raise ValueError(f"{quoted(text)} is not a number with a decimal {_MARK_NAMES[mark]}")
    plain = cleaned.replace(mark, ".")
    try:
        return split_decimal(plain) or exact(plain)
    except ValueError as error:
        raise ValueError(str(error).replace(brief(plain), quoted(text))) from None


def _fraction(number: Number) -> Fraction:
    return join_decimal(*number) if isinstance(number, tuple) else number


def _nearest_float(value: Fraction) -> float:
    with suppress(OverflowError):
        return float(value)
    return np.inf if value > 0 else -np.inf
