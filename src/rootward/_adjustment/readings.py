"""The numbers of a table: as floats, exactly, and as multiples of the step they were rounded to."""

import math
from typing import Any, NamedTuple

from .._base.arrays import object_array
from .._base.lazy import Array, np
from .._base.numbers import is_float, ratio
from .._columns import reading
from ..rationals import closest_many

_ONE = 1 << 600  # as an exact number. Its last place is far below the least noise or sigma.
_ROUNDING = 16 * 2.0**-52  # of a float's size: its own rounding, with room for what loops add up
_FLOAT32_STEP = 2.0**-23  # of its size: a float32 has 23 bits after the point
_UNIFORM = 12**-0.5  # the standard deviation of rounding to whole steps
# The decimals that are looked for. A float with more has few digits to spare; an exact number with
# more has a step below the least noise that a fit works with.
_FLOAT_DECIMALS, _EXACT_DECIMALS = 9, 120
_FIRST_LOOK = 99  # rows, which rule out most numbers of decimals before all the rows are read
# In steps, how far from whole a float may be: always, as it may be the difference of two readings
# of a million steps; and at most, since what looks like more rounding may be a further digit.
_LEAST_SLACK, _MOST_SLACK = 1e-9, 0.01
# Two floats are by chance in a ratio with a denominator up to q about q² × precision of the time.
_CHANCE_OF_A_FALSE_STEP = 0.001


class Readings(NamedTuple):
    """A table with a column for each coordinate."""

    floats: Array
    cells: Array  # as they were given, which may be more exact
    spacings: Array  # per row: how far apart its floats are from the next ones; 0 if it has none


def readings_of(coordinates: list[Any]) -> Readings:
    """Check a user's numbers, of which there is a column for each coordinate."""
    floats, cells, spacings = [], [], np.zeros(len(coordinates[0]))
    for given in coordinates:
        read = reading.checked_floats(given, "value", keep_narrow=True)
        floats.append(read.astype(np.float64))
        if isinstance(given, list) and not all(map(is_float, given)):
            are_floats: Any = np.array(list(map(is_float, given)))
            cells.append(object_array(given))
        else:
            are_floats = isinstance(given, list) or given.dtype.kind not in "iu"
            cells.append(floats[-1] if are_floats else given.ravel())
        with np.errstate(all="ignore"):  # Infinity is refused later.
            spacings = np.maximum(spacings, np.spacing(np.abs(read)) * are_floats)
    if len({each.dtype for each in cells}) > 1:
        cells = [each.astype(object) for each in cells]
    return Readings(np.column_stack(floats), np.column_stack(cells), spacings)


def plain_readings(floats: Array) -> Readings:
    """Take floats of our own as they are, however coarse."""
    return Readings(floats, floats, np.zeros(len(floats)))


def to_exact(numbers: Array | float) -> Array:
    """Turn numbers into Python's integers, in a unit so small that nothing is lost."""
    numerators, denominators = _exact_ratios(numbers)
    return numerators * _ONE // denominators  # type: ignore[no-any-return]


def to_floats(exact: Array) -> Array:
    """Undo `to_exact`, to the nearest floats."""
    return (exact / _ONE).astype(np.float64)


def rounding_noise(d: Readings, sets: Array, is_pair: Array, sizes: Array) -> Array:
    """Per row, the standard deviation that rounding implies: to its set's step, and to floats.

    The step is the largest of which all the set's readings are whole multiples. `is_pair` flags the
    sets of two keys, and `sizes` has for each row the largest number that it is added to.
    """
    with np.errstate(over="ignore"):
        is_narrow = np.array_equal(d.floats.astype(np.float32), d.floats)
    precision = _FLOAT32_STEP if is_narrow else _ROUNDING
    of_floats = sizes * (precision * _UNIFORM if is_narrow else precision)
    if not d.spacings.any() and (decimals := _as_exact_decimals(d.cells)):
        (unit, counts), of_floats = decimals, 0 * sizes
    else:
        unit, counts = _as_float_decimals(d.floats, precision)
    if counts is not None:
        steps = unit * np.abs(_per_set(np.gcd, counts, sets, 0).astype(np.float64))
    else:  # Floats that would fit a float32 may yet be exact.
        steps = np.max([_common_step(d.floats, sets, x) for x in {_ROUNDING, precision}], axis=0)
    # One reading, however often it is repeated, shows no step but the table's last decimal.
    is_varied = np.abs(np.abs(d.floats) - steps[sets, None]) > steps[sets, None] / 2
    steps *= ~is_pair | _per_set(np.logical_or, is_varied, sets, False)
    return np.asarray(np.maximum(of_floats, _UNIFORM * np.maximum(steps, unit)[sets]))


