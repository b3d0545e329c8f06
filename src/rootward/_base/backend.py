"""The only place that picks a backend. A twin `x` is the module `x_c`, or else `x_py`."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing `typing` would add a third to the commands' start-up time.
if TYPE_CHECKING:
    from collections.abc import Callable


def load(name: str) -> object:
    """Spares the commands the import of `importlib`."""
    __import__(name)
    return sys.modules[name]


def _pick_backend() -> str:
    wanted = os.environ.get("ROOTWARD_BACKEND", "")
    if wanted not in ("", "compiled", "python"):
        raise ImportError(f"ROOTWARD_BACKEND must be 'compiled' or 'python', not {wanted!r}")
    if wanted == "python":
        return "python"
    try:
        load(f"{__package__}.runtime_c")
    except ModuleNotFoundError:  # No wider: a binary that is there but broken must be seen.
        if wanted:
            raise ImportError(
                "ROOTWARD_BACKEND=compiled, but rootward was installed without its extension; "
                "install a C compiler and reinstall with pip's --force-reinstall --no-cache-dir, "
                "or unset ROOTWARD_BACKEND"
            ) from None
        return "python"
    return "compiled"


BACKEND = _pick_backend()


def on_first_use(
    package: str, *modules: str, twins: tuple[str, ...] = ()
) -> Callable[[str], object]:
    """A package's `__getattr__`. An import inside a function would cost a microsecond a call."""

    def load_member(name: str) -> object:
        if name not in modules + twins:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        suffix = "" if name in modules else "_c" if BACKEND == "compiled" else "_py"
        member = load(f"{package}.{name}{suffix}")
        setattr(sys.modules[package], name, member)
        return member

    return load_member


def share_docstrings(twin: str) -> None:
    """Give the compiled methods the docstrings that are written once, in the pure twin."""
    if BACKEND == "python":
        return
    pure = load(f"{twin}_py")
    for class_name, compiled in vars(load(f"{twin}_c")).items():
        if isinstance(compiled, type) and compiled.__module__ == f"{twin}_c":
            for name, method in vars(compiled).items():
                if callable(method) and not name.startswith("_"):
                    method.__doc__ = getattr(getattr(pure, class_name), name).__doc__
