"""Columns that must hold positive floats, such as weights and standard deviations."""

import math
from typing import Any

from .._base.errors import BAD_INPUT, at_row, raise_earlier
from .._base.lazy import Array
from .._columns import reading


def positive_floats(column: Any, noun: str, *, limit: float = math.inf) -> Array:
    """Read a user's column as a new float64 array of numbers between `1 / limit` and `limit`.

    Of the rows that are missing, hold no number or lie out of range, the error names the earliest.
    `noun` is what its message calls a cell.
    """
    read = reading.read_column(column)
    try:
        floats = reading.checked_floats(read, noun)
    except BAD_INPUT as fault:
        if row := getattr(fault, "row", 0):  # An earlier row may be out of range.
            above = reading.cells(read)[:row]
            raise_earlier(fault, lambda: positive_floats(above, noun, limit=limit), wins_ties=False)
        raise
    is_bad = ~((floats > 1 / limit) & (floats < limit))
    if is_bad.any():
        row = int(is_bad.argmax())
        span = f", and between {1 / limit:g} and {limit:g}" if limit < math.inf else ""
        rule = f"the {noun} must be positive and finite{span}"
        raise at_row(row, ValueError(f"{rule}, not {floats[row]:g}"))
    return floats
