"""The puzzles' input and output as columns of integers, in pure Python."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from .._euclid import DEFERRED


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


def encode(n: int, kinds: Any, xs: Any, ys: Any) -> tuple[Any, Any, Any]:
    """Food Chain's statements as relations (a, b, d) modulo 3, up to the first invalid one.

    Eating is a step of 1, so an animal that eats itself is a conflict like any other.
    A statement about an animal above `n` becomes that same conflict on animal 1.
    """
    a: list[int] = []
    b: list[int] = []
    d: list[int] = []
    columns = (c if isinstance(c, list) else c.tolist() for c in (kinds, xs, ys))
    for kind, x, y in zip(*columns, strict=True):
        if not 0 < kind < 3 or x < 1 or y < 1:
            break
        if x > n or y > n:
            kind, x, y = 2, 1, 1
        a.append(x - 1)
        b.append(y - 1)
        d.append(kind - 1)
    return array("i", a), array("i", b), array("i", d)


def count_zeros(verdicts: bytearray) -> int:
    return verdicts.count(0)
