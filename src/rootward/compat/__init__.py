"""Drop-ins for the union-finds of SciPy, NetworkX and ac-library-python. None imports those."""

from .._backend import share_docstrings, twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import _calls_py

    _calls = _calls_py
else:
    __getattr__ = twins(__name__, "_calls")

share_docstrings(f"{__name__}._calls")
