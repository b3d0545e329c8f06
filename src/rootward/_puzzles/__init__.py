"""The judges' formats: Food Chain's referee, and the scanner of integers."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["scan"]

if TYPE_CHECKING or BACKEND == "python":
    from . import scan_py as scan
else:
    from . import scan_c as scan
