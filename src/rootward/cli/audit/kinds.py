"""What each `--group` makes of a table's numbers, and how it words a statement."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ... import Group, Int, Mod, Xor
from ..tables.columns import Array
from ..tables.numerals import Numbers, looks_numeric
from ..wording import shortened
from . import claims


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

    @property
    def scalar(self) -> "Kind":
        """The kind of each coordinate."""
        return self

    def within(self, tolerance: Fraction) -> "Kind":
        """The same with another tolerance, if it takes one."""
        return self

    def columns(self, d: list[Numbers]) -> tuple[list[Any], Fraction | None]:
        """D as the library takes it; and the unit that it counts, if it had to be scaled."""
        return list(map(self.column, d)), None

    def column(self, numbers: Numbers) -> Any:
        return claims.integers(numbers)

    def claim(self, *d: Fraction) -> Any:
        return int(d[0])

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

    def claim(self, *d: Fraction) -> Any:
        return int(d[0]) % self._modulus


class BitMasks(_Unordered):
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
