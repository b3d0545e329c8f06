"""The only place that picks a backend. `_core.forest` is `forest_c` or `forest_py`, and so on."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing `typing` would add a third to the commands' start-up time.

TWINS = ("ascent", "dropins", "food", "forest", "offsets", "scan")


def _load(name: str) -> object:
    __import__(f"{__name__}.{name}")
    return sys.modules[f"{__name__}.{name}"]


def _pick_backend() -> str:
    wanted = os.environ.get("ROOTWARD_BACKEND", "")
    if wanted not in ("", "compiled", "python"):
        raise ImportError(f"ROOTWARD_BACKEND must be 'compiled' or 'python', not {wanted!r}")
    if wanted == "python":
        return "python"
    try:
        _load("scan_c")
    except ModuleNotFoundError:  # No wider: a binary that is there but broken must be seen.
        if wanted:
            raise ImportError(
                "ROOTWARD_BACKEND=compiled, but rootward was installed without its extension; "
                "install a C compiler and reinstall, or unset ROOTWARD_BACKEND"
            ) from None
        return "python"
    return "compiled"


BACKEND = _pick_backend()

if TYPE_CHECKING:
    from . import ascent_py, dropins_py, food_py, forest_py, offsets_py, scan_py

    ascent = ascent_py
    dropins = dropins_py
    food = food_py
    forest = forest_py
    offsets = offsets_py
    scan = scan_py
else:

    def __getattr__(name: str) -> object:
        if name not in TWINS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = _load(f"{name}_c" if BACKEND == "compiled" else f"{name}_py")
        return globals()[name]


def share_docstrings(twin: str) -> None:
    """Give the compiled methods the docstrings that are written once, in the pure twin."""
    if BACKEND == "python":
        return
    pure = _load(f"{twin}_py")
    for class_name, compiled in vars(_load(f"{twin}_c")).items():
        if isinstance(compiled, type) and compiled.__module__.endswith(f"{twin}_c"):
            for name, method in vars(compiled).items():
                if callable(method) and not name.startswith("_"):
                    method.__doc__ = getattr(getattr(pure, class_name), name).__doc__
