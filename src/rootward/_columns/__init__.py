"""Columns in and out: any library's column is read here, and results become arrays."""

from .._base.backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import reading as reading
    from . import results as results
else:  # They import NumPy.
    __getattr__ = on_first_use(__name__, "reading", "results")
