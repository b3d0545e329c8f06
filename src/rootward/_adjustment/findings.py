"""What `rootward audit --sigma` needs to know of an `Adjustment`, beyond its public members."""

from fractions import Fraction
from typing import Any

from .._base.lazy import Array, np
from . import criterion
from .adjust import Adjustment
from .results import Failure

__all__ = ["Failure"]

_FAR_BETTER = 0.1  # a scale. The least mistake in a unit, such as millimetres for centimetres.


def failures(result: Adjustment) -> list[Failure]:
    """Each reason for which some set has not passed, gravest first."""
    return result.__core__.failures()


def scale_of_all_rows(result: Adjustment) -> float | None:
    """The scale with no row dropped, of the sets that lost rows and have not passed, if any."""
    return result.__core__.scale_of_all_rows()


def rows_left_unchecked(result: Adjustment) -> Array:
    """The kept rows that only wrong ones checked, ascending. Their redundancy is 0."""
    return np.setdiff1d(result.__core__.rivals.bridges.rows, result.unchecked)


def agrees_too_well(result: Adjustment) -> bool:
    """Whether the rows pass, and agree far better than `sigma` says, beyond chance."""
    if result.__core__.given.sigma is None or not result.passed or result.scale >= _FAR_BETTER:
        return False
    return bool(criterion.special.chdtr(result.dof, result.scale**2 * result.dof) < criterion.LEVEL)


def exact_values(result: Adjustment) -> Array:
    """The values as fractions, with more digits than a float may have."""
    exact: Any = np.frompyfunc(Fraction, 1, 1)
    core = result.__core__
    return core.shaped(exact(core.estimates.values) + exact(core.estimates.remainders))


def row_ends(result: Adjustment) -> tuple[Array, Array]:
    """Per row, the places of its two keys in `result.keys`."""
    return result.__core__.given.a, result.__core__.given.b
