"""The memory that a key takes, at its best and just after the index has doubled."""

import tracemalloc

import numpy as np
import pytest
from backends import using
from key_races import SPARSE, TEXT, ids

N, BATCH = 10**6, 10_000
NARROW = "`int64` from a narrow range"


@pytest.mark.parametrize(("kind", "own_bytes"), [(TEXT, 36), (SPARSE, 0), (NARROW, 0)])
def test_bytes_a_key(results, kind, own_bytes):
    keys = np.random.default_rng(0).permutation(N) if kind == NARROW else ids(kind, N)
    sizes = []
    with using("compiled") as rw:
        tracemalloc.start()
        sets = rw.KeyedUnionFind()
        for start in range(0, N, BATCH):
            batch = keys[start : start + BATCH]
            sets.union_many(batch, keys[:BATCH])
            sizes.append(tracemalloc.get_traced_memory()[0] / len(sets) - own_bytes)
        for start in range(0, N, BATCH):
            sets.union_many(keys[:BATCH], keys[start : start + BATCH])
        again = tracemalloc.get_traced_memory()[0] / N - own_bytes
        tracemalloc.stop()
    label = f"`KeyedUnionFind`, {kind}: bytes a key" + (", beside the text" if own_bytes else "")
    results.memory[label] = (
        f"{sizes[-1]:.1f} at 10⁶ keys, {again:.1f} after seeing each again, "
        f"and at most {max(sizes[10:]):.1f} from 100,000 on"
    )
