"""Pairs of keys in the shapes that trouble distributed components, and their answers."""

import numpy as np
import pandas as pd

SHAPES = "random", "clustered", "chain", "shuffled chain", "hub"


def graph(shape, rows, start=0, stop=None):
    """The rows from `start` to `stop` of a graph, as columns `a` and `b`."""
    draws, row = np.random.default_rng(start), np.arange(start, stop or rows)
    if shape == "random":  # Nearly all of the keys are in one set.
        a, b = draws.integers(0, rows // 2, (2, len(row)))
    elif shape == "clustered":  # sets of up to five, whose pairs lie anywhere
        a, b = 5 * draws.integers(0, rows // 10, len(row)) + draws.integers(0, 5, (2, len(row)))
    elif shape == "hub":
        a, b = np.full(len(row), rows // 2), row
    else:
        a = row if shape == "chain" else row * 2_654_435_761 % rows
        b = a + 1
    return pd.DataFrame({"a": a, "b": b})


def in_memory(rw, pairs):
    """Each key with the least key of its set, sorted."""
    found = rw.components(pairs["a"], pairs["b"])
    rows, least = sorted(zip(found.keys, found.labels.tolist(), strict=True)), {}
    return [(key, least.setdefault(label, key)) for key, label in rows]


def listed(result):
    frame = result.compute()
    assert list(frame.columns) == ["key", "representative"]
    assert frame.dtypes.tolist() == result.dtypes.tolist()
    return sorted(zip(frame["key"].tolist(), frame["representative"].tolist(), strict=True))
