"""Values that outgrow their numbers along a chain: exact fractions in length, floats in range."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from ... import Group, KeyedRelations
from ..tables.numerals import MAX_DIGITS
from ..terminal import InputError
from .claims import TOO_LONG
from .measures import Measures
from .statements import StatementTable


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


def check_digits(statements: StatementTable, columns: list[Any]) -> None:
    """Raises OverflowError. Sums of decimals stay short; products and sums of quotients may not."""
    kind = statements.kind
    if isinstance(kind, Measures) and not kind.tolerance and isinstance(columns[0], list):
        statements.solve(columns, _Bounded(kind.group))


@contextmanager
def naming_refusals(name: str) -> Iterator[None]:
    """For the library's own limits on weights and standard deviations, such as on their sum."""
    try:
        yield
    except ValueError as error:
        raise InputError(name, None, str(error)) from None


@contextmanager
def naming_overflow(name: str, statements: StatementTable, *, is_adjusted: bool) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        kind = statements.kind
        cause = "the values along a chain pass the range of floats"
        if not (kind.tolerance or is_adjusted):
            cause = f"the exact values along a chain pass {MAX_DIGITS:,} digits; give --tolerance"
        row = (
            _first_overflow(statements) if isinstance(kind, Measures) and not is_adjusted else None
        )
        places = statements.rows.places
        raise (InputError(name, None, cause) if row is None else places.error(row, cause)) from None


def _first_overflow(statements: StatementTable) -> int | None:
    """A value may overflow in the solve or after it, so the rows are taken again one at a time."""
    kind = statements.kind
    relations = KeyedRelations(kind.group if kind.tolerance else _Bounded(kind.group))
    for row in range(len(statements)):
        a, b = ((statements.by(row) or "", key) for key in statements.ends(row))
        try:
            relations.relate(a, b, statements.claim(row))
        except OverflowError:
            return row
    return None
