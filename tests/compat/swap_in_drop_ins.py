"""A pytest plugin that puts our classes in the place of the originals, and counts their use."""

import sys

import atcoder.dsu
import networkx.utils
import scipy.cluster.hierarchy
import scipy.sparse.csgraph

import rootward.compat.atcoder
import rootward.compat.networkx
import rootward.compat.scipy

made = []


def swap(original, ours):
    start = ours.__init__

    def counted(self, *args, **kwargs):
        made.append(ours)
        start(self, *args, **kwargs)

    ours.__init__ = counted
    for name, module in list(sys.modules.items()):
        if not name.startswith("rootward") and vars(module).get(original.__name__) is original:
            setattr(module, original.__name__, ours)


swap(atcoder.dsu.DSU, rootward.compat.atcoder.DSU)
swap(networkx.utils.UnionFind, rootward.compat.networkx.UnionFind)
swap(scipy.cluster.hierarchy.DisjointSet, rootward.compat.scipy.DisjointSet)
original_function = scipy.sparse.csgraph.connected_components


def counted_call(csgraph, *args, **kwargs):
    made.append(csgraph)
    scipy.sparse.csgraph.connected_components = original_function  # Ours hands some work to it.
    try:
        return rootward.compat.scipy.connected_components(csgraph, *args, **kwargs)
    finally:
        scipy.sparse.csgraph.connected_components = counted_call


scipy.sparse.csgraph.connected_components = counted_call


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"drop-ins made: {len(made)} ({rootward.BACKEND})")
