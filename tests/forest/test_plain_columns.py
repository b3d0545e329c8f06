"""Lists, tuples and plain arrays take a short way, which must agree with the general reader."""

import random
from collections import UserList
from fractions import Fraction

import numpy as np
import pytest

N = 12
ODD_ELEMENTS = [-1, N, 2**40, 2**63, -(2**70), True, None, 1.0, "1", np.int64(3), np.nan]
ODD_KEYS = [None, np.nan, 1.0, True, 2**70, ("a", None), ("a", (1,)), [1], b"a", "\ud800", "new"]
ODD_VALUES = [-1, 2**62, 2**63, -(2**64), True, None, 0.5, Fraction(2), np.int8(3)]
KEYS = [*range(4), "a", "é", "", ("a", 1), (), 2**63]

CLASSES = {
    "UnionFind": lambda rw: rw.UnionFind(N),
    "KeyedUnionFind": lambda rw: rw.KeyedUnionFind(UserList(KEYS[:7]), record=True),
    "Int": lambda rw: rw.Relations(N, record=True),
    "Mod": lambda rw: rw.Relations(N, rw.Mod(3), record=True),
    "huge Mod": lambda rw: rw.Relations(N, rw.Mod(2**70), record=True),
    "Xor": lambda rw: rw.Relations(N, rw.Xor()),
    "Real": lambda rw: rw.Relations(N, rw.Real(0.5)),
    "KeyedRelations": lambda rw: rw.KeyedRelations(rw.Mod(5), record=True),
}
WIDTHS = {"add_many": 1, "find_many": 1, "relate_many": 3}
WIDTHS |= dict.fromkeys(["union_many", "merge_many", "connected_many", "diff_many", "union_by"], 2)


class Wrapped(np.ndarray):
    """An array that is not plain."""


def outcome(sets, name, columns):
    try:
        result = repr(getattr(sets, name)(*columns))
    except Exception as error:
        result = type(error), str(error), getattr(error, "row", None)
    return result, repr(sets.__getstate__()), sets.sets()


def drawn_column(draws, rows, usual, odd):
    """A plain column, and the same values in a container that only the general reader takes."""
    if draws.random() < 0.3:
        dtype = draws.choice(["i8", "i8", "i4", ">i8", "i2", "u4", "f8", "?", "m8[s]"])
        array = np.array([draws.randrange(N + 1) for _ in range(2 * rows)]).astype(dtype)
        array = array[:: draws.choice([2, -2])] if draws.random() < 0.5 else array[:rows]
        return array, array.view(Wrapped)
    values = [draws.choice(odd if draws.random() < 0.04 else usual) for _ in range(rows)]
    return draws.choice([list, tuple])(values), UserList(values)


@pytest.mark.parametrize("kind", CLASSES)
def test_plain_and_other_containers_agree(rw, kind):
    draws, errors = random.Random(kind), 0
    ends = (KEYS, ODD_KEYS) if kind.startswith("Keyed") else (range(N), ODD_ELEMENTS)
    for _ in range(60):
        short, general = CLASSES[kind](rw), CLASSES[kind](rw)
        for _ in range(5):
            name = draws.choice([name for name in WIDTHS if hasattr(short, name)])
            rows, pools = draws.randrange(6), [ends, ends, (range(-4, 9), ODD_VALUES)]
            columns = [
                drawn_column(draws, rows + (draws.random() < 0.02), *pool)
                for pool in pools[: WIDTHS[name]]
            ]
            plain, others = zip(*columns, strict=True)
            found = outcome(short, name, plain)
            assert found == outcome(general, name, others), (name, plain)
            errors += isinstance(found[0], tuple)
    assert 20 < errors < 280


def test_an_array_that_is_not_aligned(rw):
    column = np.frombuffer(b"\0" + np.arange(4).tobytes(), np.int64, offset=1)
    assert rw.UnionFind(4).union_many(column, column[::-1]).tolist() == [True, True, False, False]


def test_results_can_be_written_to(rw):
    sets = rw.Relations(3)
    results = sets.relate_many([0], [1], [2]), sets.labels(), sets.values(), sets.find_many([1])
    assert all(result.flags.writeable for result in results)
    assert [result.dtype.char for result in results[1:]] == [np.dtype(np.int64).char] * 3
