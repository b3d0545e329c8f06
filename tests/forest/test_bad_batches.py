"""A batch with a bad element changes nothing, however far into it that is."""

import numpy as np
import pytest

N = 3000


@pytest.mark.parametrize("earlier", [0, 1])
@pytest.mark.parametrize("bad_row", [0, 1, 2500])
@pytest.mark.parametrize("step", [1, 2**62], ids=["small", "outgrowing a word"])
@pytest.mark.parametrize("held", [False, True])
def test_relations(rw, earlier, bad_row, step, held):
    relations, a = rw.Relations(N, record=True), np.arange(1, N - 1)
    relations.relate_many([0] * earlier, [1] * earlier, [7] * earlier)
    before = relations.__getstate__(), relations.n_sets, relations.compiled
    if held:
        relations.checkpoint()
    with pytest.raises(IndexError, match=f"row {bad_row}: no element {N}"):
        relations.relate_many(a, np.where(a == bad_row + 1, N, a + 1), np.full(len(a), step))
    assert (relations.__getstate__(), relations.n_sets, relations.compiled) == before
    assert relations.values().tolist() == [0, 7 * earlier] + [0] * (N - 2)
    assert relations.relate(2, 1, 5) == rw.Verdict.NEW
    assert relations.explain(2, 1) == [(earlier, 2, 1, 5)]
    if held:
        relations.rollback()
        assert relations.__getstate__() == before[0]


@pytest.mark.parametrize("n", [0, N])
def test_sets(rw, n):
    sets = rw.UnionFind(n)
    with pytest.raises(IndexError, match=f"row {max(n - 1, 0)}: no element"):
        sets.union_many(np.arange(n + 1), np.arange(n + 1) + 1)
    assert (sets.sets(), sets.n_sets) == ([[x] for x in range(n)], n)
