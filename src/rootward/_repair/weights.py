"""A user's column of weights, checked."""

import math
from typing import Any

import numpy as np

from .._base.errors import BAD_INPUT, at_row, brief
from .._base.lazy import Array
from .._columns import reading
from .._values.doubles import measurement


def read_weights(column: Any, rows: int) -> Array:
    """A new array of positive floats, with a finite sum. An error names its row."""
    cells = reading.cells(column)
    if not isinstance(cells, list) and cells.ndim != 1:
        raise ValueError(f"weights must be one column, not a table of shape {cells.shape}")
    if len(cells) != rows:
        raise ValueError(f"there are {rows} statements, but {len(cells)} weights")
    floats = reading.doubles(cells)
    if floats is None and isinstance(cells, list):
        floats = np.array([_weight(row, cell) for row, cell in enumerate(cells)])
    with np.errstate(over="ignore"):
        weights = np.array(cells if floats is None else floats, np.float64)
        if len(bad := np.flatnonzero(~((weights > 0) & (weights < math.inf)))):
            raise _not_a_weight(int(bad[0]), cells[bad[0]])
        if 2 * weights.sum() == math.inf:  # The factor allows for sums in any other order.
            raise ValueError("the weights add up to the limit of floats: scale them down")
    return weights


def _weight(row: int, cell: Any) -> float:
    try:
        reading.check_present(cell)
        return float(measurement(cell))
    except BAD_INPUT as error:
        raise at_row(row, error) from None


def _not_a_weight(row: int, cell: Any) -> Exception:
    return at_row(row, ValueError(f"a weight must be positive and finite, not {brief(cell)}"))
