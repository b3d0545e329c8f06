"""What a statement's `d` can be, and how two of them combine."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from fractions import Fraction
from operator import add, index, neg
from typing import Any, SupportsIndex

from ._errors import brief
from ._numbers import Exact, exact, is_float, not_finite
from ._values.law import Law, ObjectLaw, XorLaw, bit_pattern, integer


class Group(ABC):
    """A group, which need not commute: `(a, b, d)` says `value[b] = combine(value[a], d)`.

    A subclass defines `identity`, `combine` and `invert`, and may define `equal`.
    Its values must not be changed in place.
    """

    identity: Any

    @abstractmethod
    def combine(self, x: Any, y: Any) -> Any:
        """`x`, and then `y`."""

    @abstractmethod
    def invert(self, x: Any) -> Any:
        """The value that undoes `x`."""

    def equal(self, x: Any, y: Any) -> bool:
        """Whether the claimed value `x` agrees with the implied value `y`."""
        return bool(x == y)

    def _element(self, value: Any) -> Any:
        """The checked, canonical form of a statement's `d`."""
        return value

    def _law(self) -> Law:
        return ObjectLaw(self, exact=type(self).equal is Group.equal)


def law_of(group: Group) -> Law:
    if not isinstance(group, Group):
        raise TypeError(f"group must be a Group object, such as Int() or Mod(3): {brief(group)}")
    if not hasattr(group, "identity"):
        raise TypeError(f"{type(group).__name__} must define identity")
    # A subclass of a built-in group may override its arithmetic, so it gets no shortcut.
    return group._law() if type(group).__module__ == __name__ else Group._law(group)


class _BuiltIn(Group):
    """A group that is no more than its constructor's arguments."""

    _arguments: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._arguments))})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), self._arguments))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if type(self).__module__ == __name__:  # Through the constructor, which checks them.
            return type(self), self._arguments
        return super().__reduce_ex__(protocol)


class Int(_BuiltIn):
    """Integers of any size under addition. Results never wrap."""

    identity = 0

    def combine(self, x: int, y: int) -> int:
        return x + y

    def invert(self, x: int) -> int:
        return -x

    def _element(self, value: Any) -> int:
        return integer(value)

    def _law(self) -> Law:
        return Law(self)


class Mod(_BuiltIn):
    """Integers under addition modulo `m`, which is at least 1."""

    identity = 0

    def __init__(self, m: SupportsIndex) -> None:
        self._arguments = (_positive("the modulus", m),)

    @property
    def m(self) -> int:
        return int(self._arguments[0])

    def combine(self, x: int, y: int) -> int:
        return (x + y) % self.m

    def invert(self, x: int) -> int:
        return -x % self.m

    def _element(self, value: Any) -> int:
        return integer(value) % self.m

    def _law(self) -> Law:
        return Law(self, self.m)


class Xor(_BuiltIn):
    """Non-negative integers under bitwise exclusive or."""

    identity = 0

    def combine(self, x: int, y: int) -> int:
        return x ^ y

    def invert(self, x: int) -> int:
        return x

    def _element(self, value: Any) -> int:
        return bit_pattern(value)

    def _law(self) -> Law:
        return XorLaw(self)


class Vector(_BuiltIn):
    """Tuples of `k` integers under addition."""

    def __init__(self, k: SupportsIndex) -> None:
        self._arguments = (_positive("the length", k),)
        self.identity = (0,) * self.k

    @property
    def k(self) -> int:
        return int(self._arguments[0])

    def combine(self, x: tuple[int, ...], y: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(map(add, x, y))

    def invert(self, x: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(map(neg, x))

    def _element(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, Set | Mapping | bytes):
            raise TypeError(f"a vector is a sequence of integers, not {type(value).__name__}")
        vector = tuple(map(integer, value))
        if len(vector) != self.k:
            raise ValueError(f"{self!r} takes {self.k} integers, not {len(vector)}")
        return vector


class _Measured(_BuiltIn):
    """Fractions, or floats if there is a tolerance."""

    _unit: int

    def __init__(self, tolerance: Exact | float = 0) -> None:
        self._tolerance = _finite_float(tolerance)
        if self._tolerance < 0:
            raise ValueError(f"the tolerance cannot be negative: {brief(tolerance)}")
        self._arguments = (self._tolerance,) if self._tolerance else ()
        self.identity = float(self._unit) if self._tolerance else Fraction(self._unit)

    @property
    def tolerance(self) -> float:
        return self._tolerance

    def _element(self, value: Any) -> Fraction | float:
        if self._tolerance:
            return _finite_float(value)
        if is_float(value):
            raise TypeError(
                f"{self!r} is exact and a float is not: pass text such as '{value}', "
                "or give the group a tolerance"
            )
        return exact(value)

    def _law(self) -> Law:
        return ObjectLaw(self, exact=not self._tolerance)


class Real(_Measured):
    """`b = a + d`, held exactly.

    With a tolerance it works in floats, and a statement agrees if `|claimed - implied|` is
    within it.
    """

    _unit = 0

    def combine(self, x: Any, y: Any) -> Any:
        total = x + y
        if self._tolerance and math.isinf(total):
            raise OverflowError("a sum is beyond the range of floats; use no tolerance")
        return total

    def invert(self, x: Any) -> Any:
        return self.identity - x  # Unlike -x, this never gives -0.0.

    def equal(self, x: Any, y: Any) -> bool:
        return bool(abs(x - y) <= self._tolerance if self._tolerance else x == y)


class Ratio(_Measured):
    """`b = a * d`, held exactly; `d` is not zero.

    With a tolerance it works in floats, and a statement agrees if `|claimed - implied|` is
    within `tolerance * |implied|`.
    """

    _unit = 1

    def combine(self, x: Any, y: Any) -> Any:
        return self._in_range(x * y)

    def invert(self, x: Any) -> Any:
        return self._in_range(self.identity / x)

    def equal(self, x: Any, y: Any) -> bool:
        return bool(abs(x - y) <= self._tolerance * abs(y) if self._tolerance else x == y)

    def _element(self, value: Any) -> Fraction | float:
        ratio = super()._element(value)
        if not ratio:
            raise ValueError("a ratio cannot be zero")
        return ratio

    def _in_range(self, ratio: Any) -> Any:
        if self._tolerance and not sys.float_info.min <= abs(ratio) <= sys.float_info.max:
            raise OverflowError("a product is beyond the range of floats; use no tolerance")
        return ratio


def _positive(name: str, value: SupportsIndex) -> int:
    number = index(value)
    if number < 1:
        raise ValueError(f"{name} must be at least 1, not {brief(number)}")
    return number


def _finite_float(value: Any) -> float:
    if is_float(value):
        if not math.isfinite(value):
            raise not_finite(value)
        return float(value)
    number = exact(value)
    if number and not math.ulp(0.0) <= abs(number) <= sys.float_info.max:
        raise ValueError(f"{brief(value)} is beyond the range of floats")
    return float(number)
