"""The modular ascent. Each module here imports only those before it.

`short` climbs short numbers, `leaps` cuts long ones down to those, and `ascent` has the uses.
"""

from .._backend import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import ascent_py, short_py
    from . import leaps as leaps

    ascent, short = ascent_py, short_py
else:
    __getattr__ = on_first_use(__name__, "leaps", twins=("ascent", "short"))
