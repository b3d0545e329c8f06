"""NumPy and pyarrow, imported by the first call that uses them.

Each takes longer to import than all of rootward, and single calls need neither. A module that such
calls load writes `from .._base.lazy import np`, and uses it only inside its functions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

__all__ = ["Array", "LazyModule", "np", "pa", "pc"]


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

    Array: TypeAlias = NDArray[Any]
else:
    np = LazyModule("numpy")
    Array = Any
