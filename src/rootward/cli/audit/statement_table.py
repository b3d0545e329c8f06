"""A table's statements, with numbers that suit the group, and the limits on their values."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from ... import Group, KeyedRelations, Solution, solve_keyed
from ..._base.errors import MAX_DIGITS
from ..._base.lazy import Array
from ..messages import InputError
from ..tables.cells import cell_at
from ..tables.contents import Contents, Demands, Faults, read_contents
from ..tables.files import TableFiles
from ..tables.numerals import Numbers
from ..tables.reader import TableReader
from .kinds import TOO_LONG, Measures, Ratios, Signs
from .request import Request


class StatementTable:
    def __init__(self, files: TableFiles, request: Request) -> None:
        self.files, self.kind, self._noise = files, request.kind, request.noise
        demands = Demands(
            self._unfit_for_adjustment if self._noise else self.kind.faults,
            _unfit_as_weights,
            only_signs=isinstance(self.kind, Signs),
            check_file=self._check_sigma,
        )
        self.rows = Contents.joined(list(read_contents(files, demands)))
        self.ends = self.rows.ends
        self.measure = self.rows.measures[0] if self.rows.measures else None  # weights or sigmas

    def __len__(self) -> int:
        return len(self.rows)

    def by(self, row: int) -> str | None:
        return None if self.rows.by is None else cell_at(self.rows.by, row)

    def claim(self, row: int) -> Any:
        return self.kind.claim(*(numbers[row] for numbers in self.rows.d))

    def arguments(self, d: list[Any]) -> dict[str, Any]:
        """For a call that takes `data`. Under --by, a key is known by its row's value too."""
        coordinates = {f"d{place}": column for place, column in enumerate(d)}
        data = {"a": self.rows.a, "b": self.rows.b, **coordinates}
        names = {"a": "a", "b": "b", "d": list(coordinates) if len(d) > 1 else "d0"}
        if self.rows.by is None:
            return {**names, "data": data}
        data["by"] = self.rows.by
        return {**names, "a": ["by", "a"], "b": ["by", "b"], "data": data}

    def solve(self, d: list[Any], group: Group) -> Solution:
        return solve_keyed(**self.arguments(d), group=group)

    def check_digits(self, d: list[Any]) -> None:
        """Raises OverflowError. Sums of decimals stay short, but those of quotients may not."""
        if isinstance(self.kind, Measures) and not self.kind.tolerance and isinstance(d[0], list):
            self.solve(d, _Bounded(self.kind.group))

    @contextmanager
    def naming_refusals(self) -> Iterator[None]:
        """For the library's own limits on weights and standard deviations, such as on their sum."""
        try:
            yield
        except ValueError as error:
            raise InputError(self.files.name, None, str(error)) from None

    @contextmanager
    def naming_overflow(self) -> Iterator[None]:
        """Along a chain, exact fractions may outgrow their length, and floats their range."""
        try:
            yield
        except OverflowError:
            cause = "the values along a chain pass the range of floats"
            if not (self.kind.tolerance or self._noise):
                cause = f"the exact values along a chain pass {MAX_DIGITS:,} digits"
                cause += "; give --tolerance"
            if (row := self._first_overflow()) is None:
                raise InputError(self.files.name, None, cause) from None
            raise self.rows.places.error(row, cause) from None

    def _first_overflow(self) -> int | None:
        """A value may overflow in the solve or after it, so the rows are taken again, singly."""
        kind = self.kind
        if self._noise or not isinstance(kind, Measures):
            return None
        relations = KeyedRelations(kind.group if kind.tolerance else _Bounded(kind.group))
        for row in range(len(self)):
            a, b = ((self.by(row) or "", key) for key in self.ends(row))
            try:
                relations.relate(a, b, self.claim(row))
            except OverflowError:
                return row
        return None

    def _unfit_for_adjustment(self, numbers: Numbers) -> Faults:
        yield numbers.are_beyond_floats(), "is beyond the range of floats"
        if isinstance(self.kind, Ratios):
            yield numbers.mantissas <= 0, "has no logarithm: with --sigma, a ratio is positive"

    def _check_sigma(self, reader: TableReader) -> None:
        unread = set(range(reader.width)) - set(reader.places)
        number = self._noise.sigma if self._noise and self._noise.is_like_a_place else None
        if number and number - 1 in unread:
            cause = f"--sigma {number} may be a column or a number"
            advice = f"write --sigma column:{number} or --sigma {number}.0"
            raise reader.source.error(None, f"{cause}; {advice}")


def _unfit_as_weights(floats: Array) -> Faults:
    yield np.isinf(floats), "is beyond the range of floats"
    yield floats <= 0, "is not a positive number"


class _Bounded(Group):
    """An exact group that gives up, rather than grind on, once its numbers pass the limit."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self.identity = group.identity

    def combine(self, x: Fraction, y: Fraction) -> Fraction:
        result: Fraction = self._group.combine(x, y)
        if abs(result.numerator) >= TOO_LONG or result.denominator >= TOO_LONG:
            raise OverflowError
        return result

    def invert(self, x: Fraction) -> Any:
        return self._group.invert(x)
