"""Numbering keys: the one index, and columns of keys on their way into it."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["KeyIndex"]

if TYPE_CHECKING or BACKEND == "python":
    from .index_py import KeyIndex
else:
    from .index_c import KeyIndex
