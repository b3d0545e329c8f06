"""Prints a digest of the repairs and clusters of seeded tables, to compare between platforms.

The tables are hard enough that many answers are equally good, so a difference in hashing, sorting
or rounding would show. They are made with integers and division alone, and so are the same
everywhere. Fitted floats are left out: their last digits belong to the platform's BLAS.
"""

import hashlib
import random
from typing import Any

import rootward

Pairs = tuple[list[int], list[int]]

assert rootward.BACKEND == "compiled"
draw = random.Random(0).randrange


def show(name: str, *columns: Any) -> None:
    lists = [column if isinstance(column, list) else column.tolist() for column in columns]
    digest = hashlib.sha256(ascii(lists).encode()).hexdigest()[:16]
    print(f"{name}: {len(lists[0])} rows, {digest}")


def random_pairs(n: int, rows: int) -> Pairs:
    return [draw(n) for _ in range(rows)], [draw(n) for _ in range(rows)]


def grid_pairs(side: int) -> Pairs:
    across = [cell for cell in range(side**2) if (cell + 1) % side]
    down = list(range(side**2 - side))
    return across + down, [cell + 1 for cell in across] + [cell + side for cell in down]


def differences(n: int, pairs: Pairs, percent_wrong: int) -> list[int]:
    truth = [draw(10**6) for _ in range(n)]
    return [
        truth[b] - truth[a] + (draw(1, 1000) if draw(100) < percent_wrong else 0)
        for a, b in zip(*pairs, strict=True)
    ]


def repairs(shape: str, n: int, pairs: Pairs) -> None:
    d = differences(n, pairs, percent_wrong=20)
    for group in rootward.Int(), rootward.Mod(2), rootward.Mod(7):
        repair = rootward.solve(n, *pairs, d, group).repair()
        show(f"{shape}, {group}", repair.wrong, repair.values, repair.witnesses)

    noisy = [value + draw(-100, 101) / 1000 for value in differences(n, pairs, percent_wrong=5)]
    repair = rootward.solve(n, *pairs, noisy, rootward.Real(0.1)).repair()
    show(f"{shape}, with a tolerance", repair.wrong, repair.witnesses)


def clusters() -> None:
    found = rootward.components(*random_pairs(300_000, 300_000))
    show("components of integers", found.labels, found.keys)

    a, b = ([f"Łódź {key}" for key in side] for side in random_pairs(5_000, 20_000))
    found = rootward.components(a[:3_000], b[:3_000])
    show("components of text", found.labels, found.keys)

    scores = [draw(101) / 100 for _ in a]  # So few distinct scores that most rows tie.
    for max_size in None, 5:
        believed = rootward.cluster(a, b, scores, threshold=0.5, max_size=max_size)
        show(f"scored pairs, max_size={max_size}", believed.overruled, believed.labels)


repairs("a small graph", 30, random_pairs(30, 90))
repairs("a random graph", 1_000, random_pairs(1_000, 4_000))
repairs("a grid", 40**2, grid_pairs(40))
clusters()
