"""The arguments of `adjust`, checked and turned into arrays."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from numbers import Number
from typing import Any, NamedTuple

from .._base.arrays import first_places, object_array
from .._base.errors import at_row, brief
from .._base.lazy import Array, np
from .._base.missing import is_missing
from .._base.numbers import is_float, ratio
from .._base.protocols import ColumnValues
from .._base.threads import cached_property
from .._columns import reading
from .._connected import labels_from_pairs
from .._tables.known import KnownKeys, read_pairs

# Weights are the inverse squares, and one of 1e-14 is about the least that shows beside 1 in a
# float.
_WIDEST_SPAN = 1e7
_LARGEST = 1e150  # so that sums along a chain, and their squares, stay finite
_SIGMA_RULE = "sigma must be positive and finite, and between 1e-150 and 1e150"
_ROUNDING = 16 * 2.0**-52  # of a float's size: its own rounding, with room for what loops add up
_FLOAT32_STEP = 2.0**-23  # of its size: a float32 has 23 bits after the point
_UNIFORM = 12**-0.5  # the standard deviation of rounding to whole steps
_ONE = 1 << 600  # as an exact number. Its last place is far below the least noise or sigma.
_FIRST_LOOK = 99  # rows, which rule out most numbers of decimals before all the rows are read


class Numbers(NamedTuple):
    """A table with a column for each coordinate."""

    floats: Array
    cells: Array  # as they were given, which may be more exact
    spacings: Array  # per row: how far apart its floats are from the next ones; 0 if it has none


@dataclass(frozen=True)
class Measurements:
    """Row i says that `value[b[i]] - value[a[i]]` is about `d[i]`."""

    keys: KnownKeys
    a: Array
    b: Array
    d: Numbers
    is_vector: bool  # The user's `d` was a table, so results are too.
    sigma: Array | None
    fixed: Array  # the numbers of the fixed keys
    fixed_values: Numbers
    period: float | None

    @cached_property
    def labels(self) -> Array:
        return labels_from_pairs(len(self.keys), self.a, self.b)

    @cached_property
    def is_free(self) -> Array:
        """Per key, whether it is fitted. In a set with no fixed key, the first is not."""
        is_free, first_keys = np.ones(len(self.keys), np.bool_), first_places(self.labels)
        is_free[first_keys] = False
        is_free[first_keys[self.labels[self.fixed]]] = True
        is_free[self.fixed] = False
        return is_free

    @cached_property
    def place_in_fixed(self) -> Array:
        """Per key; -1 if it is not fixed."""
        places = np.full(len(self.keys), -1)
        places[self.fixed] = np.arange(len(self.fixed))
        return places

    @cached_property
    def is_coarse(self) -> Array:
        """Per row, whether its floats cannot show its sigma, or with none, the other rows."""
        if self.sigma is not None:
            return self.d.spacings > self.sigma
        sizes = np.sort(np.abs(self.d.floats), axis=None)
        return np.asarray(self.d.spacings > sizes[: (len(sizes) + 1) // 2].max(initial=1))

    def refuse_coarse_rows(self, is_needed: Array | bool) -> None:
        """One row of a huge number is merely a blunder, so only rows that are needed count."""
        if self.sigma is not None and (is_bad := self.is_coarse & is_needed).any():
            row = int(is_bad.argmax())
            raise at_row(row, _too_coarse("d", self.d.spacings[row], self.sigma[row]))

    @cached_property
    def rounding_noise(self) -> Array:
        """Per row, the standard deviation that the rounding of its numbers implies."""
        floats, sizes = self.d.floats, np.abs(self.d.floats).max(axis=1)
        is_float = self.d.spacings > 0
        if not is_float.any() and (step := _last_exact_digit(self.d.cells)):
            return np.full(len(sizes), step * _UNIFORM)
        with np.errstate(over="ignore"):
            is_narrow = np.array_equal(floats.astype(np.float32), floats)
        known = np.zeros(len(self.keys))
        known[self.fixed] = np.abs(self.fixed_values.floats).max(axis=1)
        sizes = np.maximum(sizes + np.abs(known[self.b] - known[self.a]), self.period or 0)
        of_floats = sizes * (_FLOAT32_STEP * _UNIFORM if is_narrow else _ROUNDING)
        step = _last_digit(floats, _FLOAT32_STEP if is_narrow else _ROUNDING)
        return np.asarray(np.maximum(of_floats, step * _UNIFORM))


def read_measurements(
    a: Any, b: Any, d: Any, sigma: Any, fixed: Any, period: Any, data: Any
) -> Measurements:
    """Whatever can be checked without the rows is checked before they are read."""
    if period is not None and not 0 < (period := one_number("period", period)) < _LARGEST:
        raise ValueError(f"the period must be positive and finite, not {brief(period)}")
    is_one_sigma = isinstance(sigma, Number) or getattr(sigma, "ndim", 1) == 0
    if is_one_sigma and not 1 / _LARGEST < one_number("sigma", sigma) < _LARGEST:
        raise ValueError(f"{_SIGMA_RULE}, not {brief(sigma)}")
    if d is None:
        raise TypeError("d must be a column of numbers, or a column's name, not None")
    known = _checked_fixed(fixed)

    read = partial(_read_rows, has_names=data is not None and isinstance(d, list))
    pairs, (d, is_vector, sigmas) = read_pairs(
        data, a, b, d, None if is_one_sigma else sigma, read=read
    )
    reading.check_lengths([pairs.a, pairs.b, d.floats, *([] if sigmas is None else [sigmas])])
    if is_one_sigma:
        sigmas = np.full(len(pairs.a), float(sigma))
    fixed, values = _numbered_fixed(pairs.keys, known, d.floats.shape[1])
    given = Measurements(pairs.keys, pairs.a, pairs.b, d, is_vector, sigmas, fixed, values, period)
    if sigmas is not None:
        if 2 * np.count_nonzero(given.is_coarse) > len(sigmas):
            given.refuse_coarse_rows(True)
        if len(given.fixed) > 1:
            _refuse_coarse_fixed_values(given, sigmas)
    return given


def one_number(name: str, value: Any) -> float:
    is_one = not isinstance(value, str | bytes | complex) and not getattr(value, "ndim", 0)
    if not is_one or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be one number, not {brief(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large: {brief(value)}") from None


def plain_numbers(floats: Array) -> Numbers:
    return Numbers(floats, floats, np.zeros(len(floats)))


def to_exact(numbers: Array | float) -> Array:
    """As Python's integers, in units so small that rounding to them loses nothing."""

    def scaled(cell: object) -> int:
        p, q = _exact_ratio(cell)
        return p * _ONE // q

    return np.frompyfunc(scaled, 1, 1)(numbers)  # type: ignore[return-value]


