"""The numbers of a table: as floats, exactly, and as multiples of the step they were rounded to."""

import math
from typing import Any, NamedTuple

from .._base.arrays import object_array
from .._base.lazy import Array, np
from .._base.numbers import is_float, ratio
from .._columns import reading
from ..rationals import closest_many
from . import criterion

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
# In steps, the most that a difference may be off: northings in millimetres leave a tenth of it.
_MOST_CANCELLED = 1e-5
# A step stands though so many of a set's readings miss it, if the others fit it beyond this chance.
# The share is the blunders' in the benchmark. The chance is low, since a table may have many sets.
_MOST_STRAYS, _CHANCE_WITH_STRAYS = 0.1, 1e-6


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

    The step is the largest of which all the set's readings are whole multiples, but for a few
    strays. `is_pair` flags the sets of two keys, and `sizes` has for each row the largest
    number that it is added to.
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
        steps = unit * _common_divisor(counts, sets)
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
    may_fit = _are_decimals(floats[:_FIRST_LOOK].reshape(-1, 1), powers, precision).all(axis=0)
    for power in powers[may_fit].tolist():
        if _are_decimals(floats, power, precision).all():
            counts = np.rint(floats * power)
            if 2 * np.count_nonzero(counts) >= np.count_nonzero(floats):  # Else they are just tiny.
                return 1 / power, counts.astype(np.int64) if abs(counts).max() < 2**53 else None
    return 0, None


def _are_decimals(floats: Array, powers: Array | float, precision: float) -> Array:
    """Flag the floats that are whole when multiplied by `powers`, but for rounding.

    A difference keeps the rounding of the larger numbers that it came from. Their last bit shows
    as its own lowest one that is set, and where it should be 0, it has few bits at all.
    """
    counts = floats * powers
    if (are_whole := _are_whole(counts, precision)).all():
        return are_whole
    fractions, exponents = np.frexp(floats)
    bits = np.ldexp(fractions, 53).astype(np.int64)
    lowest_bits = np.ldexp((bits & -bits).astype(np.float64), exponents - 53) * powers
    # Four of them allow for a sum of a few differences. A float32's bits show only its type.
    slack = np.minimum(4 * lowest_bits, _MOST_CANCELLED) * (precision == _ROUNDING)
    is_zero = np.abs(counts) <= np.minimum(lowest_bits / _FLOAT32_STEP, _LEAST_SLACK)
    return np.asarray(are_whole | is_zero | (np.abs(counts - np.rint(counts)) <= slack))


def _common_divisor(counts: Array, sets: Array) -> Array:
    """Per set, the greatest common divisor of its counts, but for a few strays, as a float.

    One mistyped digit would hide a step of 5, or add a decimal place. So the factors of ten are
    also tried where nearly all of the counts have them.
    """
    sizes, homes = np.abs(counts).ravel(), sets.repeat(counts.shape[1])
    divisors = _per_set(np.gcd, sizes[:, None], homes, 0)
    sizes, homes = sizes[sizes != 0], homes[sizes != 0]
    needed = (1 - _MOST_STRAYS) * np.bincount(homes, minlength=len(divisors))
    for prime in 5, 2:
        while True:
            fits = sizes // divisors[homes] % prime == 0
            is_tried = (np.bincount(homes, fits, len(divisors)) >= needed)[homes]
            if not is_tried.any():
                break
            # A reading that is repeated is no further evidence.
            ranks = np.unique(sizes[is_tried], return_inverse=True)[1]
            firsts = np.unique(ranks * len(divisors) + homes[is_tried], return_index=True)[1]
            distinct = np.flatnonzero(is_tried)[firsts]
            tries = np.bincount(homes[distinct], minlength=len(divisors))
            hits = np.bincount(homes[distinct[fits[distinct]]], minlength=len(divisors))
            is_coarser = criterion.special.bdtrc(hits - 1, tries, 1 / prime) < _CHANCE_WITH_STRAYS
            if not is_coarser.any():
                break
            stays = fits | ~is_coarser[homes]
            sizes, homes = sizes[stays], homes[stays]
            divisors = _per_set(np.gcd, sizes[:, None], homes, 0, len(divisors))
    return np.asarray(np.abs(divisors.astype(np.float64)))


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
    counts = ratios * common[sets, None]
    fits = _per_set(np.logical_and, _are_whole(counts, precision), sets, True) & (smallest < np.inf)
    if not fits.any():
        return np.zeros(len(fits))
    # A count whose last digits floats cannot show is taken for a stray.
    counts = np.where(counts < 2**53, np.rint(counts), 1).astype(np.int64)
    return np.where(fits, smallest / common, 0) * _common_divisor(counts, sets)


def _are_whole(numbers: Array, precision: float) -> Array:
    """Flag the floats that are whole but for rounding, which is `precision` of their size."""
    nearest = np.rint(numbers)
    slack = np.clip(precision * np.abs(numbers), _LEAST_SLACK, _MOST_SLACK) * (nearest != 0)
    return np.asarray(np.abs(numbers - nearest) <= slack)


def _per_set(operation: Any, table: Array, sets: Array, identity: Any, count: int = 0) -> Array:
    """Reduce all the cells of each set's rows by a ufunc."""
    results = np.full(count or sets.max() + 1, identity, table.dtype)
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
