"""What each `--group` makes of a table's numbers, and how it words a statement."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ... import Group, Int, Mod, Ratio, Real, Xor
from ..._errors import MAX_DIGITS, brief
from ..._numbers import exact
from ..tables.numerals import Numbers, looks_numeric
from ..tables.texts import Array
from ..wording import shortened
from . import claims
from .figures import digits_to_show, exact_text, float_text, magnitude, readable_text, rounded_text

_TOO_LONG = 10**MAX_DIGITS
_FLOAT_DIGITS = 12  # This many hide the rounding that a fit gathers.
_SHOWN_DIGITS = 6


class Kind:
    """Whole numbers under addition, unless a subclass says otherwise."""

    group: Group = Int()
    operator = "+"
    remark = ""
    diagonals: tuple[str, ...] = ("0",)  # how a matrix writes a key against itself
    tolerance = Fraction(0)
    has_sizes = True  # whether one error can be larger than another

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        """Masks of the rows that this group cannot take, each with what to say after the text."""
        yield claims.fractional(numbers), "is not an integer; see --group and --decimal"

    def column(self, numbers: Numbers) -> Any:
        """The numbers as the library takes them."""
        return claims.integers(numbers)

    def claim(self, number: Fraction) -> Any:
        return int(number)

    def error(self, claimed: Any, corrected: Any) -> Any:
        """How far off a claim is, for sorting; 0 where all errors are alike."""
        return abs(claimed - corrected)

    def error_text(self, claimed: Any, corrected: Any) -> str:
        error = self.error(claimed, corrected)
        return f"off by {shortened(str(error))}" if error else ""

    def text(self, value: Any) -> str:
        """For files."""
        return str(value)

    def shown(self, value: Any, beside: Any = None) -> str:
        """For people. If it is rounded, it can still be told from `beside`."""
        return shortened(self.text(value))

    def change(self, value: Any, beside: Any = None) -> str:
        """What a statement does to its first key, such as `+ 5`."""
        if self.operator == "+" and value < 0:
            return f"- {self.shown(-value, beside and -beside)}"
        return f"{self.operator} {self.shown(value, beside)}"

    def says(self, a: str, b: str, value: Any) -> str:
        a, b = (f"'{key}'" if looks_numeric(key) else key for key in (a, b))  # or it reads as a sum
        return f"{b} = {a} {self.change(value)}"

    def meaning(self, a: str, b: str, d: str) -> str:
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

    def claim(self, number: Fraction) -> Any:
        return int(number) % self._modulus


class Bits(_Unordered):
    group = Xor()
    operator = "xor"

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        yield from super().faults(numbers)
        yield numbers.mantissas < 0, "is negative, which --group xor does not take"


class Signs(_Unordered):
    group = Mod(2)
    diagonals = ("0", "1")

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        cause = "is no sign: a sign cannot be zero (positive is the same side, negative opposite)"
        yield numbers.mantissas == 0, cause

    def column(self, numbers: Numbers) -> Any:
        return (numbers.mantissas < 0).astype(np.int64)

    def claim(self, number: Fraction) -> Any:
        return int(number < 0)

    def text(self, value: Any) -> str:
        return "-1" if value else "1"

    def change(self, value: Any, beside: Any = None) -> str:
        return "opposite sides" if value else "the same side"

    def says(self, a: str, b: str, value: Any) -> str:
        return f"{a} and {b} are on {self.change(value)}"

    def meaning(self, a: str, b: str, d: str) -> str:
        return f"{a} and {b} are on the same side if {d} is positive, and opposite if negative"


class _Bounded(Group):
    """An exact group that gives up, rather than grind on, once its numbers pass the limit."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self.identity = group.identity

    def combine(self, x: Fraction, y: Fraction) -> Fraction:
        result: Fraction = self._group.combine(x, y)
        if abs(result.numerator) >= _TOO_LONG or result.denominator >= _TOO_LONG:
            raise OverflowError
        return result

    def invert(self, x: Fraction) -> Any:
        return self._group.invert(x)


