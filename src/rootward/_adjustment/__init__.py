"""Blunders among noisy measurements. Start at pipeline.py; docs/design.md has the map."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["elimination"]

if TYPE_CHECKING or BACKEND == "python":
    from . import elimination_py as elimination
else:
    from . import elimination_c as elimination
