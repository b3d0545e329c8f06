"""Ordinary numbers, such as `-12.5` and `1e-3`, read a column at a time.

A finite automaton takes one character of every number in each step, so that NumPy does the work.
What it does not accept is left to `numerals`, which defines what a number is.
"""

from enum import IntEnum

import numpy as np

from .columns import Array, Texts

_ROWS_AT_ONCE = 1 << 14  # Their arrays stay in the processor's cache.
_LONGEST = 26  # characters, as NumPy saves a float: -1.234567890123456789e-300
_FULL_MANTISSA = (2**63 - 1) // 10  # One more digit might pass 63 bits.
_DIGITS, _END = b"0123456789", b"\xff"  # No UTF-8 holds that byte.


class Shape(IntEnum):
    """What a number's text shows of its decimal mark. `1.234` might be a thousand and more."""

    NO_MARK = 0
    POINT = 1
    COMMA = 2
    POINT_OR_THOUSANDS = 3
    COMMA_OR_THOUSANDS = 4
    UNUSUAL = 5


# A state says what the last character was. An exponent has at most three digits.
_REJECTED, _START, _SIGN, _WHOLE, _MARK, _PLACE, _E, _E_SIGN, _E1, _E2, _E3, _ACCEPTED = range(12)
_MOVES = {
    _START: {b"+-": _SIGN, _DIGITS: _WHOLE},
    _SIGN: {_DIGITS: _WHOLE},
    _WHOLE: {_DIGITS: _WHOLE, b".,": _MARK, b"eE": _E, _END: _ACCEPTED},
    _MARK: {_DIGITS: _PLACE},
    _PLACE: {_DIGITS: _PLACE, b"eE": _E, _END: _ACCEPTED},
    _E: {b"+-": _E_SIGN, _DIGITS: _E1},
    _E_SIGN: {_DIGITS: _E1},
    _E1: {_DIGITS: _E2, _END: _ACCEPTED},
    _E2: {_DIGITS: _E3, _END: _ACCEPTED},
    _E3: {_END: _ACCEPTED},
    _ACCEPTED: {_END: _ACCEPTED},
}
_NEXT_STATE = np.full((len(_MOVES) + 1, 256), _REJECTED, np.uint8)
for _state, _moves in _MOVES.items():
    for _characters, _following in _moves.items():
        _NEXT_STATE[_state, list(_characters)] = _following


def read_decimals(texts: Texts) -> tuple[Array, Array, Array]:
    """For each text: m and e, which mean m * 10**e, and its `Shape`.

    Zeros at the end of the decimals are dropped. An unusual text gives zeros.
    """
    mantissas, exponents, shapes = (np.zeros(len(texts), kind) for kind in ("i8", "i2", "u1"))
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        characters = _characters_of(texts.data, texts.offsets[start : part.stop + 1])
        mantissas[part], exponents[part], shapes[part] = _read(characters)
    return mantissas, exponents, shapes


def _characters_of(data: Array, offsets: Array) -> Array:
    """Row i holds character i of every text, or `_END`. The last row is for the longest's end."""
    lengths = np.diff(offsets)
    positions = np.arange(min(lengths.max(), _LONGEST) + 1)[:, None]
    found = data.take(offsets[:-1] + positions, mode="clip") if len(data) else 0
    return np.where(positions < lengths, found, _END[0]).astype(np.uint8)


def _read(characters: Array) -> tuple[Array, Array, Array]:
    states = np.empty_like(characters)
    state: Array = np.full(characters.shape[1], _START, np.uint8)
    for position, row in enumerate(characters):
        state = states[position] = _NEXT_STATE.take(state.astype(np.uint16) << 8 | row)
    is_whole, is_place = states == _WHOLE, states == _PLACE
    mantissas, is_too_long = _number_from(characters, is_whole | is_place)
    powers, _ = _number_from(characters, (states >= _E1) & (states <= _E3))
    is_minus = characters == ord("-")
    mantissas[is_minus[0]] *= -1
    powers[(is_minus & (states == _E_SIGN)).any(axis=0)] *= -1

    places = is_place.sum(axis=0)
    shapes = np.where(places > 0, Shape.POINT, Shape.NO_MARK)
    shapes[(characters == ord(",")).any(axis=0)] = Shape.COMMA
    # One to three digits, of which the first is no zero, before exactly three.
    digits = is_whole.sum(axis=0)
    has_no_leading_zero = abs(mantissas) >= 100 * 10 ** digits.clip(max=3)
    may_group = (places == 3) & (digits <= 3) & has_no_leading_zero & ~(states == _E).any(axis=0)
    shapes[may_group] += Shape.POINT_OR_THOUSANDS - Shape.POINT

    is_unusual = (state != _ACCEPTED) | is_too_long
    shapes[is_unusual] = Shape.UNUSUAL
    mantissas[is_unusual] = powers[is_unusual] = places[is_unusual] = 0
    rows = np.flatnonzero(places)
    while len(rows := rows[(places[rows] > 0) & (mantissas[rows] % 10 == 0)]):
        mantissas[rows] //= 10
        places[rows] -= 1
    return mantissas, powers - places, shapes


def _number_from(characters: Array, is_digit: Array) -> tuple[Array, Array]:
    """For each text, the number that its marked digits spell, and whether that overflowed."""
    numbers = np.zeros(characters.shape[1], np.int64)
    is_too_long = np.zeros(len(numbers), np.bool_)
    for row, is_marked in zip(characters, is_digit, strict=True):
        if is_marked.any():
            is_too_long |= is_marked & (numbers >= _FULL_MANTISSA)
            numbers = np.where(is_marked, numbers * 10 + (row - ord("0")), numbers)
    return numbers, is_too_long