class Measures(Kind):
    """What `real` and `ratio` share. With a tolerance, the library's results are floats."""

    def __init__(self, tolerance: Fraction) -> None:
        self.tolerance = tolerance
        self.group = (Ratio if self.operator == "*" else Real)(tolerance)
        self.remark = f", within {self.size_text(tolerance)}" if tolerance else ""

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        if self.tolerance:
            yield claims.beyond_floats(numbers), "is beyond the range of floats: use no tolerance"

    def column(self, numbers: Numbers) -> Any:
        is_decimal = self.tolerance or self.operator == "+"
        if is_decimal and (decimals := claims.decimal128(numbers)) is not None:
            return decimals
        if self.tolerance:
            return claims.losslessly(numbers)
        self.group = _Bounded(self.group)
        return claims.fractions(numbers)

    def claim(self, number: Fraction) -> Any:
        return number

    def text(self, value: Any) -> str:
        if isinstance(value, float):
            return self._float_text(value, _FLOAT_DIGITS)
        return exact_text(value)

    def shown(self, value: Any, beside: Any = None) -> str:
        if isinstance(value, float):
            return self._float_text(value, 1)
        gap = 0 if beside is None else digits_to_show(value, value - beside) + 1
        return shortened(readable_text(value, max(gap, _SHOWN_DIGITS)))

    def size_text(self, size: Fraction) -> str:
        """An error or a tolerance."""
        return rounded_text(size, _FLOAT_DIGITS)

    def errors(self, claimed: Array, corrected: Array) -> Array:
        """For floats, what the tolerance is compared with."""
        raise NotImplementedError

    def overflow_cause(self) -> str:
        if self.tolerance:
            return "the values along a chain pass the range of floats"
        return f"the exact values along a chain pass {MAX_DIGITS:,} digits; give --tolerance"

    def _float_text(self, value: float, fewest: int) -> str:
        """With `fewest` digits, or as many more as reach well below the tolerance."""
        raise NotImplementedError


class Offsets(Measures):
    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(tolerance)
        self._places = 1 - magnitude(tolerance) if tolerance else 0  # to a tenth of it

    def error(self, claimed: Any, corrected: Any) -> Any:
        return abs(claimed - _as_printed(corrected))

    def error_text(self, claimed: Any, corrected: Any) -> str:
        error = self.error(claimed, corrected)
        return f"off by {self.shown(float(error) if self.tolerance else error)}"

    def errors(self, claimed: Array, corrected: Array) -> Array:
        return np.asarray(abs(claimed - corrected))

    def _float_text(self, value: float, fewest: int) -> str:
        spare = fewest - 1 - math.floor(math.log10(abs(value))) if value else 0
        # Nothing a billion times smaller than the tolerance is more than rounding.
        places = min(max(self._places, spare), self._places + 9 if fewest > 1 else self._places)
        return float_text(round(value, places))


class Ratios(Measures):
    operator = "*"
    diagonals = ("1",)

    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(tolerance)
        self._digits = 2 - magnitude(tolerance) if tolerance else 0

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        yield numbers.mantissas == 0, "is no ratio: a ratio cannot be zero"
        yield from super().faults(numbers)

    def error(self, claimed: Any, corrected: Any) -> Any:
        """Ten times too small is as bad as ten times too large, and the wrong sign is worse."""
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

    def errors(self, claimed: Array, corrected: Array) -> Array:
        return np.asarray(abs(claimed / corrected - 1))

    def _float_text(self, value: float, fewest: int) -> str:
        return float_text(float(f"{value:.{min(max(fewest, self._digits, 4), 17)}g}"))


def _as_printed(value: Fraction | float) -> Fraction:
    return Fraction(repr(value)) if isinstance(value, float) else value


def kind_for(group: str, tolerance: str | None) -> Kind:
    """Raises ValueError, with a message for the user, if the options make no sense."""
    name, _, modulus = group.lower().partition(":")
    if name in ("real", "ratio") and not modulus:
        text = (tolerance or "0").strip()
        try:
            if name == "real":
                if text.endswith("%"):
                    raise ValueError("for real it is in the table's own units, not a percentage")
                return Offsets(exact(text))
            return Ratios(exact(text[:-1]) / 100 if text.endswith("%") else exact(text))
        except ValueError as error:
            example = "0.01" if name == "real" else "0.002 or 0.2%"
            raise ValueError(f"--tolerance: {error}; write it as in {example}") from None
    if tolerance is not None:
        raise ValueError("--tolerance goes only with --group real or --group ratio")
    if name == "mod" and modulus.isdecimal() and len(modulus) <= MAX_DIGITS and int(modulus):
        return Modular(int(modulus))
    simple: dict[str, type[Kind]] = {"int": Kind, "xor": Bits, "sign": Signs}
    if name not in simple or modulus:
        choices = "real, int, mod:M (with M at least 1), xor, ratio or sign"
        raise ValueError(f"--group is {choices}, not {brief(group)}")
    return simple[name]()
