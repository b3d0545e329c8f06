"""The arguments of `adjust`, checked and turned into arrays."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from numbers import Number
from typing import Any

from .._base.arrays import first_places
from .._base.errors import BAD_INPUT, at_row, brief
from .._base.lazy import Array, np
from .._base.missing import is_missing
from .._base.protocols import ColumnValues
from .._base.threads import cached_property
from .._columns import reading
from .._connected import labels_from_pairs
from .._tables.known import KnownKeys, read_pairs
from .._tables.positive import positive_floats
from .readings import Readings, plain_readings, readings_of, rounding_noise

# Weights are the inverse squares, and one of 1e-14 is about the least that shows beside 1 in a
# float.
_WIDEST_SPAN = 1e7
_LARGEST = 1e150  # so that sums along a chain, and their squares, stay finite


@dataclass(frozen=True)
class Measurements:
    """Row i says that `value[b[i]] - value[a[i]]` is about `d[i]`."""

    keys: KnownKeys
    a: Array
    b: Array
    d: Readings
    is_vector: bool  # The user's `d` was a table, so results are too.
    sigma: Array | None
    fixed: Array  # the numbers of the fixed keys
    fixed_values: Readings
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
        """Per key, its place in `fixed`, or -1."""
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
        """Refuse a needed row that is too coarse. One that is dropped is merely a blunder."""
        if self.sigma is not None and (is_bad := self.is_coarse & is_needed).any():
            row = int(is_bad.argmax())
            raise at_row(row, _too_coarse("d", self.d.spacings[row], self.sigma[row]))

    @cached_property
    def rounding_noise(self) -> Array:
        """Per row, the standard deviation that the rounding of its numbers implies."""
        known = np.zeros(len(self.keys))
        known[self.fixed] = np.abs(self.fixed_values.floats).max(axis=1)
        sizes = np.abs(self.d.floats).max(axis=1) + np.abs(known[self.b] - known[self.a])
        sizes, is_pair = np.maximum(sizes, self.period or 0), np.bincount(self.labels) == 2
        return rounding_noise(self.d, self.labels[self.a], is_pair, sizes)

    @cached_property
    def deviations(self) -> Array:
        """Per row, its `sigma`, or 1 if there is none."""
        return np.ones(len(self.a)) if self.sigma is None else self.sigma


def read_measurements(
    a: Any, b: Any, d: Any, sigma: Any, fixed: Any, period: Any, data: Any
) -> Measurements:
    """Check and read the arguments. What needs no row is checked before any is read."""
    if period is not None and not 0 < (period := one_number("period", period)) < _LARGEST:
        raise ValueError(f"the period must be positive and finite, not {brief(period)}")
    is_one_sigma = isinstance(sigma, Number) or getattr(sigma, "ndim", 1) == 0
    if is_one_sigma and not 1 / _LARGEST < one_number("sigma", sigma) < _LARGEST:
        span = f"between {1 / _LARGEST:g} and {_LARGEST:g}"
        raise ValueError(f"sigma must be positive and finite, and {span}, not {brief(sigma)}")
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
        _refuse_wide_span(sigmas)
        if 2 * np.count_nonzero(given.is_coarse) > len(sigmas):
            given.refuse_coarse_rows(True)
        if len(given.fixed) > 1:
            _refuse_coarse_fixed_values(given, sigmas)
    return given


def one_number(name: str, value: Any) -> float:
    """Read an argument that must be a single real number."""
    is_one = not isinstance(value, str | bytes | complex) and not getattr(value, "ndim", 0)
    if not is_one or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be one number, not {brief(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large: {brief(value)}") from None


def _read_rows(d: Any, sigma: Any, *, has_names: bool) -> tuple[Readings, bool, Array | None]:
    """Read `d`, whether it is a table, and `sigma`. Of several faults, raise the earliest row's."""
    d, sigma = (
        reading.cells(d, as_table=has_names),
        sigma if sigma is None else reading.cells(sigma),
    )
    try:
        coordinates, is_vector = _coordinates(d)
        numbers = readings_of(coordinates)
        if np.abs(numbers.floats).max(initial=0) >= _LARGEST:
            row = int((np.abs(numbers.floats) >= _LARGEST).any(axis=1).argmax())
            raise at_row(row, ValueError(f"d must be finite, and below {_LARGEST:g}"))
        if sigma is not None:
            sigma = positive_floats(sigma, "sigma", limit=_LARGEST)
        return numbers, is_vector, sigma
    except BAD_INPUT as error:
        fault = error
    if row := getattr(fault, "row", 0):  # A later check may fail on an earlier row.
        _read_rows(d[:row], sigma if sigma is None else sigma[:row], has_names=has_names)
    raise fault


def _coordinates(cells: ColumnValues) -> tuple[list[Any], bool]:
    """Split `d` into a column for each coordinate, and say whether it was a table."""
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


def _refuse_wide_span(sigmas: Array) -> None:
    """Refuse sigmas so unequal that floats would lose the lightest row beside the heaviest."""
    if len(sigmas) and sigmas.max() / _WIDEST_SPAN > sigmas.min():
        problem = (
            f"its sigma is over {_WIDEST_SPAN:g} times that of row {sigmas.argmin()}; "
            "leave out a row that says nothing, and give a known value as `fixed`"
        )
        raise at_row(int(sigmas.argmax()), ValueError(problem))


def _checked_fixed(fixed: Any) -> list[tuple[Hashable, list[Any]]]:
    """Check `fixed`, and list each key with its coordinates."""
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
) -> tuple[Array, Readings]:
    """Find the numbers of the fixed keys, and read their values."""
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
        return np.empty(0, np.int64), plain_readings(np.empty((0, width)))
    coordinates = list(map(list, zip(*values.values(), strict=True)))
    return np.array(list(values), np.int64), readings_of(coordinates)


def _refuse_coarse_fixed_values(given: Measurements, sigmas: Array) -> None:
    """Refuse a fixed float that cannot show its set's least sigma, unless it is the only one."""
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
