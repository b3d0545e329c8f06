"""`rootward.kernels`, against a good union-find written in the caller's own language."""

import ctypes
import shutil
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numba
import numpy as np
from Cython.Build.Cythonize import main as cythonize
from numba.extending import get_cython_function_address
from race import OURS, power, race
from workloads import statements

KERNELS, IN_PLACE = "Kernels", "a good union-find written there"
_scratch = TemporaryDirectory()


@cache
def in_cython():
    source = shutil.copy(Path(__file__).parent / "c" / "joining.pyx", _scratch.name)
    cythonize(["--inplace", "--quiet", source])
    sys.path.append(_scratch.name)
    module = import_module("joining")
    return module.with_the_kernel, module.written_in_place


@cache
def in_numba():
    signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_ssize_t)
    join = signature(get_cython_function_address("rootward.kernels", "join"))

    @numba.njit
    def with_the_kernel(n, a, b):
        nodes, merges = np.zeros(n, np.int32), 0
        for row in range(len(a)):
            merges += join(nodes.ctypes, a[row], b[row])
        return merges

    @numba.njit(inline="always")
    def root_of(parents, x):
        while parents[x] >= 0:
            if parents[parents[x]] >= 0:
                parents[x] = parents[parents[x]]
            x = parents[x]
        return x

    @numba.njit
    def written_in_place(n, a, b):
        parents, merges = np.full(n, -1, np.int32), 0
        for row in range(len(a)):
            root, child = root_of(parents, a[row]), root_of(parents, b[row])
            if root != child:
                if parents[child] < parents[root]:
                    root, child = child, root
                parents[root] += parents[child]
                parents[child] = root
                merges += 1
        return merges

    return with_the_kernel, written_in_place


for language, loops, goal in ("Cython", in_cython, 0.95), ("Numba", in_numba, 0.5):
    for n, rounds in (50_000, 20), (10**6, 7):

        @race(
            KERNELS, f"`join` from {language}, {power(n)} elements", {IN_PLACE: goal}, rounds=rounds
        )
        def joining(loops=loops, n=n):
            (ours, theirs), (a, b, _) = loops(), statements(n)
            return {OURS: lambda _: ours(n, a, b), IN_PLACE: lambda _: theirs(n, a, b)}
