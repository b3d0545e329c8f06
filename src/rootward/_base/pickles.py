"""Copies and pickles.

A state holds statements, never links, and loading replays them. So no state, however damaged,
can build an unsound structure.
"""

import copyreg
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .errors import brief

FORMAT = 3


class Stored:
    """A class whose `__getstate__` calls `state_of`, and whose `__setstate__` uses `loading`."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        # The object exists before its state does, so keys may refer back to it.
        return copyreg.__newobj__, (type(self),), self.__getstate__()  # type: ignore[attr-defined]


def state_of(target: object, fields: dict[str, Any], derived: Iterable[str] = ()) -> dict[str, Any]:
    """Make a state: the format, the fields, and any attributes but the `derived` ones."""
    state: Any = object.__getstate__(target)
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    added = {**(attributes or {}), **slots}
    # `KeyedUnionFind[str]()` notes its own type, which would only weigh a pickle down.
    for name in ("__core__", "__orig_class__", *derived):
        added.pop(name, None)
    return {"format": FORMAT, **fields, "attributes": added}


@contextmanager
def loading(target: object, state: dict[str, Any]) -> Iterator[None]:
    """Check a state's format, and restore its attributes once the block has restored its fields.

    Whatever that code trips over becomes a ValueError.
    """
    name = type(target).__name__
    version = state.get("format") if isinstance(state, dict) else None
    if type(version) is not int or not 1 <= version <= FORMAT:
        raise ValueError(
            f"cannot load a {name} of pickle format {brief(version)}: "
            f"this version of rootward reads formats up to {FORMAT}"
        )
    try:
        yield
        for attribute, value in state["attributes"].items():
            expect(attribute != "__core__", "__core__ is no user attribute")
            object.__setattr__(target, attribute, value)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"inconsistent pickled {name}: {error}") from error


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def pack(code: str, numbers: Any) -> bytes:
    """Pack a list, or a buffer of the type `code`, into little-endian bytes."""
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
