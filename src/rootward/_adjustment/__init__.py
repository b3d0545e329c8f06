"""`adjust`, which finds blunders among noisy measurements. docs/design.md has the method."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["Elimination"]

if TYPE_CHECKING or BACKEND == "python":
    from .elimination_py import Elimination
else:
    from .elimination_c import Elimination
