"""How each kind of value is checked, stored and handed back. Start at storage.py."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND
from .._base.lazy import LazyModule

__all__ = ["bulk"]

if TYPE_CHECKING:
    from . import bulk_py as bulk
else:  # Only columns of real numbers and vectors need it.
    bulk = LazyModule(f"{__name__}.bulk_{'py' if BACKEND == 'python' else 'c'}")
