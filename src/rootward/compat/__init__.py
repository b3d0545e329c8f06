"""Drop-ins for the union-finds of SciPy, NetworkX and ac-library-python. None imports those."""

from .._base.backend import on_first_use, share_docstrings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import _calls_py

    _calls = _calls_py
else:
    __getattr__ = on_first_use(__name__, twins=("_calls",))

share_docstrings(f"{__name__}._calls")
