"""Tables for the benchmarks of `audit` and `components`."""

from functools import cache

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from workloads import saved


def _pairs(rows, keys):
    a, b = np.random.default_rng(rows).integers(0, keys, (2, rows))
    return a, b


def _names(numbers):
    return [f"station{number}" for number in numbers.tolist()]


@cache
def offsets_file(rows):
    """Text keys, and offsets with two decimals. One row in a thousand is wrong."""
    draw = np.random.default_rng(0)
    a, b = _pairs(rows, rows // 2)
    cents = draw.integers(0, 10**5, rows // 2)
    d = cents[b] - cents[a]
    d[draw.choice(rows, rows // 1000, replace=False)] += draw.integers(1, 10**4, rows // 1000)
    table = zip(_names(a), _names(b), d.tolist(), strict=True)
    lines = (f"{x},{y},{z / 100:.2f}\n" for x, y, z in table)
    return saved(f"offsets-{rows}.csv", ["from,to,offset\n", *lines])


@cache
def pairs_file(rows, keys, line="station{},station{}\n"):
    def lines():
        yield "left,right\n"
        for part in np.array_split(np.array(_pairs(rows, keys)), rows // 10**5, axis=1):
            yield "".join(map(line.format, *part.tolist()))

    return saved(f"pairs-{rows}-{keys}-{len(line)}.csv", lines())


@cache
def pairs_parquet(rows, keys):
    path = saved(f"pairs-{rows}-{keys}.parquet", [])
    a, b = map(_names, _pairs(rows, keys))
    pq.write_table(pa.table({"left": a, "right": b}), path)
    return path


@cache
def scored_file(rows, keys, suffix):
    """Candidates within blocks of ten records, of which five are one entity. Scores are noisy."""
    draw = np.random.default_rng(0)
    a = draw.integers(0, keys, rows)
    b = a - a % 10 + (a + draw.integers(1, 10, rows)) % 10
    logits = np.where(a // 5 == b // 5, 3, -3) + draw.normal(0, 2, rows)
    path = saved(f"scored-{rows}-{keys}{suffix}", [])
    table = pl.DataFrame({"left": _names(a), "right": _names(b), "p": 1 / (1 + np.exp(-logits))})
    (table.write_csv if suffix == ".csv" else table.write_parquet)(path)
    return path
