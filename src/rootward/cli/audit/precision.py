"""Values for `real` with a tolerance, where they are too large for floats to show it."""

from fractions import Fraction

import numpy as np

from ... import Real, Repair, solve
from ..tables.columns import Array
from .measures import Offsets
from .statements import Statements

_FLOAT_STEPS = 2.0**48  # This many tolerances from zero, floats are a sixteenth of one apart.


def are_floats_too_coarse(statements: Statements, repair: Repair) -> bool:
    kind = statements.kind
    if not (isinstance(kind, Offsets) and kind.tolerance):
        return False
    return bool(abs(repair.values).max() / _FLOAT_STEPS > kind.tolerance)


def fine_values(statements: Statements, repair: Repair) -> Array:
    """Fractions: exact values along the kept rows, plus a fit of the little that those leave."""
    kind, n = statements.kind, len(statements.keys)
    kept = np.ones(len(statements), np.bool_)
    kept[repair.wrong] = False
    a, b, exact = statements.a[kept], statements.b[kept], Offsets(Fraction(0))
    claims = exact.column(statements.numbers.kept(kept))
    rough = solve(n, a, b, claims, exact.group)
    shifts = solve(n, a, b, rough.residuals, Real(kind.tolerance)).repair().values
    return np.asarray(rough.values + [Fraction(kind.text(shift)) for shift in shifts.tolist()])
