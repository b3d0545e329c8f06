"""`Group`, the groups of single integers, and the storage that each group gets.

The groups that need fractions and floats are in the public module `groups`, so that a program which
does without them need not import those.
"""

from abc import ABC, abstractmethod
from operator import index
from typing import Any, SupportsIndex

from .._base.errors import brief
from .integers import Bits, Integers, Residues
from .storage import Objects, Storage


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
        """Compose two values: `x`, and then `y`.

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
        """Give the value that undoes `x`.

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
        """Tell whether a claimed value agrees with an implied one. By default, that is `==`.

        Parameters
        ----------
        x, y : values of the group
            The claimed one, and the implied one.

        Returns
        -------
        bool

        Examples
        --------
        >>> from rootward import Real
        >>> Real(tolerance=0.1).equal(1.0, 1.05)
        True
        """
        return bool(x == y)


def storage_of(group: Group) -> Storage:
    """Check a user's group, and make the storage for its values."""
    if is_plain(group):
        return group.__storage__()  # type: ignore[attr-defined, no-any-return]
    if not isinstance(group, Group):
        raise TypeError(f"group must be a Group object, such as Int() or Mod(3): {brief(group)}")
    if not hasattr(group, "identity"):
        raise TypeError(f"{type(group).__name__} must define identity")
    storage = group.__storage__() if isinstance(group, BuiltIn) else None
    # The built-in groups' `equal` is plain equality, unless they have a tolerance.
    equal = getattr(group.equal, "__func__", None)
    ancestors: list[Any] = [Group, *filter(_is_built_in, type(group).__mro__)]
    is_inherited = any(equal is ancestor.equal for ancestor in ancestors)
    is_exact = is_inherited and not (storage and storage.tolerance)
    return Objects(group, is_associative=is_exact, base=storage)


def is_plain(group: Group) -> bool:
    """Tell whether a group is built in, or a subclass that overrides none of the arithmetic."""
    if _is_built_in(type(group)):
        return True
    if not isinstance(group, BuiltIn):
        return False
    if not (hasattr(group, "__core__") and hasattr(group, "identity")):  # It skipped `__init__`.
        return False
    parent = next(filter(_is_built_in, type(group).__mro__))
    original = parent(*group.__core__)
    return repr(group.identity) == repr(original.identity) and all(
        getattr(getattr(group, name), "__func__", None) is getattr(parent, name)
        for name in ("combine", "invert", "equal")
    )


class BuiltIn(Group):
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
        if _is_built_in(type(self)):  # Through the constructor, which checks them.
            return type(self), self.__core__
        return super().__reduce_ex__(protocol)

    def __setstate__(self, state: Any) -> None:
        """Restore an object of a subclass. In pickle format 1, its arguments were `_arguments`."""
        for attributes in state if isinstance(state, tuple) else [state]:
            for name, value in (attributes or {}).items():
                object.__setattr__(self, name, value)
        if not hasattr(self, "__core__"):
            self.__core__ = vars(self).pop("_arguments", ())


class Int(BuiltIn):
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


class Mod(BuiltIn):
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
        self.__core__ = (positive("the modulus", m),)

    def __storage__(self) -> Storage:
        return Residues(self, self.__core__[0])

    @property
    def m(self) -> int:
        """The modulus."""
        return int(self.__core__[0])

    def combine(self, x: int, y: int) -> int:
        return (x + y) % self.m

    def invert(self, x: int) -> int:
        return -x % self.m


class Xor(BuiltIn):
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


INT = Int()


def _is_built_in(kind: type) -> bool:
    return kind.__module__ == "rootward" and hasattr(kind, "__storage__")


def positive(name: str, value: SupportsIndex) -> int:
    """Check that an argument is an integer of 1 or more."""
    number = index(value)
    if number < 1:
        raise ValueError(f"{name} must be at least 1, not {brief(number)}")
    return number
