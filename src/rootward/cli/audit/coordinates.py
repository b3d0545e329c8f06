"""The kinds `real` and `int`, where D is several columns."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from ... import Vector
from ..tables.columns import Array
from ..tables.numerals import Numbers
from . import claims
from .kinds import Kind
from .measures import Offsets


class Coordinates(Kind):
    """A value is a sequence, with a number of the `scalar` kind for each column."""

    def __init__(self, scalar: Kind, count: int) -> None:
        self._scalar, self._count = scalar, count
        self.tolerance, self.remark = scalar.tolerance, scalar.remark
        self.group = Vector(count, scalar.tolerance)

    @property
    def scalar(self) -> Kind:
        return self._scalar

    def within(self, tolerance: Fraction) -> Kind:
        return Coordinates(self._scalar.within(tolerance), self._count)

    def faults(self, numbers: Numbers) -> Iterator[tuple[Array, str]]:
        return self._scalar.faults(numbers)

    def columns(self, d: list[Numbers]) -> tuple[list[Any], Fraction | None]:
        if isinstance(self._scalar, Offsets) and not self.tolerance:
            return claims.in_common_unit(d)  # An exact `Vector` holds only integers.
        return self._scalar.columns(d)

    def claim(self, *d: Fraction) -> Any:
        return tuple(map(self._scalar.claim, d))

    def error(self, claimed: Any, corrected: Any) -> Any:
        return max(map(self._scalar.error, claimed, corrected))

    def error_text(self, claimed: Any, corrected: Any) -> str:
        """Of the coordinate that is furthest off."""
        worst = max(
            zip(claimed, corrected, strict=True), key=lambda pair: self._scalar.error(*pair)
        )
        return self._scalar.error_text(*worst)

    def text(self, value: Any) -> str:
        return ",".join(map(self._scalar.text, value))

    def change(self, value: Any, beside: Any = None) -> str:
        shown = map(self._scalar.shown, value, beside or [None] * self._count)
        return f"+ ({', '.join(shown)})"
