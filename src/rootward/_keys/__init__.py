"""Numbering keys: the one index, and columns of keys on their way into it."""

from .._backend import twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import index_py

    index = index_py
else:
    __getattr__ = twins(__name__, "index")
