"""What each `--group` makes of a table's numbers, and how it words a statement."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from ... import Group, Int, Mod, Ratio, Real, Vector, Xor
from ..._base.errors import MAX_DIGITS
from ..._base.lazy import Array, np
from ..._base.threads import cached_property
from ..messages import shortened
from ..tables.numerals import ExactNumbers, looks_numeric

TOO_LONG = 10**MAX_DIGITS
_FLOAT_DIGITS = 12  # This many hide the rounding that a fit gathers.
_SHOWN_DIGITS = 6  # as `%g` shows
_SHORT_FRACTION = 7  # characters, as in 355/113
_SHORT_DECIMAL = 30  # characters, which leave room on a line for the rest
# A float of 15 digits prints as it was written. It holds the powers of ten up to 10^22.
_FAITHFUL_DIGITS, _EXACT_POWER = 15, 22


class Kind:
    """How one `--group` reads and words numbers. This base class is that of `int`."""

    group: Group = Int()
    operator = "+"
    remark = ""
    diagonals: tuple[str, ...] = ("0",)  # how a matrix writes a key against itself
    tolerance = Fraction(0)
    has_sizes = True  # whether one error can be larger than another

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        """Mark the rows that this group cannot take, with what to say after each one's text."""
        yield numbers.are_fractional(), "is not an integer; see --group and --decimal"

    @cached_property
    def scalar(self) -> "Kind":
        """The kind of each coordinate."""
        return self

    def within(self, tolerance: Fraction) -> "Kind":
        """Give the same kind with another tolerance, if it takes one."""
        return self

    def columns(self, d: list[ExactNumbers]) -> tuple[list[Any], Fraction | None]:
        """Convert D for the library, and give the unit that it counts if it had to be scaled."""
        return list(map(self.column, d)), None

    def column(self, numbers: ExactNumbers) -> Any:
        """Convert one coordinate of D for the library."""
        words = numbers.words(0)
        return list(map(int, numbers.fractions())) if words is None else words

    def claim(self, *d: Fraction) -> Any:
        """Give the element of the group that a row's numbers stand for."""
        return int(d[0])

    def error(self, claimed: Any, corrected: Any) -> Any:
        """Measure how far off a claim is, for sorting. It is 0 where all errors are alike."""
        return abs(claimed - corrected)

    def error_text(self, claimed: Any, corrected: Any) -> str:
        error = self.error(claimed, corrected)
        return f"off by {shortened(str(error))}" if error else ""

    def text(self, value: Any) -> str:
        """Spell a value for a file."""
        return str(value)

    def shown(self, value: Any, beside: Any = None) -> str:
        """Spell a value for people. If it is rounded, it can still be told from `beside`."""
        return shortened(self.text(value))

    def change(self, value: Any, beside: Any = None) -> str:
        """Word what a statement does to its first key, such as `+ 5`."""
        if self.operator == "+" and value < 0:
            return f"- {self.shown(-value, beside and -beside)}"
        return f"{self.operator} {self.shown(value, beside)}"

    def says(self, a: str, b: str, value: Any) -> str:
        """Word a whole statement, such as `b = a + 5`."""
        a, b = (f"'{key}'" if looks_numeric(key) else key for key in (a, b))  # or it reads as a sum
        return f"{b} = {a} {self.change(value)}"

    def meaning(self, a: str, b: str, d: str) -> str:
        """Word what every row says, given the names of its columns."""
        return f"{b} = {a} {self.operator} {d}{self.remark}"


class _Unordered(Kind):
    has_sizes = False

    def error(self, claimed: Any, corrected: Any) -> Any:
        return 0


class Modular(_Unordered):
    def __init__(self, modulus: int) -> None:
        self.group = Mod(modulus)
        self.remark = f" (mod {modulus})"
        self._modulus = modulus

    def claim(self, *d: Fraction) -> Any:
        return int(d[0]) % self._modulus


class BitMasks(_Unordered):
    group = Xor()
    operator = "xor"

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        yield from super().faults(numbers)
        yield numbers.mantissas < 0, "is negative, which --group xor does not take"


