"""The drop-in for `connected_components`, and threads. Every rival's graph is built beforehand."""

from timeit import repeat

import numpy as np
from cluster_races import ten_histories
from key_races import TEXT, pairs
from race import OURS, race
from repair_races import DATA
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from set_races import lowest_members
from workloads import shaped_edges, statements

GRAPHS, THREADS, ALONE = "Graphs", "Threads", "one thread"
BEST, USUAL = "SciPy's best mode", "SciPy's default mode"
NETWORKIT = "NetworKit's best, on two threads"
N = 10**6


def sets_of_five(shuffled):
    """Every pair within each set, as deduplication gives them."""
    a, b = (np.add.outer(np.arange(0, N, 5), ends).ravel() for ends in np.triu_indices(5, 1))
    names = np.random.default_rng(0).permutation(N) if shuffled else np.arange(N)
    return names[a], names[b]


SHAPES = {
    "random": (lambda: statements(N)[:2], 18),
    "shuffled sets of five": (lambda: sets_of_five(True), None),
    "unshuffled sets of five": (lambda: sets_of_five(False), 1.3),
    "a chain": (lambda: shaped_edges("chain", N), None),
}


def partition(result):
    if not isinstance(result, np.ndarray):
        result = result.getPartition().getVector()
    return lowest_members(result)


def quicker_networkit(a, b):
    """Whichever of its two algorithms is quicker on this graph. Its labels are not fetched."""
    import networkit

    networkit.setNumberOfThreads(2)
    graph = networkit.GraphFromCoo((a.astype(np.uint64), b.astype(np.uint64)), N)
    kinds = [networkit.components.ConnectedComponents]
    if np.abs(a - b).max() > 1000:  # Label propagation takes a round for each step of a long path.
        kinds.append(networkit.components.ParallelConnectedComponents)
    runs = [lambda _=None, kind=kind: kind(graph).run() for kind in kinds]
    return min(runs, key=lambda run: min(repeat(run, number=1, repeat=2)))


for shape, (edges, goal) in SHAPES.items():
    for threads, goals in [
        (1, {BEST: goal, USUAL: None}),
        (2, {BEST: goal, NETWORKIT: 1.5}),
    ]:
        work = f"`connected_components`, 10⁶ vertices, {shape}, {ALONE if threads == 1 else 'two'}"

        @race(GRAPHS, work, goals, rounds=3, answer=partition, threads=threads)
        def labels(edges=edges, goals=goals):
            a, b = edges()
            # Symmetric, so that strong components are the answer too. That is SciPy's best mode.
            ends = np.concatenate([a, b]).astype(np.int32), np.concatenate([b, a]).astype(np.int32)
            graph = coo_array((np.ones(2 * len(a)), ends), (N, N)).tocsr()
            return {
                OURS: lambda rw: rw.compat.scipy.connected_components(graph)[1],
                BEST: lambda _: connected_components(graph, connection="strong")[1],
                USUAL: lambda _: connected_components(graph)[1],
                NETWORKIT: quicker_networkit(a, b) if NETWORKIT in goals else None,
            }


def against_one_thread(work):
    def alone(rw):
        rw.set_threads(1)
        return work(rw)

    return {OURS: work, ALONE: alone}


@race(THREADS, f"`components`, 2·10⁶ pairs of {TEXT}, two threads", {ALONE: 1.4}, threads=2)
def text_keys():
    a, b = pairs(TEXT)
    return against_one_thread(lambda rw: rw.components(a, b).labels)


if DATA.is_dir():

    @race(THREADS, "`cluster`, 4·10⁶ real scored pairs, two threads", {ALONE: None}, threads=2)
    def scored():
        columns = ten_histories()
        return against_one_thread(lambda rw: rw.cluster(*columns).labels)