def to_floats(exact: Array) -> Array:
    return (exact / _ONE).astype(np.float64)


def _exact_ratio(cell: Any) -> tuple[int, int]:
    if isinstance(cell, int | float):
        return cell.as_integer_ratio()
    is_exact = hasattr(cell, "as_integer_ratio") or hasattr(cell, "denominator")
    return ratio(cell if is_exact else float(cell))


def _read_rows(d: Any, sigma: Any, *, has_names: bool) -> tuple[Numbers, bool, Array | None]:
    coordinates, is_vector = _coordinates(reading.cells(d, as_table=has_names))
    numbers = _numbers(coordinates)
    if np.abs(numbers.floats).max(initial=0) >= _LARGEST:
        row = int((np.abs(numbers.floats) >= _LARGEST).any(axis=1).argmax())
        raise at_row(row, ValueError(f"d must be finite, and below {_LARGEST:g}"))
    return numbers, is_vector, None if sigma is None else _read_sigmas(sigma)


def _coordinates(cells: ColumnValues) -> tuple[list[Any], bool]:
    if isinstance(cells, list) and cells and isinstance(cells[0], list | tuple | np.ndarray):
        for row, cell in enumerate(cells):
            if is_missing(cell):
                raise at_row(row, TypeError("the value is missing"))
            if not isinstance(cell, list | tuple | np.ndarray) or len(cell) != len(cells[0]):
                raise at_row(row, ValueError(f"expected {len(cells[0])} coordinates, as in row 0"))
        coordinates: list[Any] = list(map(list, zip(*cells, strict=True)))
    elif isinstance(cells, list) or cells.ndim == 1:
        return [cells], False
    else:
        coordinates = list(cells.swapaxes(0, 1))
    if not coordinates:
        raise ValueError("d has no coordinates")
    return coordinates, True


def _numbers(coordinates: list[Any]) -> Numbers:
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
    return Numbers(np.column_stack(floats), np.column_stack(cells), spacings)


