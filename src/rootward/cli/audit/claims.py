"""A table's numbers in the forms that the library reads fastest, with nothing lost."""

import math
import sys
from fractions import Fraction
from functools import lru_cache
from typing import Any

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from ..tables.columns import Array
from ..tables.numerals import EXACT_POWER, MAX_DIGITS, Numbers, fraction

TOO_LONG = 10**MAX_DIGITS
_MOST_PLACES = 28  # The library's limit for decimals in C.
_DECIMAL128_DIGITS = 38
_FLOAT_DIGITS = 15  # A float of no more is read as the decimal that it prints as.
_SAFE_EXPONENT = 280  # Floats reach 10^±308, and a mantissa has at most 19 digits.


def fractional(numbers: Numbers) -> Array:
    """A mask of the numbers that are not whole."""
    mask: Array = (numbers.exponents < 0) & (numbers.mantissas != 0)
    for row in np.flatnonzero(mask & (numbers.mantissas % 10 == 0)).tolist():  # as 100e-2
        mask[row] = numbers[row].denominator > 1
    mask[[row for row, value in numbers.others.items() if value.denominator > 1]] = True
    return mask


def beyond_floats(numbers: Numbers) -> Array:
    mask = np.zeros(len(numbers), np.bool_)
    for row in [*np.flatnonzero(abs(numbers.exponents) > _SAFE_EXPONENT).tolist(), *numbers.others]:
        mask[row] = not is_a_float(numbers[row])
    return mask


def is_a_float(number: Fraction) -> bool:
    """Whether it is within their range."""
    return not number or sys.float_info.min <= abs(number) <= sys.float_info.max


def integers(numbers: Numbers) -> Any:
    words = _words(numbers, 0)
    return list(map(int, fractions(numbers))) if words is None else words


def in_common_unit(columns: list[Numbers]) -> tuple[list[Any], Fraction]:
    """Whole numbers of the largest unit that measures all the columns, and that unit.

    Raises OverflowError if quotients leave that unit with too many digits.
    """
    places = max(0, *(-int(numbers.exponents.min()) for numbers in columns))
    words = [_words(numbers, places) for numbers in columns]
    if all(column is not None for column in words):
        return words, Fraction(1, 10**places)
    exact, scale = list(map(fractions, columns)), 1
    for denominator in {number.denominator for column in exact for number in column}:
        if (scale := math.lcm(scale, denominator)) > TOO_LONG:
            raise OverflowError
    return [[int(number * scale) for number in column] for column in exact], Fraction(1, scale)


def fractions(numbers: Numbers) -> list[Fraction]:
    join = lru_cache(1 << 16)(fraction)
    values = list(map(join, numbers.mantissas.data, numbers.exponents.data))
    for row, value in numbers.others.items():
        values[row] = value
    return values


def losslessly(numbers: Numbers) -> Any:
    """For a group with a tolerance: floats if they mean what was written, or else fractions."""
    is_short = abs(numbers.mantissas).max() < 10**_FLOAT_DIGITS and not numbers.others
    if is_short and abs(numbers.exponents).max() <= EXACT_POWER:
        return numbers.rough_floats()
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
        return float(np.nanmax(abs(numbers.rough_floats()), initial=0) * 10.0**places)
