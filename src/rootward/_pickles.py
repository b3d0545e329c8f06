"""Copies and pickles.

A state holds statements, never links, and loading replays them. So no state, however damaged,
can build an unsound structure.
"""

import copyreg
import sys
from array import array
from collections.abc import Sequence
from typing import Any

from . import _forest
from ._errors import brief

FORMAT = 1


class Stored:
    __slots__ = ()

    def _export(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        # The object exists before its state does, so keys may refer back to it.
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        return {"format": FORMAT, **self._export(), "attributes": self._user_attributes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        name = type(self).__name__
        version = state.get("format") if isinstance(state, dict) else None
        if type(version) is not int or version != FORMAT:
            raise ValueError(
                f"cannot load a {name} of pickle format {brief(version)}: "
                f"this version of rootward reads format {FORMAT}"
            )
        try:
            self._restore(state)
            reserved = _own_slots(type(self))
            for attribute, value in state["attributes"].items():
                expect(attribute not in reserved, f"{brief(attribute)} is no user attribute")
                object.__setattr__(self, attribute, value)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"inconsistent pickled {name}: {error}") from error

    def _user_attributes(self) -> dict[str, Any]:
        """What a subclass or its user has added."""
        state: Any = object.__getstate__(self)
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        reserved = _own_slots(type(self))
        added = {name: value for name, value in slots.items() if name not in reserved}
        return {**(attributes or {}), **added}


def _own_slots(cls: type) -> set[str]:
    ours = [base for base in cls.__mro__ if base.__module__.startswith(f"{__package__}.")]
    return {name for base in ours for name in vars(base).get("__slots__", ())}


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def pack(code: str, numbers: Any) -> bytes:
    """Little-endian bytes, from a list or from a buffer of the same type."""
    packed = array(code, numbers if isinstance(numbers, list) else memoryview(numbers).tobytes())
    if sys.byteorder == "big":
        packed.byteswap()
    return packed.tobytes()


def unpack(code: str, data: object) -> Sequence[int]:
    if not isinstance(data, bytes):
        raise TypeError("a column is not bytes")
    numbers = array(code, data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def export_links(n: int, a: Any, b: Any) -> dict[str, Any]:
    return {"n": n, "a": pack("i", a), "b": pack("i", b)}


def stored_links(state: dict[str, Any]) -> tuple[int, Any, Any]:
    a, b = unpack("i", state["a"]), unpack("i", state["b"])
    expect(type(state["n"]) is int, "the count of elements is no integer")
    expect(len(a) == len(b), "the columns differ in length")
    return state["n"], a, b


def export_sets(forest: "_forest.forest.SetForest") -> dict[str, Any]:
    return export_links(*forest._snapshot()[:3])


def restore_sets(forest: "_forest.forest.SetForest", state: dict[str, Any]) -> None:
    n, a, b = stored_links(state)
    forest._reset(n)
    expect(0 not in forest._union_many(a, b), "the links form a loop")
