"""The one reader of tables, for `audit` and `components`. `formats.open_table` is the way in."""

from typing import TYPE_CHECKING

from ..._backend import on_first_use

if TYPE_CHECKING:
    from . import plain_py

    plain = plain_py
else:
    __getattr__ = on_first_use(__name__, twins=("plain",))
