"""Values that outgrow their numbers along a chain: exact fractions in length, floats in range."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np

from ... import Group, Relations
from ..._errors import MAX_DIGITS
from ..tables.columns import Array
from ..terminal import InputError
from . import claims
from .measures import Measures, Ratios
from .statements import Statements

_TOO_LONG = 10**MAX_DIGITS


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


def check_growth(statements: Statements, column: Any) -> None:
    """Raises OverflowError. Sums of decimals stay short; products and sums of quotients may not."""
    kind = statements.kind
    if isinstance(kind, Measures) and not kind.tolerance and isinstance(column, list):
        statements.solve(column, _Bounded(kind.group))


def in_range(statements: Statements, values: Array) -> Array:
    """Raises OverflowError where a fit has left the range of floats."""
    if values.dtype.kind == "f":
        is_lost = isinstance(statements.kind, Ratios) and not values.all()
        if is_lost or not np.isfinite(values).all():
            raise OverflowError
    return values


@contextmanager
def naming_overflow(name: str, statements: Statements) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise _error(name, statements) from None


def _error(name: str, statements: Statements) -> InputError:
    """A value may overflow in the solve or after it, so the rows are taken again one at a time."""
    group, line = statements.kind.group, None
    cause = "the values along a chain pass the range of floats"
    if not statements.kind.tolerance:
        group = _Bounded(group)
        cause = f"the exact values along a chain pass {MAX_DIGITS:,} digits; give --tolerance"
    relations = Relations(len(statements.keys), group)
    for row, d in enumerate(claims.fractions(statements.numbers)):
        try:
            relations.relate(statements.a[row], statements.b[row], d)
        except OverflowError:
            line = statements.lines.item(row)
            break
    return InputError(name, line, cause)