def _as_exact_decimals(cells: Array) -> tuple[float, Array | None] | None:
    """Exact numbers' last decimal place, up to 1, and each in that unit; None if there is none."""
    if cells.dtype != object:
        return 1, cells
    numerators, denominators = _exact_ratios(cells)
    distinct = set(denominators.flat)
    fitting = (k for k in range(_EXACT_DECIMALS + 1) if all(10**k % q == 0 for q in distinct))
    return next(((10.0**-k, numerators * (10**k // denominators)) for k in fitting), None)


def _as_float_decimals(floats: Array, precision: float) -> tuple[float, Array | None]:
    """Floats' last decimal place, up to 1, or else 0; and each in that unit, if floats can tell."""
    powers = 10.0 ** np.arange(_FLOAT_DECIMALS + 1)
    may_fit = _are_whole(floats[:_FIRST_LOOK].reshape(-1, 1) * powers, precision).all(axis=0)
    for power in powers[may_fit].tolist():
        if _are_whole(counts := floats * power, precision).all():
            return 1 / power, counts.round().astype(np.int64) if abs(counts).max() < 2**53 else None
    return 0, None


def _common_step(floats: Array, sets: Array, precision: float) -> Array:
    """Per set, the step of floats in any unit, or 0.

    Each is a fraction times the set's smallest. That, over their common denominator, is the step.
    """
    sizes, most = np.abs(floats), math.isqrt(int(_CHANCE_OF_A_FALSE_STEP / precision))
    smallest = _per_set(np.minimum, np.where(sizes > 0, sizes, np.inf), sets, np.inf)
    with np.errstate(all="ignore"):
        ratios = np.nan_to_num(sizes / smallest[sets, None], posinf=0)
    denominators = closest_many(ratios.ravel() % 1, most)[1].reshape(ratios.shape)
    common = _per_set(np.lcm, denominators, sets, 1).clip(1, most)  # It may have overflowed.
    fits = _per_set(np.logical_and, _are_whole(ratios * common[sets, None], precision), sets, True)
    return np.where(fits & (smallest < np.inf), smallest / common, 0)


def _are_whole(numbers: Array, precision: float) -> Array:
    """Flag the floats that are whole but for rounding, which is `precision` of their size."""
    nearest = np.rint(numbers)
    slack = np.clip(precision * np.abs(numbers), _LEAST_SLACK, _MOST_SLACK) * (nearest != 0)
    return np.asarray(np.abs(numbers - nearest) <= slack)


def _per_set(operation: Any, table: Array, sets: Array, identity: Any) -> Array:
    """Reduce all the cells of each set's rows by a ufunc."""
    results = np.full(sets.max() + 1, identity, table.dtype)
    for column in table.T:
        operation.at(results, sets, column)
    return results


def _exact_ratios(numbers: Array | float) -> tuple[Array, Array]:
    """The numerators and denominators of numbers, as Python's integers."""

    def of_one(cell: Any) -> tuple[int, int]:
        if isinstance(cell, int | float):
            return cell.as_integer_ratio()
        is_exact = hasattr(cell, "as_integer_ratio") or hasattr(cell, "denominator")
        return ratio(cell if is_exact else float(cell))

    return np.frompyfunc(of_one, 1, 2)(numbers)  # type: ignore[no-any-return]
