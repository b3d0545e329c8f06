"""The modular ascent: the twins climb short numbers, and `leaps` cuts long ones down to those."""

from .._backend import twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ascent_py

    ascent = ascent_py
else:
    __getattr__ = twins(__name__, "ascent")
