"""The one reader of tables, for `audit` and `components`. `formats.open_table` is the way in."""

from typing import TYPE_CHECKING

from ..._backend import twins

if TYPE_CHECKING:
    from . import plain_py

    plain = plain_py
else:
    __getattr__ = twins(__name__, "plain")
