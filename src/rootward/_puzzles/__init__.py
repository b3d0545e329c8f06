"""The judges' formats: Food Chain's referee, and the scanner of integers."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["food", "scan"]

if TYPE_CHECKING or BACKEND == "python":
    from . import food_py as food
    from . import scan_py as scan
else:
    from . import food_c as food
    from . import scan_c as scan
