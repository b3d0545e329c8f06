"""Pickles of `Components` and `ResultTable`, which hold only Python's own types."""

import io
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest


class OnlyPublicNames(pickle.Unpickler):
    def find_class(self, module, name):
        assert module in ("rootward", "copyreg", "fractions") and name != "_restore", module
        return super().find_class(module, name)


def results(rw):
    a, b = pd.DataFrame({"shop": ["x", "x"], "id": [1, 2]}), [("y", 1), ("x", 1)]
    repair = rw.solve_keyed(list("aba"), list("bcc"), [1, 2**70, 4]).repair()
    return [
        rw.components(a, b),
        rw.components(np.empty(0, np.int64), []),
        rw.KeyedUnionFind(["a", "b"]).components(),
        rw.cluster(a, b).by_row,
        rw.cluster(a, b, np.float32([0.7, 0.1])).by_row,
        repair.by_row,
        repair.by_key,
        rw.solve_keyed(a, b, [[1, 2], [3, 4]], rw.Vector(2)).repair().by_key,
        rw.solve(2, [0], [1], [Fraction(1, 4)], rw.Real()).repair().by_row,
        rw.adjust(a, b, [1.5, 2]).by_row,
    ]


def test_a_pickle_names_no_private_module_and_none_of_numpy(rw):
    for result in results(rw):
        loaded = OnlyPublicNames(io.BytesIO(pickle.dumps(result))).load()
        assert (type(loaded), repr(loaded)) == (type(result), repr(result))
        assert pa.table(loaded).schema == pa.table(result).schema
        assert repr(pa.table(loaded).to_pydict()) == repr(pa.table(result).to_pydict())


@pytest.mark.parametrize("labels", [[0], [1, 0], [0, 2], [0, -1]])
def test_damaged_labels(rw, labels):
    found = rw.components([1], [2])
    with pytest.raises(ValueError, match="inconsistent pickled Components"):
        found.__setstate__({**found.__getstate__(), "labels": np.array(labels, "<i4").tobytes()})


@pytest.mark.parametrize(
    "damage", [{"keys": 1}, {"shape": (0,), "cells": b""}, {"cells": b"\1" * 4}, {"type": "?!"}]
)
def test_a_damaged_column(rw, damage):
    table = rw.cluster([1], [2]).by_row
    state = table.__getstate__()
    state["columns"]["a"] |= damage
    with pytest.raises(ValueError, match="inconsistent pickled ResultTable"):
        table.__setstate__(state)
