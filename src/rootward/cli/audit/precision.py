"""Values for `real` with a tolerance, where they are too large for floats to show it."""

import numpy as np

from ... import Repair
from ..tables.texts import Array
from .figures import magnitude
from .measures import Offsets
from .statements import Statements

_FLOAT_STEPS = 2.0**48  # This many tolerances from zero, floats are a sixteenth of one apart.
_PLACES_BELOW_TOLERANCE = 10  # as many as are written of a float


def are_floats_too_coarse(statements: Statements, repair: Repair) -> bool:
    kind = statements.kind
    if not (isinstance(kind, Offsets) and kind.tolerance):
        return False
    return bool(abs(repair.values).max() / _FLOAT_STEPS > kind.tolerance)


def fine_values(statements: Statements, repair: Repair) -> Array:
    """Fractions, with the digits that are only the fit's rounding taken off."""
    places = _PLACES_BELOW_TOLERANCE - magnitude(statements.kind.tolerance)
    return np.array([round(value, places) for value in repair.exact_values], object)
