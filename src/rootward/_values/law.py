"""A group as the kernels see it."""

from __future__ import annotations

from operator import add, eq, index, neg, pos, xor

from .._errors import brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def integer(value: Any) -> int:
    """A Python int from any integer or boolean, NumPy's included."""
    try:
        return index(value)
    except TypeError:
        if type(value).__module__ == "numpy" and type(value).__name__ in ("bool", "bool_"):
            return int(value)
        raise


def bit_pattern(value: Any) -> int:
    bits = integer(value)
    if bits < 0:
        raise ValueError(f"Xor takes non-negative integers, not {brief(bits)}")
    return bits


class Law:
    """Integer addition; with a modulus, results are reduced when they are stored or returned."""

    kind = "add"  # or "xor", or "object" for what only the pure twin can compute
    identity: Any = 0
    # Compressing a path regroups its terms, which would change a rounded result.
    exact = True

    def __init__(self, group: Any = None, modulus: int = 0) -> None:
        self.group = group
        self.modulus = modulus
        self.combine: Callable[[Any, Any], Any] = add
        self.invert: Callable[[Any], Any] = neg
        self.equal: Callable[[Any, Any], Any] = eq

    def element(self, value: Any) -> Any:
        """The checked, canonical form of a statement's `d`."""
        return integer(value) % self.modulus if self.modulus else integer(value)


class XorLaw(Law):
    kind = "xor"

    def __init__(self, group: Any) -> None:
        super().__init__(group)
        self.combine, self.invert = xor, pos

    def element(self, value: Any) -> int:
        return bit_pattern(value)


class ObjectLaw(Law):
    kind = "object"

    def __init__(self, group: Any, exact: bool) -> None:
        super().__init__(group)
        self.identity = group.identity
        self.combine = group.combine
        self.invert = group.invert
        self.equal = group.equal
        self.exact = exact

    def element(self, value: Any) -> Any:
        return self.group._element(value)


INTEGERS = Law()
