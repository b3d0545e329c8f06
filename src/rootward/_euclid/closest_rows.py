"""`closest` over columns. The kernels take the rows that fit a word, and the rest go one by one."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from operator import index
from typing import Any

from .._base import arrays
from .._base.errors import at_row
from .._base.lazy import Array, np, reading
from .._base.numbers import ratio, zero_denominator
from . import ascent

_WORD = 2**63 - 1


def closest_to_numbers(x: Any, max_q: int, max_p: int | None) -> tuple[Array, Array]:
    """Find the closest fraction to each number of a column."""
    column = reading.cells(x)
    if isinstance(column, list):
        doubles: Array | None = _doubles_where_exact(column)
    elif column.ndim == 1 and column.dtype.kind in "iub":
        return closest_to_quotients(column, np.ones(len(column), np.int32), max_q, max_p)
    else:
        doubles = reading.doubles(column)

    def read(row: int) -> tuple[int, int]:
        reading.check_present(column[row])
        return ratio(column[row])

    none = [0] * len(column) if doubles is None else []
    found = (none, none) if doubles is None else ascent.closest_many(doubles, max_q, max_p)
    return _completed(found, read, max_q, max_p)


def closest_to_quotients(x: Any, y: Any, max_q: int, max_p: int | None) -> tuple[Array, Array]:
    """Find the closest fraction to each `x[i] / y[i]`."""
    tops, bottoms = _integers(x, "numerator"), _integers(y, "denominator")
    if len(tops) != len(bottoms):
        raise ValueError(f"there are {len(tops)} numerators but {len(bottoms)} denominators")

    def read(row: int) -> tuple[int, int]:
        if not bottoms[row]:
            raise zero_denominator()
        return Fraction(int(tops[row]), int(bottoms[row])).as_integer_ratio()

    words = tops, bottoms
    if tops.dtype == object or bottoms.dtype == object:
        fit = (abs(tops.astype(object)) <= _WORD) & (abs(bottoms.astype(object)) <= _WORD)
        words = np.where(fit, tops, 0).astype(np.int64), np.where(fit, bottoms, 0).astype(np.int64)
    # No answer has larger terms than its row, so a limit beyond a word is no limit.
    found = ascent.closest_to_pairs(*words, min(max_q, _WORD), min(max_p or _WORD, _WORD))
    return _completed(found, read, max_q, max_p)


def _completed(
    found: tuple[Sequence[int], Sequence[int]],
    read: Callable[[int], tuple[int, int]],
    max_q: int,
    max_p: int | None,
) -> tuple[Array, Array]:
    """Fill in the rows that the kernel left at denominator 0, one by one."""
    numerators, denominators = map(arrays.integer_array, found)
    rows = (denominators == 0).nonzero()[0]
    if not len(rows):
        return numerators, denominators
    late = []
    for row in rows.tolist():
        try:
            p, q = read(row)
        except (TypeError, ValueError) as error:
            raise at_row(row, error) from None
        late.append(ascent.closest(p, q, max_q, max_p))
    return (
        _with_rows(numerators, rows, [p for p, _ in late]),
        _with_rows(denominators, rows, [q for _, q in late]),
    )


def _with_rows(array: Array, rows: Array, values: list[int]) -> Array:
    """Store integers in some rows, first widening the array to objects if they need that."""
    cells = arrays.integer_array(values)
    if cells.dtype == object:
        array = array.astype(object)
    array[rows] = cells
    return array


@cache
def _plain_types() -> tuple[set[Any], set[Any]]:
    """Give the types of floats, and of integers, that NumPy turns into float64 by itself."""
    integers = {int, bool, np.bool_, *(np.dtype(code).type for code in "bBhHiIlLqQ")}
    return {float, np.float64, np.float32, np.float16}, integers


def _doubles_where_exact(column: list[Any]) -> Array:
    """Convert a list to float64, with NaN for each value that this might round."""
    floats, integers = _plain_types()
    kinds, plain = set(map(type, column)), floats | integers
    if not kinds <= plain:
        column = [value if type(value) in plain else np.nan for value in column]
    try:
        doubles = np.array(column, np.float64)
    except OverflowError:
        short = [np.nan if type(value) is int and abs(value) > _WORD else value for value in column]
        doubles = np.array(short, np.float64)
    if kinds & integers:
        for row in np.flatnonzero(abs(doubles) >= 2**53).tolist():
            if type(column[row]) in integers:
                doubles[row] = np.nan
    return doubles


def _integers(x: Any, term: str) -> Array:
    """Read the numerators or denominators, or raise an error that names the first bad row."""
    column = reading.cells(x)
    try:
        return reading.integers(column)
    except TypeError:
        values = reading.as_list(column)
        # A gap comes first, since it is what turns a pandas column of integers into floats.
        for check in _check_present, index:
            for row, value in enumerate(values):
                try:
                    check(value)
                except TypeError:
                    found = f"must be an integer, not {type(value).__name__}"
                    cause = found if check is index else "is missing"
                    raise at_row(row, TypeError(f"the {term} {cause}")) from None
        raise


def _check_present(value: Any) -> None:
    reading.check_present(None if isinstance(value, float) and value != value else value)
