"""Exact decimals as one word each: `Real`, where all the values are known beforehand."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from .storage import Storage
from .words import SIGN, Integers

if TYPE_CHECKING:
    from .._base.lazy import Array


class ScaledWords(Integers):
    """It takes the unscaled integers, and gives fractions back."""

    array = Storage.array

    def __init__(self, group: Any, places: int) -> None:
        super().__init__(group)
        self.one: int = 10**places

    def decode(self, stored: int) -> Fraction:
        return Fraction(stored, self.one)


def scaled_words(group: Any, unscaled: Array, places: int) -> tuple[Storage, Array] | None:
    """The storage and its column, if no sum of these 128-bit integers can outgrow a word."""
    low, high = unscaled.view("int64").T
    if places < 0 or (high != low >> 63).any() or abs(low.astype(float)).sum() > SIGN / 4:
        return None
    return ScaledWords(group, places), low
