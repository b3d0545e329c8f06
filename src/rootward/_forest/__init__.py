"""The union-find itself: links, locking, checkpoints and explanations."""

from .._backend import twins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import forest_py, offsets_py

    forest = forest_py
    offsets = offsets_py
else:
    __getattr__ = twins(__name__, "forest", "offsets")
