"""Modules that are imported by the first call that uses them.

Calls on plain integers and text need none of these, and each is slow to import: NumPy, pyarrow, our
general reader of columns (`reading`, `queries` and `numbering`), and fractions (`numbers`). The
core writes, say, `from .._base.lazy import np`, and uses that name only inside its functions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

__all__ = ["Array", "LazyModule", "np", "numbering", "numbers", "pa", "pc", "queries", "reading"]


class LazyModule:
    """Stands for a module. Each attribute is fetched once, and then costs as little as any."""

    def __init__(self, name: str, extra: str | None = None) -> None:
        """`extra` is the one that installs the module, if a bare install lacks it."""
        self.__name__, self.__extra__ = name, extra

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # Tools such as doctest probe for these.
            raise AttributeError(attribute)
        try:
            module = import_module(self.__name__)
        except ModuleNotFoundError as error:
            package = self.__name__.partition(".")[0]
            if self.__extra__ is None or error.name != package:
                raise
            advice = f'in a clone of rootward, run pip install ".[{self.__extra__}]"'
            raise ModuleNotFoundError(f"this needs {package}: {advice}", name=package) from None
        value = vars(self)[attribute] = getattr(module, attribute)
        return value


pa = LazyModule("pyarrow", extra="tables")
pc = LazyModule("pyarrow.compute", extra="tables")

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .._columns import queries, reading
    from .._keys import numbering
    from . import numbers

    Array: TypeAlias = NDArray[Any]
else:
    np = LazyModule("numpy")
    numbering = LazyModule("rootward._keys.numbering")
    numbers = LazyModule("rootward._base.numbers")
    queries = LazyModule("rootward._columns.queries")
    reading = LazyModule("rootward._columns.reading")
    Array = Any
