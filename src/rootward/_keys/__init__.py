"""Numbering keys: the one index, and columns of keys on their way into it."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["KeyIndex", "index"]

if TYPE_CHECKING or BACKEND == "python":
    from . import index_py as index
    from .index_py import KeyIndex
else:
    from . import index_c as index
    from .index_c import KeyIndex