class Signs(_Unordered):
    group = Mod(2)
    diagonals = ("0", "1")

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        cause = "is no sign: a sign cannot be zero (positive is the same side, negative opposite)"
        yield numbers.mantissas == 0, cause

    def column(self, numbers: ExactNumbers) -> Any:
        return (numbers.mantissas < 0).astype(np.int64)

    def claim(self, *d: Fraction) -> Any:
        return int(d[0] < 0)

    def text(self, value: Any) -> str:
        return "-1" if value else "1"

    def change(self, value: Any, beside: Any = None) -> str:
        return "opposite sides" if value else "the same side"

    def says(self, a: str, b: str, value: Any) -> str:
        return f"{a} and {b} are on {self.change(value)}"

    def meaning(self, a: str, b: str, d: str) -> str:
        return f"{a} and {b} are on the same side if {d} is positive, and opposite if negative"


class Measures(Kind, ABC):
    """What `real` and `ratio` share. With a tolerance, the library's results are floats."""

    def __init__(self, tolerance: Fraction) -> None:
        self.tolerance = tolerance
        self.group = (Ratio if self.operator == "*" else Real)(tolerance)
        self.remark = f", within {self.size_text(tolerance)}" if tolerance else ""

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        if self.tolerance:
            yield numbers.are_beyond_floats(), "is beyond the range of floats: use no tolerance"

    def column(self, numbers: ExactNumbers) -> Any:
        is_decimal = self.tolerance or self.operator == "+"
        if is_decimal and (decimals := numbers.decimal128()) is not None:
            return decimals
        is_short = not numbers.others and abs(numbers.mantissas).max() < 10**_FAITHFUL_DIGITS
        are_floats_faithful = is_short and abs(numbers.exponents).max() <= _EXACT_POWER
        return numbers.floats() if self.tolerance and are_floats_faithful else numbers.fractions()

    def within(self, tolerance: Fraction) -> Kind:
        return type(self)(tolerance)

    def claim(self, *d: Fraction) -> Any:
        return d[0]

    def text(self, value: Any) -> str:
        if not isinstance(value, float):
            return _exact_text(value)
        if not math.isfinite(value):  # a standard error that is unknown, or has no bound
            return "" if math.isnan(value) else "inf"
        return self._float_text(value, _FLOAT_DIGITS)

    def shown(self, value: Any, beside: Any = None) -> str:
        if isinstance(value, float):
            return self._float_text(value, 1)
        gap = 0 if beside is None else _digits_to_show(value, value - beside) + 1
        return shortened(_readable_text(value, max(gap, _SHOWN_DIGITS)))

    def size_text(self, size: Fraction) -> str:
        """Spell the size of an error or of a tolerance."""
        return rounded_text(size, _FLOAT_DIGITS)

    @abstractmethod
    def _float_text(self, value: float, fewest: int) -> str:
        """Spell a float with `fewest` digits, or as many more as reach well below the tolerance."""


class Offsets(Measures):
    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(tolerance)
        self._places = 1 - magnitude(tolerance) if tolerance else 0  # to a tenth of it

    def error(self, claimed: Any, corrected: Any) -> Any:
        return abs(_as_printed(claimed) - _as_printed(corrected))

    def error_text(self, claimed: Any, corrected: Any) -> str:
        error = self.error(claimed, corrected)
        return f"off by {self.shown(float(error) if self.tolerance else error)}"

    def _float_text(self, value: float, fewest: int) -> str:
        spare = fewest - 1 - math.floor(math.log10(abs(value))) if value else 0
        # Nothing a billion times smaller than the tolerance is more than rounding.
        places = min(max(self._places, spare), self._places + 9 if fewest > 1 else self._places)
        return _shortest_text(round(value, places))


class Ratios(Measures):
    operator = "*"
    diagonals = ("1",)

    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(tolerance)
        self._digits = 2 - magnitude(tolerance) if tolerance else 0

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        yield numbers.mantissas == 0, "is no ratio: a ratio cannot be zero"
        yield from super().faults(numbers)

    def error(self, claimed: Any, corrected: Any) -> Any:
        """Rank an error by its factor, up or down. The wrong sign is worse than any."""
        factor = claimed / _as_printed(corrected)
        return factor < 0, max(abs(factor), 1 / abs(factor))

    def error_text(self, claimed: Any, corrected: Any) -> str:
        factor = claimed / _as_printed(corrected)
        if factor < 0:
            return "the wrong sign"
        if 1 / 2 < factor < 2:
            return f"off by {rounded_text(100 * abs(factor - 1), 2)}%"
        size = "large" if factor > 1 else "small"
        return f"{rounded_text(max(factor, 1 / factor), 3)} times too {size}"

    def size_text(self, size: Fraction) -> str:
        return f"{super().size_text(100 * size)}%"

    def _float_text(self, value: float, fewest: int) -> str:
        return _shortest_text(float(f"{value:.{min(max(fewest, self._digits, 4), 17)}g}"))


