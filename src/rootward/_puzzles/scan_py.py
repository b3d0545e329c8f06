"""The puzzles' input and output as columns of integers, in pure Python."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .._forest import Engine

_LONGEST_WORD = 18  # characters, so that no value can overflow 64 bits


def scan(text: str) -> tuple[Sequence[int], int] | None:
    """Read the integers in `text` into a buffer, and count its line feeds.

    Gives None unless the text is ASCII and each word is an integer of 18 characters at most.
    """
    if not text.isascii() or "_" in text:
        return None
    words = text.encode().split()
    if max(map(len, words), default=0) > _LONGEST_WORD:
        return None
    try:
        return memoryview(array("q", map(int, words))), text.count("\n")
    except ValueError:
        return None


def take_rows(rows: Iterator[Any], most: int) -> tuple[Any, ...]:
    """Take the next rows, copying each as it comes: a generator may fill one list many times."""
    return tuple(
        [
            row if type(row) is tuple or not hasattr(row, "__iter__") else tuple(row)
            for row in islice(rows, most)
        ]
    )


def split_triples(rows: tuple[Any, ...]) -> Sequence[Any] | None:
    """Split rows into three columns, or give None unless all are triples of plain ints.

    The twin also gives None for an int beyond 64 bits.
    """
    if not set(map(type, rows)) <= {tuple, list} or not set(map(len, rows)) <= {3}:
        return None
    cells = list(chain.from_iterable(rows))
    return (cells[0::3], cells[1::3], cells[2::3]) if set(map(type, cells)) <= {int} else None


def judge_lines(distances: Sequence[int], deferred: int) -> str | None:
    """Write the results of `distance_many` as the judge expects; None if one is deferred."""
    if deferred in distances:
        return None
    return "".join([f"YES\n{jumps}\n" if jumps >= 0 else "NO\n" for jumps in distances])


def encode(n: int, kinds: Any, xs: Any, ys: Any) -> tuple[Any, Any, Any]:
    """Turn Food Chain's statements into relations (a, b, d) modulo 3, up to the first invalid one.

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


def count_few_lies(engine: Engine, rows: Sequence[Any]) -> int | None:
    """Count the lies on a new engine, or give None unless all the rows are plain and valid."""
    a, b, d = encode(engine.count, *(split_triples(tuple(rows)) or ([], [], [])))
    engine.relate_rows(a, b, d, verdicts := bytearray(len(a)), 0)
    return verdicts.count(0) if len(a) == len(rows) else None


def count_zeros(verdicts: bytearray) -> int:
    """Count the conflicts among the verdicts."""
    return verdicts.count(0)
