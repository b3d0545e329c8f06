"""The arguments of `adjust`, checked and turned into arrays."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from .._base.errors import at_row, brief
from .._base.lazy import Array
from .._base.missing import is_missing
from .._columns import reading
from .._columns.tables import row_arguments
from .._keys.known import KnownKeys, number_pairs

# Weights are the inverse squares, and one of 1e-14 is about the least that shows beside 1 in a
# float.
_WIDEST_SPAN = 1e7
_LARGEST = 1e150  # so that sums along a chain, and their squares, stay finite
_SIGMA_RULE = "sigma must be positive and finite, and between 1e-150 and 1e150"


@dataclass(frozen=True)
class Measurements:
    """Row i says that `value[b[i]] - value[a[i]]` is about `d[i]`."""

    keys: KnownKeys
    a: Array
    b: Array
    d: Array  # a column for each coordinate
    is_vector: bool  # The user's `d` was a table, so results are too.
    sigma: Array | None
    fixed: Array  # the numbers of the fixed keys
    fixed_values: Array
    period: float | None


def read_measurements(
    a: Any, b: Any, d: Any, sigma: Any, fixed: Any, period: Any, data: Any
) -> Measurements:
    if period is not None and not 0 < (period := one_number("period", period)) < _LARGEST:
        raise ValueError(f"the period must be positive and finite, not {brief(period)}")
    is_one_sigma = isinstance(sigma, Number) or getattr(sigma, "ndim", 1) == 0
    a, b, d, sigmas = row_arguments(data, a=a, b=b, d=d, sigma=None if is_one_sigma else sigma)
    d, is_vector = _read_differences(d)
    keys, a, b, _ = number_pairs(a, b)
    reading.check_lengths([a, b, d])
    if is_one_sigma:
        if not 1 / _LARGEST < one_number("sigma", sigma) < _LARGEST:
            raise ValueError(f"{_SIGMA_RULE}, not {brief(sigma)}")
        sigmas = np.full(len(d), float(sigma))
    elif sigmas is not None:
        sigmas = _read_sigmas(sigmas)
        reading.check_lengths([a, b, d, sigmas])
    fixed_keys, fixed_values = _read_fixed(keys, {} if fixed is None else fixed, d.shape[1])
    a, b = np.ascontiguousarray(a), np.ascontiguousarray(b)
    return Measurements(keys, a, b, d, is_vector, sigmas, fixed_keys, fixed_values, period)


def one_number(name: str, value: Any) -> float:
    if isinstance(value, str | bytes) or np.ndim(value) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be one number, not {brief(value)}")
    return float(value)


def _read_differences(column: Any) -> tuple[Array, bool]:
    cells = reading.cells(column)
    coordinates: list[Any]
    if isinstance(cells, list) and cells and isinstance(cells[0], list | tuple | np.ndarray):
        for row, cell in enumerate(cells):
            if is_missing(cell):
                raise at_row(row, TypeError("the value is missing"))
            if not isinstance(cell, list | tuple | np.ndarray) or len(cell) != len(cells[0]):
                raise at_row(row, ValueError(f"expected {len(cells[0])} coordinates, as in row 0"))
        coordinates, is_vector = list(map(list, zip(*cells, strict=True))), True
    elif isinstance(cells, list) or cells.ndim == 1:
        coordinates, is_vector = [cells], False
    else:
        coordinates, is_vector = list(cells.swapaxes(0, 1)), True
    if not coordinates:
        raise ValueError("d has no coordinates")
    d = np.stack([reading.checked_floats(each, "value") for each in coordinates], axis=1)
    if (is_bad := (np.abs(d) >= _LARGEST).any(axis=1)).any():
        raise at_row(int(is_bad.argmax()), ValueError(f"d must be finite, and below {_LARGEST:g}"))
    return d, is_vector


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


def _read_fixed(keys: KnownKeys, fixed: Any, width: int) -> tuple[Array, Array]:
    if not hasattr(fixed, "items") or getattr(fixed, "ndim", 1) != 1:  # A pandas Series will do.
        raise TypeError(f"fixed must map keys to values, and not be a {type(fixed).__name__}")
    values: dict[int, Array] = {}
    for key, given in fixed.items():
        try:
            number = keys.number_of(key)
        except KeyError:
            raise KeyError(f"the fixed key {brief(key)} is in no row") from None
        name = f"the fixed value of {brief(key)}"
        value = np.array([one_number(name, each) for each in np.ravel(given).tolist()])
        if len(value) != width or not (np.abs(value) < _LARGEST).all():
            wanted = "a finite number" if width == 1 else f"{width} finite numbers"
            raise ValueError(f"{name} must be {wanted}, not {brief(given)}")
        if not np.array_equal(values.setdefault(number, value), value):
            raise ValueError(f"the key {brief(key)} is fixed at two values")
    return np.array(list(values), np.int64), np.array(list(values.values())).reshape(-1, width)