class Coordinates(Kind):
    """Values with several coordinates, each a number of the `scalar` kind."""

    def __init__(self, scalar: Kind, count: int) -> None:
        self.scalar, self._count = scalar, count
        self.tolerance, self.remark = scalar.tolerance, scalar.remark
        self.group = Vector(count, scalar.tolerance)

    def within(self, tolerance: Fraction) -> Kind:
        return Coordinates(self.scalar.within(tolerance), self._count)

    def faults(self, numbers: ExactNumbers) -> Iterator[tuple[Array, str]]:
        return self.scalar.faults(numbers)

    def columns(self, d: list[ExactNumbers]) -> tuple[list[Any], Fraction | None]:
        if isinstance(self.scalar, Offsets) and not self.tolerance:
            return _in_common_unit(d)  # An exact `Vector` holds only integers.
        return self.scalar.columns(d)

    def claim(self, *d: Fraction) -> Any:
        return tuple(map(self.scalar.claim, d))

    def error(self, claimed: Any, corrected: Any) -> Any:
        return max(map(self.scalar.error, claimed, corrected))

    def error_text(self, claimed: Any, corrected: Any) -> str:
        """Word the error of the coordinate that is furthest off."""
        pairs = zip(claimed, corrected, strict=True)
        return self.scalar.error_text(*max(pairs, key=lambda pair: self.scalar.error(*pair)))

    def shown(self, value: Any, beside: Any = None) -> str:
        return f"({', '.join(map(self.scalar.shown, value, beside or [None] * self._count))})"

    def change(self, value: Any, beside: Any = None) -> str:
        return f"+ {self.shown(value, beside)}"


def _in_common_unit(columns: list[ExactNumbers]) -> tuple[list[Any], Fraction]:
    """Scale the columns to whole numbers of one unit, and give that unit too.

    Raises OverflowError if quotients leave that unit with too many digits.
    """
    places = max(numbers.places for numbers in columns)
    words = [numbers.words(places) for numbers in columns]
    if all(column is not None for column in words):
        return words, Fraction(1, 10**places)
    exact, scale = [numbers.fractions() for numbers in columns], 1
    for denominator in {number.denominator for column in exact for number in column}:
        if (scale := math.lcm(scale, denominator)) > TOO_LONG:
            raise OverflowError
    return [[int(number * scale) for number in column] for column in exact], Fraction(1, scale)


def _as_printed(value: Fraction | float) -> Fraction:
    """Take a float for the decimal that it prints as."""
    return Fraction(repr(value)) if isinstance(value, float) else value


def _exact_text(value: Fraction) -> str:
    """Spell a fraction as a decimal where one is exact, and otherwise as p/q."""
    p, q = value.as_integer_ratio()
    if q == 1:
        return str(p)
    places = q.bit_length()
    if 10**places % q:
        return f"{p}/{q}"
    whole, decimals = divmod(abs(p) * 10**places // q, 10**places)
    return f"{'-' * (p < 0)}{whole}.{decimals:0{places}}".rstrip("0")


def rounded(value: Fraction, digits: int) -> Decimal:
    """Round to this many significant digits."""
    context = Context(prec=digits)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)


def _decimal_text(value: Decimal) -> str:
    return f"{value:f}" if not value or -10 < value.adjusted() < 21 else f"{value:e}"


def rounded_text(value: Fraction, digits: int) -> str:
    return _decimal_text(rounded(value, digits))


def _readable_text(value: Fraction, digits: int) -> str:
    """Spell a fraction exactly if that is short, or else as `about` so many digits."""
    text = _exact_text(value)
    if len(text) <= (_SHORT_FRACTION if "/" in text else _SHORT_DECIMAL):
        return text
    short = rounded(value, digits)
    return _decimal_text(short) if short == value else f"about {_decimal_text(short)}"


def magnitude(value: Fraction) -> int:
    """Find the power of ten of the leading digit."""
    return rounded(value, 30).adjusted()


def _digits_to_show(value: Fraction, step: Fraction) -> int:
    """Count the digits of `value` that reach down to the leading digit of `step`."""
    return magnitude(value) - magnitude(step) + 1 if value and step else 1


def _shortest_text(value: float) -> str:
    """Spell a float as the shortest decimal that is read back as it."""
    text = repr(value + 0.0)  # never -0.0
    return _decimal_text(Decimal(text).normalize()) if "e" in text else text.removesuffix(".0")
