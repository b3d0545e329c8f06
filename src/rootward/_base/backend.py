"""The one switch between the compiled backend and the pure one.

A hot module exists twice, as `x_c.pyx` and `x_py.py`, and its folder's `__init__.py` imports the
one that `BACKEND` names. A public class's hot methods are swapped by `compiled_in`.
"""

import os
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from types import FunctionType
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

_HAS_VARARGS = 4  # `inspect.CO_VARARGS`; that module is slow to import.

# A binary that is there but broken must be seen, so this only looks for one.
_is_built = find_spec(f"{__package__}.runtime_c") is not None
BACKEND = os.environ.get("ROOTWARD_BACKEND") or ("compiled" if _is_built else "python")

if BACKEND not in ("compiled", "python"):
    raise ImportError(f"ROOTWARD_BACKEND must be 'compiled' or 'python', not {BACKEND!r}")
if BACKEND == "compiled" and not _is_built:
    raise ImportError(
        "ROOTWARD_BACKEND=compiled, but rootward was installed without its extension; "
        "install a C compiler and reinstall with pip's --force-reinstall --no-cache-dir, "
        "or unset ROOTWARD_BACKEND"
    )


def hot(method: _Method) -> _Method:
    """Mark a method whose body is the pure backend's, and which has a compiled twin."""
    vars(method)["is_hot"] = True
    return method


def compiled_in(module: str) -> Callable[[_Class], _Class]:
    """Make a decorator that gives a public class the compiled twins of its `hot` methods.

    Each twin has the same class and name in `module`, and takes over the signature and docstring.
    A method that called its twin would take twice as long.
    """

    def with_twins(cls: _Class) -> _Class:
        if BACKEND == "compiled":
            twins = import_module(module)
            members = {name: x for base in reversed(cls.__mro__) for name, x in vars(base).items()}
            for name, method in members.items():
                if type(method) is FunctionType and "is_hot" in vars(method):
                    twin = attrgetter(method.__qualname__)(twins)
                    setattr(cls, name, twins._rebound(twin, cls, _built_in_doc(method).encode()))
        return cls

    return with_twins


def _built_in_doc(method: FunctionType) -> str:
    """Put a method's signature before its docstring, where `inspect` finds a built-in's."""
    code, defaults = method.__code__, method.__defaults__ or ()
    parameters = ["$self", *code.co_varnames[1 : code.co_argcount]]
    for place, default in enumerate(defaults, len(parameters) - len(defaults)):
        parameters[place] += f"={default}" if type(default) is int else "=..."  # Only literals do.
    if code.co_flags & _HAS_VARARGS:
        parameters.append(f"*{code.co_varnames[code.co_argcount]}")
    return f"{method.__name__}({', '.join(parameters)})\n--\n\n{method.__doc__ or ''}"
