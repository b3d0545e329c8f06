"""Modules that are imported by the first call that uses them.

NumPy, pyarrow and our own general reader of columns each take longer to import than the whole
core, and single calls need none of them. A module that such calls load writes, say,
`from .._base.lazy import np, reading`, and uses those names only inside its functions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

__all__ = ["Array", "LazyModule", "np", "pa", "pc", "queries", "reading"]


class LazyModule:
    """Stands for a module. Each attribute is fetched once, and then costs as little as any."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # Tools such as doctest probe for these.
            raise AttributeError(attribute)
        value = vars(self)[attribute] = getattr(import_module(self.__name__), attribute)
        return value


pa = LazyModule("pyarrow")
pc = LazyModule("pyarrow.compute")

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .._columns import queries, reading

    Array: TypeAlias = NDArray[Any]
else:
    np = LazyModule("numpy")
    queries = LazyModule("rootward._columns.queries")
    reading = LazyModule("rootward._columns.reading")
    Array = Any
