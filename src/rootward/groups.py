"""The groups: what a statement's `d` can be, and how two of them combine.

Those of vectors and real numbers are here. `Group`, `Int`, `Mod` and `Xor` are in _values.
"""

import math
from fractions import Fraction
from operator import add, sub
from typing import Any, SupportsIndex, cast

from ._base.errors import brief
from ._base.numbers import Exact
from ._values.doubles import as_printed, measurement
from ._values.groups import INT, BuiltIn, Group, Int, Mod, Xor, is_plain, positive, storage_of
from ._values.ratios import check_range, ratios
from ._values.reals import Decimals, FixedPoint
from ._values.storage import Storage
from ._values.vectors import MeasuredVectors, Vectors

__all__ = ["INT", "Group", "Int", "Mod", "Ratio", "Real", "Vector", "Xor", "is_plain", "storage_of"]


class Vector(BuiltIn):
    """Tuples of `k` integers under addition; with a tolerance, of real numbers.

    Parameters
    ----------
    k : int
        The number of coordinates. A `d` of another length is a `ValueError`.
    tolerance : number, optional
        How far each coordinate may be off, as in `Real`. With a tolerance, a `d` may hold floats,
        and results are floats.

    Raises
    ------
    ValueError
        If `k` is below 1, or the tolerance is negative.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(3, [0, 1], [1, 2], [(1, 0), (2, 5)], Vector(2)).values.tolist()
    [[0, 0], [1, 0], [3, 5]]
    >>> solve(2, [0, 0], [1, 1], [(1.0, 2.0), (1.1, 2.9)], Vector(2, 0.5)).conflicts.tolist()
    [1]
    """

    __module__ = "rootward"

    def __init__(self, k: SupportsIndex, tolerance: Exact | float = 0) -> None:
        self.__core__ = positive("the length", k), *_tolerance_argument(tolerance)
        self.identity = (0.0 if self.tolerance else 0,) * self.k

    def __storage__(self) -> Storage:
        if not self.tolerance:
            return Vectors(self, self.k)
        return MeasuredVectors(self, self.k, FixedPoint(self, _tolerance_of(self)))

    @property
    def k(self) -> int:
        """The number of coordinates."""
        return int(self.__core__[0])

    @property
    def tolerance(self) -> float:
        """How far each coordinate may be off, or 0."""
        return float(_tolerance_of(self))

    def combine(self, x: tuple[Any, ...], y: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(add, x, y))

    def invert(self, x: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(sub, self.identity, x))

    def equal(self, x: Any, y: Any) -> bool:
        if not self.tolerance:
            return bool(x == y)
        return all(_is_within(*pair, _tolerance_of(self), 1) for pair in zip(x, y, strict=True))


class _Measured(BuiltIn):
    """Fractions, or floats if there is a tolerance. `__core__` holds just that, or nothing."""

    def __init__(self, tolerance: Exact | float = 0) -> None:
        self.__core__ = _tolerance_argument(tolerance)
        identity = 1 if isinstance(self, Ratio) else 0
        self.identity = float(identity) if self.tolerance else Fraction(identity)

    def __setstate__(self, state: Any) -> None:
        """Restore an object of a subclass, less the `_tolerance` that pickle format 1 had."""
        is_format_1 = "__core__" not in (state[0] if isinstance(state, tuple) else state)
        super().__setstate__(state)
        if is_format_1:
            vars(self).pop("_tolerance", None)

    @property
    def tolerance(self) -> float:
        """How far a statement may be off, or 0."""
        return float(_tolerance_of(self))


