"""A table's numbers in the forms that the library reads fastest, with nothing lost."""

import sys
from fractions import Fraction
from functools import lru_cache
from typing import Any

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from ..._numbers import join_decimal
from ..tables.columns import Array
from ..tables.numerals import Numbers

_MOST_PLACES = 28  # The library's limit for decimals in C.
_DECIMAL128_DIGITS = 38
_FLOAT_DIGITS = 15  # A float of no more is read as the decimal that it prints as.
_EXACT_POWER = 22  # the largest power of ten that a float holds


def fractional(numbers: Numbers) -> Array:
    """A mask of the numbers that are not whole."""
    mask: Array = (numbers.exponents < 0) & (numbers.mantissas != 0)
    for row in np.flatnonzero(mask & (numbers.mantissas % 10 == 0)).tolist():  # as 100e-2
        mask[row] = numbers[row].denominator > 1
    mask[[row for row, value in numbers.others.items() if value.denominator > 1]] = True
    return mask


def beyond_floats(numbers: Numbers) -> Array:
    mask = np.zeros(len(numbers), np.bool_)
    for row in [*np.flatnonzero(abs(numbers.exponents) > 280).tolist(), *numbers.others]:
        size = abs(numbers[row])
        mask[row] = size and not sys.float_info.min <= size <= sys.float_info.max
    return mask


def integers(numbers: Numbers) -> Any:
    words = _words(numbers, 0)
    return list(map(int, fractions(numbers))) if words is None else words


def fractions(numbers: Numbers) -> list[Fraction]:
    join = lru_cache(1 << 16)(join_decimal)
    values = list(map(join, numbers.mantissas.data, numbers.exponents.data))
    for row, value in numbers.others.items():
        values[row] = value
    return values


def floats(numbers: Numbers) -> Array:
    """The nearest floats, where `losslessly` gives floats; otherwise near ones, or infinity."""
    mantissas, exponents = numbers.mantissas.astype(np.float64), numbers.exponents
    with np.errstate(all="ignore"):
        scales = 10.0 ** abs(exponents).astype(np.float64)
        values: Array = np.where(exponents < 0, mantissas / scales, mantissas * scales)
    for row, value in numbers.others.items():
        values[row] = max(min(value, sys.float_info.max), -sys.float_info.max)
    return values


def losslessly(numbers: Numbers) -> Any:
    """For a group with a tolerance: floats if they mean what was written, or else fractions."""
    is_short = abs(numbers.mantissas).max() < 10**_FLOAT_DIGITS and not numbers.others
    if is_short and abs(numbers.exponents).max() <= _EXACT_POWER:
        return floats(numbers)
    return fractions(numbers)


def decimal128(numbers: Numbers) -> Any:
    """An Arrow column, or None if the numbers do not fit in one."""
    places = max(-int(numbers.exponents.min()), 0)
    if numbers.others or places > _MOST_PLACES:
        return None
    if (words := _words(numbers, places)) is not None:
        halves = [words, words >> 63]
        data: Any = np.column_stack(halves if sys.byteorder == "little" else halves[::-1]).ravel()
    elif _largest(numbers, places) < 0.9 * 10**_DECIMAL128_DIGITS:
        pairs = zip(numbers.mantissas.data, numbers.exponents.data, strict=True)
        data = bytearray()
        for mantissa, exponent in pairs:
            data += (mantissa * 10 ** (exponent + places)).to_bytes(16, sys.byteorder, signed=True)
    else:
        return None
    kind = nanoarrow.decimal128(_DECIMAL128_DIGITS, places)
    return nanoarrow.c_array_from_buffers(kind, len(numbers), [None, data])


def _words(numbers: Numbers, places: int) -> Array | None:
    """The numbers times 10**places, if 64 bits hold them all."""
    shifts = numbers.exponents + places
    if numbers.others or shifts.min() < 0:
        return None
    if not shifts.any():
        return numbers.mantissas
    if _largest(numbers, places) > 9e18:
        return None
    scaled: Array = numbers.mantissas * 10 ** shifts.clip(max=18).astype(np.int64)
    return scaled


def _largest(numbers: Numbers, places: int) -> float:
    with np.errstate(all="ignore"):
        return float(np.nanmax(abs(floats(numbers)), initial=0) * 10.0**places)
