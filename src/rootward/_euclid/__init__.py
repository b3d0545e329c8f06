"""The modular ascent: Euclid's algorithm, with each quotient taken as a run of steps.

`short` climbs short numbers, `leaps` cuts long ones down to those, and `ascent` has the uses.
`paths` walks lists of runs, and `closest_rows` takes whole columns.
"""

from typing import TYPE_CHECKING

from .._base.backend import BACKEND
from .ascent_py import DEFERRED, NO_WAY

__all__ = ["DEFERRED", "NO_WAY", "ascent", "paths"]

if TYPE_CHECKING or BACKEND == "python":
    from . import ascent_py as ascent
    from . import paths_py as paths
else:
    from . import ascent_c as ascent
    from . import paths_c as paths
