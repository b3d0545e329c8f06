"""The modular ascent. Each module here imports only those before it.

`short` climbs short numbers, `leaps` cuts long ones down to those, and `ascent` has the uses.
"""

from .._base.backend import on_first_use

# What `ascent.distance_many` gives in place of a distance. runs.pxd has the same for C.
NO_WAY = -1
DEFERRED = -2  # The row is left to `distance`: it is too big for the kernel, or no position.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ascent_py, short_py
    from . import leaps as leaps

    ascent, short = ascent_py, short_py
else:
    __getattr__ = on_first_use(__name__, "leaps", twins=("ascent", "short"))
