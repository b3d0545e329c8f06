"""The union-find. A public class is a handle on a core, which guards a replaceable engine."""

from .._base.backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import batches as batches
    from . import core_py, engine_py, keyed_py, numbered_py

    core = core_py
    engine = engine_py
    keyed = keyed_py
    numbered = numbered_py
else:
    __getattr__ = on_first_use(__name__, "batches", twins=("core", "engine", "keyed", "numbered"))