def _read_sigmas(column: Any) -> Array:
    sigmas = reading.checked_floats(column, "sigma")
    if (is_bad := ~((sigmas > 1 / _LARGEST) & (sigmas < _LARGEST))).any():
        row = int(is_bad.argmax())
        raise at_row(row, ValueError(f"{_SIGMA_RULE}, not {sigmas[row]}"))
    if len(sigmas) and sigmas.max() / _WIDEST_SPAN > sigmas.min():
        problem = (
            f"its sigma is over {_WIDEST_SPAN:g} times that of row {sigmas.argmin()}; "
            "leave out a row that says nothing, and give a known value as `fixed`"
        )
        raise at_row(int(sigmas.argmax()), ValueError(problem))
    return sigmas


def _checked_fixed(fixed: Any) -> list[tuple[Hashable, list[Any]]]:
    """Each key with its coordinates."""
    if fixed is None:
        return []
    if not hasattr(fixed, "items") or getattr(fixed, "ndim", 1) != 1:  # A pandas Series will do.
        raise TypeError(f"fixed must map keys to values, and not be a {type(fixed).__name__}")
    known = [(key, np.array(value, object).ravel().tolist()) for key, value in fixed.items()]
    for key, cells in known:
        name = f"the fixed value of {brief(key)}"
        for number in map(partial(one_number, name), cells):
            if not abs(number) < _LARGEST:
                raise ValueError(f"{name} must be a finite number, not {number}")
    return known


def _numbered_fixed(
    keys: KnownKeys, known: list[tuple[Hashable, list[Any]]], width: int
) -> tuple[Array, Numbers]:
    values: dict[int, list[Any]] = {}
    for key, cells in known:
        try:
            number = keys.number_of(key)
        except KeyError:
            raise KeyError(f"the fixed key {brief(key)} is in no row") from None
        if len(cells) != width:
            wanted = "a finite number" if width == 1 else f"{width} finite numbers"
            raise ValueError(
                f"the fixed value of {brief(key)} must be {wanted}, not {brief(cells)}"
            )
        if values.setdefault(number, cells) != cells:
            raise ValueError(f"the key {brief(key)} is fixed at two values")
    if not values:
        return np.empty(0, np.int64), plain_numbers(np.empty((0, width)))
    coordinates = list(map(list, zip(*values.values(), strict=True)))
    return np.array(list(values), np.int64), _numbers(coordinates)


def _refuse_coarse_fixed_values(given: Measurements, sigmas: Array) -> None:
    """A set's only fixed value is in no loop, so it may be of any size."""
    sets, spacings = given.labels[given.fixed], given.fixed_values.spacings
    least = np.full(len(given.keys), np.inf)
    np.minimum.at(least, given.labels[given.a], sigmas)
    if (is_bad := (spacings > least[sets]) & (np.bincount(sets)[sets] > 1)).any():
        place = int(is_bad.argmax())
        [key] = given.keys.tolist(given.fixed[place : place + 1])
        raise _too_coarse(f"the fixed value of {brief(key)}", spacings[place], least[sets[place]])


def _too_coarse(name: str, spacing: float, sigma: float) -> ValueError:
    return ValueError(
        f"{name} is a float in steps of {spacing:.3g}, which cannot show a sigma of {sigma:.3g}; "
        "give it as an integer or a Decimal"
    )


def _last_exact_digit(cells: Array) -> float:
    """The unit, up to 1, to which all of these are rounded; 0 if they are no decimals."""
    if cells.dtype != object:
        return 1
    denominators = {_exact_ratio(cell)[1] for cell in cells.flat}
    fitting = (k for k in range(120) if all(10**k % q == 0 for q in denominators))
    return next((10.0**-k for k in fitting), 0)


def _last_digit(floats: Array, precision: float) -> float:
    """The same for floats, up to nine decimals. `precision` is a share of their size."""

    def are_whole(numbers: Array) -> bool:
        # Beyond a hundredth, what looks like the floats' own rounding may be a further digit.
        rounding = np.minimum(precision * np.abs(numbers), 0.01)
        return bool((np.abs(numbers - numbers.round()) <= rounding).all())

    fitting = (k for k in range(10) if are_whole(floats[:_FIRST_LOOK] * 10**k))
    return next((10.0**-k for k in fitting if are_whole(floats * 10**k)), 0)
