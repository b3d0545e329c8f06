"""Food Chain's statements as relations modulo 3, in pure Python."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def encode(n: int, kinds: Any, xs: Any, ys: Any) -> tuple[Any, Any, Any]:
    """Columns (a, b, d) for the statements before the first invalid one.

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
