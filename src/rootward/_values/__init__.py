"""How each kind of value is checked, stored and handed back: one module for each storage."""

from .._backend import twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import columns_py

    columns = columns_py
else:
    __getattr__ = twins(__name__, "columns")
