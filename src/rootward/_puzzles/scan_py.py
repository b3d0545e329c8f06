"""Between columns of integers and text or rows, in pure Python."""

from __future__ import annotations

from array import array
from itertools import islice

from .._euclid import DEFERRED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any


def scan(text: str) -> tuple[Sequence[int], int] | None:
    """The integers in `text`, as a buffer, and its count of line feeds.

    None unless the text is ASCII and each word is an integer of 18 characters at most.
    """
    if not text.isascii() or "_" in text:
        return None
    words = text.encode().split()
    if max(map(len, words), default=0) > 18:
        return None
    try:
        return memoryview(array("q", map(int, words))), text.count("\n")
    except ValueError:
        return None


def take_rows(rows: Iterator[Any], most: int) -> tuple[Any, ...]:
    """The next rows. Each is copied as it comes, as a generator may fill one list many times."""
    return tuple(
        [
            row if type(row) is tuple or not hasattr(row, "__iter__") else tuple(row)
            for row in islice(rows, most)
        ]
    )


def split_triples(rows: tuple[Any, ...]) -> Sequence[Any] | None:
    """Three columns, or None unless each row is a tuple or list of three plain 64-bit ints."""
    if not set(map(type, rows)) <= {tuple, list} or not set(map(len, rows)) <= {3}:
        return None
    cells = [cell for row in rows for cell in row]
    if not set(map(type, cells)) <= {int}:
        return None
    try:
        flat = array("q", cells)
    except OverflowError:
        return None
    return flat[0::3], flat[1::3], flat[2::3]


def judge_lines(distances: Sequence[int]) -> str | None:
    """What the judge expects for the results of `distance_many`; None if one was deferred."""
    if DEFERRED in distances:
        return None
    return "".join([f"YES\n{jumps}\n" if jumps >= 0 else "NO\n" for jumps in distances])
