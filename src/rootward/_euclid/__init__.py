"""The modular ascent: the twins climb short numbers, and `leaps` cuts long ones down to those."""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ascent_py

    ascent = ascent_py
else:
    __getattr__ = on_first_use(__name__, twins=("ascent",))
