"""`rootward.kernels`, called through its C addresses as Numba does, against the pure backend."""

import ctypes
from ctypes import c_int, c_int64, c_ssize_t, c_uint32, c_void_p

import numpy as np
import pytest
from backends import using

kernels = pytest.importorskip("rootward.kernels", reason="needs the compiled backend")


def kernel(name, result, *arguments):
    capsule, api = kernels.__pyx_capi__[name], ctypes.pythonapi
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = open_capsule(("PyCapsule_GetPointer", api))(capsule, name_of(capsule))
    return ctypes.CFUNCTYPE(result, *arguments)(address)


@pytest.fixture
def pure():
    with using("python") as rw:
        yield rw


PAIRS = np.random.default_rng(0).integers(0, 200, (500, 2)).tolist()


def test_sets(pure):
    find, size = (kernel(name, c_ssize_t, c_void_p, c_ssize_t) for name in ("find", "size"))
    join = kernel("join", c_int, c_void_p, c_ssize_t, c_ssize_t)
    nodes, sets = np.zeros(200, np.int32), pure.UnionFind(200)
    for a, b in PAIRS:
        assert join(nodes.ctypes.data, a, b) == sets.union(a, b)
        assert (find(nodes.ctypes.data, b), size(nodes.ctypes.data, b)) == (
            sets.find(b),
            sets.size(b),
        )


@pytest.mark.parametrize("modulus", [1, 3, 2**32 - 1])
def test_relations_modulo(pure, modulus):
    relate = kernel("relate_mod", c_int, c_void_p, c_ssize_t, c_ssize_t, c_uint32, c_uint32)
    nodes, relations = np.zeros(400, np.int32), pure.Relations(200, pure.Mod(modulus))
    for row, (a, b) in enumerate(PAIRS):
        d = 2**32 - 1 if row % 50 == 0 else (b - a) * 2**24 % (2**32 - 1)
        assert relate(nodes.ctypes.data, a, b, d, modulus) == relations.relate(a, b, d)


def test_relations_of_integers(pure):
    relate = kernel("relate_int", c_int, c_void_p, c_ssize_t, c_ssize_t, c_int64)
    nodes, relations = np.zeros(400, np.int64), pure.Relations(200)
    for row, (a, b) in enumerate(PAIRS):
        d = (b - a) * 2**50 + (row % 50 == 0)
        assert relate(nodes.ctypes.data, a, b, d) == relations.relate(a, b, d)
    nodes[:] = 0
    rows = [(0, 1, 2**63 - 1), (1, 2, 1), (1, 2, -1), (0, 2, 2**63 - 2)]
    assert [relate(nodes.ctypes.data, *row) for row in rows] == [1, -1, 1, 2]


@pytest.mark.parametrize(
    ("start", "goal", "jumps"),
    [
        ((1, 2, 3), (5, 0, 3), 2),
        ((1, 2, 3), (2, 3, 4), -1),
        ((1, 1, 3), (1, 2, 3), -2),
        ((-(2**63), 1 - 2**63, 2**63 - 1), (2**63 - 3, 2**63 - 2, 2**63 - 1), -2),
    ],
)
def test_checkers(start, goal, jumps):
    distance = kernel("checkers_distance", c_int64, c_void_p, c_void_p)
    assert distance((c_int64 * 3)(*start), (c_int64 * 3)(*goal)) == jumps
