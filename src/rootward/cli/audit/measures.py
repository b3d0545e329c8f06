"""The kinds `real` and `ratio`, whose numbers may be rounded and may have a tolerance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ... import Ratio, Real
from ..tables.columns import Array
from ..tables.numerals import Numbers
from ..wording import shortened
from . import claims
from .figures import digits_to_show, exact_text, float_text, magnitude, readable_text, rounded_text
from .kinds import Kind

_FLOAT_DIGITS = 12  # This many hide the rounding that a fit gathers.
_SHOWN_DIGITS = 6


class Measures(Kind, ABC):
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
        return claims.losslessly(numbers) if self.tolerance else claims.fractions(numbers)

    def within(self, tolerance: Fraction) -> Kind:
        return type(self)(tolerance)

    def claim(self, *d: Fraction) -> Any:
        return d[0]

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

    @abstractmethod
    def errors(self, claimed: Array, corrected: Array) -> Array:
        """For floats, what the tolerance is compared with."""

    @abstractmethod
    def _float_text(self, value: float, fewest: int) -> str:
        """With `fewest` digits, or as many more as reach well below the tolerance."""


class Offsets(Measures):
    def __init__(self, tolerance: Fraction) -> None:
        super().__init__(tolerance)
        self._places = 1 - magnitude(tolerance) if tolerance else 0  # to a tenth of it

    def error(self, claimed: Any, corrected: Any) -> Any:
        return abs(_as_printed(claimed) - _as_printed(corrected))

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
