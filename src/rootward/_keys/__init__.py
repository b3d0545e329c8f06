"""Numbering keys: the one index, and columns of keys on their way into it."""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import index_py

    index = index_py
else:
    __getattr__ = on_first_use(__name__, twins=("index",))
