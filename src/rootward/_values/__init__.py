"""How each kind of value is checked, stored and handed back: one module for each storage."""

from .._base.backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import columns_py

    columns = columns_py
else:
    __getattr__ = on_first_use(__name__, twins=("columns",))
