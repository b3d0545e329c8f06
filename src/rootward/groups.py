"""What a statement's `d` can be, and how two of them combine."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from operator import add, index, sub
from typing import Any, SupportsIndex, cast

from ._base.errors import brief
from ._base.numbers import Exact
from ._values.doubles import as_printed, measurement
from ._values.integers import Bits, Integers, Residues
from ._values.ratios import check_range, ratios
from ._values.reals import Decimals, FixedPoint
from ._values.storage import Objects, Storage
from ._values.vectors import MeasuredVectors, Vectors


class Group(ABC):
    """A group, which need not commute: `(a, b, d)` says `value[b] = combine(value[a], d)`.

    A subclass defines `identity`, `combine` and `invert`, and may define `equal`. Its values must
    not be changed in place.

    Examples
    --------
    >>> from rootward import solve
    >>> class Signs(Group):
    ...     identity = 1
    ...
    ...     def combine(self, x, y):
    ...         return x * y
    ...
    ...     def invert(self, x):
    ...         return x
    >>> solve(3, [0, 1], [1, 2], [-1, -1], Signs()).values.tolist()
    [1, -1, 1]
    """

    __module__ = "rootward"

    identity: Any

    @abstractmethod
    def combine(self, x: Any, y: Any) -> Any:
        """`x`, and then `y`.

        Parameters
        ----------
        x, y : values of the group

        Returns
        -------
        a value of the group

        Examples
        --------
        >>> Mod(12).combine(9, 5)
        2
        """

    @abstractmethod
    def invert(self, x: Any) -> Any:
        """The value that undoes `x`.

        Parameters
        ----------
        x : a value of the group

        Returns
        -------
        a value of the group

        Examples
        --------
        >>> Mod(12).invert(9)
        3
        """

    def equal(self, x: Any, y: Any) -> bool:
        """Whether a claimed value agrees with an implied one. By default, that is `==`.

        Parameters
        ----------
        x, y : values of the group
            The claimed one, and the implied one.

        Returns
        -------
        bool

        Examples
        --------
        >>> Real(tolerance=0.1).equal(1.0, 1.05)
        True
        """
        return bool(x == y)


def storage_of(group: Group) -> Storage:
    if is_plain(group):
        return cast("_BuiltIn", group).__storage__()
    if not isinstance(group, Group):
        raise TypeError(f"group must be a Group object, such as Int() or Mod(3): {brief(group)}")
    if not hasattr(group, "identity"):
        raise TypeError(f"{type(group).__name__} must define identity")
    storage = group.__storage__() if isinstance(group, _BuiltIn) else None
    # The built-in groups' `equal` is plain equality, unless they have a tolerance.
    equal = getattr(group.equal, "__func__", None)
    is_inherited = equal in (Group.equal, Vector.equal, Real.equal, Ratio.equal)
    is_exact = is_inherited and not (storage and storage.tolerance)
    return Objects(group, is_associative=is_exact, base=storage)


def is_plain(group: Group) -> bool:
    """Whether it is a built-in group, or a subclass that overrides none of the arithmetic."""
    if _is_built_in(group) or not isinstance(group, _BuiltIn):
        return _is_built_in(group)
    if not (hasattr(group, "__core__") and hasattr(group, "identity")):  # It skipped `__init__`.
        return False
    parent = next(cls for cls in type(group).__mro__ if cls in _BUILT_IN)
    original = parent(*group.__core__)
    return repr(group.identity) == repr(original.identity) and all(
        getattr(getattr(group, name), "__func__", None) is getattr(parent, name)
        for name in ("combine", "invert", "equal")
    )


class _BuiltIn(Group):
    """A group that is no more than its constructor's arguments.

    They are its `__core__`: the one attribute that any public class takes from its subclasses.
    """

    __core__: tuple[Any, ...]

    @abstractmethod
    def __storage__(self) -> Storage: ...

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.__core__))})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), self.__core__))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if _is_built_in(self):  # Through the constructor, which checks them.
            return type(self), self.__core__
        return super().__reduce_ex__(protocol)

    def __setstate__(self, state: Any) -> None:
        """For a subclass. In pickle format 1, its arguments were two private attributes."""
        for attributes in state if isinstance(state, tuple) else [state]:
            for name, value in (attributes or {}).items():
                object.__setattr__(self, name, value)
        if not hasattr(self, "__core__"):
            self.__core__ = vars(self).pop("_arguments", ())
            if isinstance(self, _Measured):
                vars(self).pop("_tolerance", None)


class Int(_BuiltIn):
    """Integers of any size under addition. Results never wrap.

    A `d` may be a Decimal with no places, as a database's sums are. A float is a `TypeError`.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(3, [0, 1], [1, 2], [2**63, 2**63], Int()).values[2] == 2**64
    True
    """

    __module__ = "rootward"
    __core__ = ()
    identity = 0

    def __storage__(self) -> Storage:
        return Integers(self)

    def combine(self, x: int, y: int) -> int:
        return x + y

    def invert(self, x: int) -> int:
        return -x


class Mod(_BuiltIn):
    """Integers under addition modulo `m`.

    Parameters
    ----------
    m : int

    Raises
    ------
    ValueError
        If `m` is below 1.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(3, [0, 1], [1, 2], [9, 20], Mod(24)).values.tolist()
    [0, 9, 5]
    """

    __module__ = "rootward"

    identity = 0

    def __init__(self, m: SupportsIndex) -> None:
        self.__core__ = (_positive("the modulus", m),)

    def __storage__(self) -> Storage:
        return Residues(self, self.m)

    @property
    def m(self) -> int:
        """The modulus."""
        return int(self.__core__[0])

    def combine(self, x: int, y: int) -> int:
        return (x + y) % self.m

    def invert(self, x: int) -> int:
        return -x % self.m


class Xor(_BuiltIn):
    """Non-negative integers under bitwise exclusive or. A negative `d` is a `ValueError`.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(3, [0, 1], [1, 2], [0b110, 0b011], Xor()).values.tolist()
    [0, 6, 5]
    """

    __module__ = "rootward"
    __core__ = ()
    identity = 0

    def __storage__(self) -> Storage:
        return Bits(self)

    def combine(self, x: int, y: int) -> int:
        return x ^ y

    def invert(self, x: int) -> int:
        return x


class Vector(_BuiltIn):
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
        self.__core__ = _positive("the length", k), *_tolerance_argument(tolerance)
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


class _Measured(_BuiltIn):
    """Fractions, or floats if there is a tolerance. `__core__` holds just that, or nothing."""

    def __init__(self, tolerance: Exact | float = 0) -> None:
        self.__core__ = _tolerance_argument(tolerance)
        identity = 1 if isinstance(self, Ratio) else 0
        self.identity = float(identity) if self.tolerance else Fraction(identity)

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


INT = Int()
_BUILT_IN: frozenset[type] = frozenset({Int, Mod, Xor, Vector, Real, Ratio})


def _is_built_in(group: Group) -> bool:
    return type(group) in _BUILT_IN


def _positive(name: str, value: SupportsIndex) -> int:
    number = index(value)
    if number < 1:
        raise ValueError(f"{name} must be at least 1, not {brief(number)}")
    return number


def _tolerance_argument(tolerance: Exact | float) -> tuple[float | Fraction, ...]:
    """Nothing for 0. Otherwise a float, unless that would print as another number."""
    size = measurement(tolerance)
    if size < 0:
        raise ValueError(f"the tolerance cannot be negative: {brief(tolerance)}")
    if not size:
        return ()
    return (float(size) if as_printed(float(size)) == as_printed(size) else size,)


def _tolerance_of(group: Vector | _Measured) -> float | Fraction:
    """As exactly as it was given, or 0."""
    given = group.__core__[1:] if isinstance(group, Vector) else group.__core__
    return cast(float | Fraction, given[0]) if given else 0


def _is_within(x: Any, y: Any, tolerance: float | Fraction, scale: Any) -> bool:
    """Whether `|x - y| <= tolerance * scale`, in floats or else in the decimals that they print as.

    In floats, 1.1 - 1.0 exceeds 0.1. The exact test is slow, so only a near miss gets it.
    """
    gap, allowed = abs(x - y), tolerance * scale
    is_near_miss = allowed < gap <= 2 * allowed
    if not is_near_miss:
        return bool(gap <= allowed)
    return abs(as_printed(x) - as_printed(y)) <= as_printed(tolerance) * as_printed(scale)