class Real(_Measured):
    """Real numbers under addition, held exactly: `b = a + d`.

    A `d` is an int, Fraction, Decimal or text such as "0.1".

    Parameters
    ----------
    tolerance : number, optional
        A statement agrees with the earlier ones if `|claimed - implied|` is within it. `repair()`
        allows each row this error instead, so a loop's rows add theirs up. With a tolerance, a `d`
        may be a float, and results are floats.

    Raises
    ------
    ValueError
        If the tolerance is negative.

    Notes
    -----
    With a tolerance, sums are exact to 33 digits below it, and drop what is smaller. A residual of
    exactly the tolerance agrees, and one more than a billionth above it conflicts.

    A float of up to 15 digits counts as the decimal that it prints as, to 31 digits. A whole one
    below 2**64 counts as itself, and a float32 as the float that it widens to. NaN and infinity are
    a `ValueError`. With no tolerance, any float is a `TypeError`, since it is not exact.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(3, [0, 1], [1, 2], ["0.1", "0.2"], Real()).values[2]
    Fraction(3, 10)
    >>> solve(2, [0, 0, 0], [1, 1, 1], [1.0, 1.04, 1.2], Real(0.05)).conflicts.tolist()
    [2]
    """

    __module__ = "rootward"

    def __storage__(self) -> Storage:
        return FixedPoint(self, _tolerance_of(self)) if self.__core__ else Decimals(self)

    def combine(self, x: Any, y: Any) -> Any:
        total = x + y
        if self.__core__ and math.isinf(total):
            raise OverflowError("a sum is beyond the range of floats; use no tolerance")
        return total

    def invert(self, x: Any) -> Any:
        return self.identity - x  # Unlike -x, this never gives -0.0.

    def equal(self, x: Any, y: Any) -> bool:
        return _is_within(x, y, _tolerance_of(self), 1) if self.__core__ else bool(x == y)


class Ratio(_Measured):
    """Factors other than zero, held exactly: `b = a * d`.

    A `d` is an int, Fraction, Decimal or text such as "2.54". Zero is a `ValueError`.

    Parameters
    ----------
    tolerance : number, optional
        As in `Real`, but relative: `|claimed - implied|` may reach `tolerance * |implied|`. With a
        tolerance, a `d` may be a float, products keep 30 digits, and results are floats.

    Raises
    ------
    ValueError
        If the tolerance is negative.

    Examples
    --------
    >>> from rootward import solve_keyed
    >>> solve_keyed(["yd", "ft"], ["ft", "in"], [3, 12], Ratio()).values[2]
    Fraction(36, 1)
    >>> solve_keyed(["in"] * 3, ["cm"] * 3, [2.54, 2.55, 2.45], Ratio(0.01)).conflicts.tolist()
    [2]
    """

    __module__ = "rootward"

    def __storage__(self) -> Storage:
        return ratios(self, _tolerance_of(self))

    def combine(self, x: Any, y: Any) -> Any:
        return check_range(x * y) if self.__core__ else x * y

    def invert(self, x: Any) -> Any:
        return check_range(self.identity / x) if self.__core__ else self.identity / x

    def equal(self, x: Any, y: Any) -> bool:
        return _is_within(x, y, _tolerance_of(self), abs(y)) if self.__core__ else bool(x == y)


def _tolerance_argument(tolerance: Exact | float) -> tuple[float | Fraction, ...]:
    """Check a tolerance, and give it as a group keeps it among its arguments.

    That is nothing for 0, and otherwise a float, unless that would print as another number.
    """
    size = measurement(tolerance)
    if size < 0:
        raise ValueError(f"the tolerance cannot be negative: {brief(tolerance)}")
    if not size:
        return ()
    return (float(size) if as_printed(float(size)) == as_printed(size) else size,)


def _tolerance_of(group: Vector | _Measured) -> float | Fraction:
    """Give a group's tolerance as exactly as it was given, or 0."""
    given = group.__core__[1:] if isinstance(group, Vector) else group.__core__
    return cast(float | Fraction, given[0]) if given else 0


def _is_within(x: Any, y: Any, tolerance: float | Fraction, scale: Any) -> bool:
    """Test `|x - y| <= tolerance * scale`, in floats or else in the decimals that they print as.

    In floats, 1.1 - 1.0 exceeds 0.1. The exact test is slow, so only a near miss gets it.
    """
    gap, allowed = abs(x - y), tolerance * scale
    is_near_miss = allowed < gap <= 2 * allowed
    if not is_near_miss:
        return bool(gap <= allowed)
    return abs(as_printed(x) - as_printed(y)) <= as_printed(tolerance) * as_printed(scale)
