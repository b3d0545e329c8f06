"""Plain sets and the drop-ins, beside the union-finds that people use today."""

import atcoder.dsu
import fast_unionfind
import fastdsu
import networkx.utils
import numpy as np
import pyarrow as pa
import scipy.cluster.hierarchy
import workloads
from race import OURS, power, race
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

SETS, DROP_INS = "Sets", "Drop-ins"
SCIPY, ACL = "SciPy's `connected_components`", "ac-library-python"


def scipy_labels(n, a, b):
    return connected_components(coo_array((np.ones(len(a), bool), (a, b)), (n, n)), False)[1]


def lowest_members(labels):
    """The same for equal partitions, however they are labelled."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first[inverse]


def labels_of(result, n=10**6):
    if isinstance(result, np.ndarray):
        return lowest_members(result)
    keys, found = (column.to_numpy() for column in pa.record_batch(result).columns)
    labels = -1 - np.arange(n)  # fastdsu leaves out the elements that no edge names.
    labels[keys] = found
    return lowest_members(labels)


@race(SETS, "`union_many` and `labels`, 10⁶ elements", {SCIPY: 8, "fastdsu": 5}, answer=labels_of)
def components(n=10**6):
    a, b, _ = workloads.statements(n)
    arrows = pa.array(a), pa.array(b)
    return {
        OURS: lambda rw: workloads.labels(rw, n, a, b),
        SCIPY: lambda _: scipy_labels(n, a, b),
        "fastdsu": lambda _: fastdsu.connected_components(*arrows),
    }


for shape in "chain", "grid", "star", "binomial merges":

    @race(
        SETS,
        f"`union_many` and `labels`, {shape}, 2²⁰ elements",
        {SCIPY: None},
        answer=lowest_members,
    )
    def shaped(shape=shape, n=2**20):
        a, b = workloads.shaped_edges(shape, n)
        return {
            OURS: lambda rw: workloads.labels(rw, n, a, b),
            SCIPY: lambda _: scipy_labels(n, a, b),
        }


def merging(n, key=int):
    """A function that merges one pair at a time and returns the structure's find; and the keys."""
    keys = list(map(key, range(n)))
    a, b, _ = (list(map(key, column.tolist())) for column in workloads.statements(n))

    def merge_all(sets, merge, find):
        call = getattr(sets, merge)
        for x, y in zip(a, b, strict=True):
            call(x, y)
        return getattr(sets, find), keys

    return merge_all, keys


def partition(result):
    find, keys = result
    return lowest_members(list(map(find, keys)))


@race(
    SETS,
    "`union`, one call at a time, 200,000 elements",
    {"fast-unionfind": 1.15, "acl-cpp-python": 1},
    rounds=20,
    answer=partition,
)
def union(n=200_000):
    import acl_cpp.dsu

    merge_all, _ = merging(n)
    return {
        OURS: lambda rw: merge_all(rw.UnionFind(n), "union", "find"),
        "fast-unionfind": lambda _: merge_all(fast_unionfind.unionfind(n), "unite", "find"),
        "acl-cpp-python": lambda _: merge_all(acl_cpp.dsu.dsu(n), "merge", "leader"),
    }


for module, rival, original, merge in [
    ("scipy", "SciPy", scipy.cluster.hierarchy.DisjointSet, "merge"),
    ("networkx", "NetworkX", networkx.utils.UnionFind, "union"),
]:
    for n, key, goal, rounds in (10_000, int, 5, 5), (10_000, str, 5, 5), (200_000, str, 2.5, 2):
        work = f"`{original.__name__}`, {power(n)} `{key.__name__}` keys"

        @race(DROP_INS, work, {rival: goal}, rounds=rounds, answer=partition)
        def keyed(n=n, key=key, module=module, rival=rival, original=original, merge=merge):
            merge_all, keys = merging(n, key)

            def ours(rw):
                drop_in = getattr(getattr(rw.compat, module), original.__name__)
                return merge_all(drop_in(keys), merge, "__getitem__")

            return {OURS: ours, rival: lambda _: merge_all(original(keys), merge, "__getitem__")}


@race(DROP_INS, "`DSU`, 200,000 elements", {ACL: 4}, answer=partition)
def dsu(n=200_000):
    merge_all, _ = merging(n)
    return {
        OURS: lambda rw: merge_all(rw.compat.atcoder.DSU(n), "merge", "leader"),
        ACL: lambda _: merge_all(atcoder.dsu.DSU(n), "merge", "leader"),
    }


@race(DROP_INS, "`subset` once for each set, 200,000 keys", {"SciPy": 1})
def subsets(n=200_000):
    built = {}

    def each_subset(cls):
        if cls not in built:  # in the warm-up round
            built[cls] = cls(range(n))
            for x in range(0, n, 2):
                built[cls].merge(x, x + 1)
        return sum(len(built[cls].subset(x)) for x in range(0, n, 2))

    return {
        OURS: lambda rw: each_subset(rw.compat.scipy.DisjointSet),
        "SciPy": lambda _: each_subset(scipy.cluster.hierarchy.DisjointSet),
    }
