"""How each kind of value is checked, stored and handed back. Start at storage.py."""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND

__all__ = ["bulk"]

if TYPE_CHECKING or BACKEND == "python":
    from . import bulk_py as bulk
else:
    from . import bulk_c as bulk
