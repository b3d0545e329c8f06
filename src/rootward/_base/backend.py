"""The one switch between the compiled backend and the pure one.

A hot module exists twice, as `x_c.pyx` and `x_py.py`, and its folder's `__init__.py` imports the
one that `BACKEND` names. A public class's hot methods are swapped one by one, by `compiled_in`.
"""

import os
from collections.abc import Callable
from functools import update_wrapper
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])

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


def compiled_in(module: str) -> Callable[[_Method], _Method]:
    """Make a decorator for hot methods, whose bodies are then the pure backend's.

    On the compiled backend, the method of the same class and name in `module` takes its place, and
    its docstring. A method that called its compiled twin would take nearly twice as long. The
    twin must be built with `binding=True`, or `deepcopy` would leave it bound to the original.
    """

    def twin_of(method: _Method) -> _Method:
        if BACKEND == "python":
            return method
        compiled = attrgetter(method.__qualname__)(import_module(module))
        return cast(_Method, update_wrapper(compiled, method))

    return twin_of
