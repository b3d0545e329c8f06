"""Keeps threads, and user code that calls back, from meeting a half-made change."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .. import _errors

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Guarded = TypeVar("_Guarded", bound="Guarded")


class Guarded:
    """One thread at a time, and one call at a time within that thread."""

    __slots__ = ("_call_lock", "_in_call")
    _in_call: bool
    _call_lock: RLock

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._call_lock = RLock()
        self._in_call = False
        return self


def exclusive(
    method: Callable[Concatenate[_Guarded, _Arguments], _Result],
) -> Callable[Concatenate[_Guarded, _Arguments], _Result]:
    """Run a method under its object's guard. The hottest methods spell this out, for speed."""

    @wraps(method)
    def guarded(self: _Guarded, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with self._call_lock:
            if self._in_call:
                raise _errors.reentered()
            self._in_call = True
            try:
                return method(self, *args, **kwargs)
            finally:
                self._in_call = False

    return guarded
