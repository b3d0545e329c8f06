"""Small cases and the fallback, against what a user would otherwise write or keep using."""

from itertools import combinations
from math import dist

import atcoder.dsu
import by_hand
import networkx.utils
import numpy as np
import pytest
import scipy.cluster.hierarchy
import workloads
from race import BY_HAND, OURS, Exactly, Race, power, run

SMALL, PURE, DROP_INS = "Small work", "The fallback", "Drop-ins"
RACES = []


def race(section, work, goals, answer=np.asarray):
    backend = "python" if section == PURE else "compiled"

    def register(prepare):
        RACES.append(Race(section, work, goals, prepare, 7, answer, backend, repeated=True))

    return register


def on_both(work):
    """Run the same work on rootward and on the rival."""
    return {OURS: lambda rw: work(rw), BY_HAND: lambda _: work(by_hand)}


def listed_statements(n):
    """As many statements as elements."""
    return [column[:n].tolist() for column in workloads.statements(n)]


for section, n, goal in (SMALL, 8, 1), (SMALL, 3000, 20), (PURE, 50_000, 0.9):

    @race(section, f"`union_many` and `labels` from lists, {power(n)} rows", {BY_HAND: goal})
    def labels(n=n):
        a, b, _ = listed_statements(n)
        return on_both(lambda package: workloads.labels(package, n, a, b))


@race(PURE, "`relate_many` from lists, `Mod(3)`, 50,000 rows", {BY_HAND: 0.9})
def relate_many(n=50_000):
    columns = listed_statements(n)
    return on_both(lambda package: package.Relations(n, package.Mod(3)).relate_many(*columns))


for section, n, rows, goal in (SMALL, 5, 10, 2), (PURE, 50_000, 100_000, 1):

    @race(section, f"`count_lies` on a list of {power(rows)} statements", {BY_HAND: goal})
    def count_lies(n=n):
        statements = list(map(tuple, workloads.food_chain(n).tolist()))
        return {
            OURS: lambda rw: rw.food_chain.count_lies(n, statements),
            BY_HAND: lambda _: by_hand.count_lies(n, statements),
        }


@race(SMALL, "`solve` on lists of 100 statements, for the verdicts", {BY_HAND: 3})
def solve(n=100):
    columns = listed_statements(n)
    return {
        OURS: lambda rw: rw.solve(n, *columns, rw.Mod(3)).verdicts,
        BY_HAND: lambda _: by_hand.Relations(n, 3).relate_many(*columns),
    }


def on_built(name, n, method):
    """Call one method of an object that has taken n statements."""
    import rootward

    a, b, _ = listed_statements(n)
    elements = n
    if name == "KeyedUnionFind":
        elements, a, b = (list(map(str, column)) for column in (range(n), a, b))
    ours, theirs = (getattr(package, name)(elements) for package in (rootward, by_hand))
    for x, y in zip(a, b, strict=True):
        assert ours.union(x, y) == theirs.union(x, y)
    ours, theirs = getattr(ours, method), getattr(theirs, method)
    return {OURS: lambda _: ours(), BY_HAND: lambda _: theirs()}


for name, n, what in ("UnionFind", 100, "elements"), ("KeyedUnionFind", 300_000, "text keys"):

    @race(SMALL, f"`copy`, {power(n)} {what}", {BY_HAND: 1}, lambda sets: Exactly(sets.sets()))
    def copy(name=name, n=n):
        return on_built(name, n, "copy")


@race(SMALL, "`sets`, 300,000 elements", {BY_HAND: 2}, Exactly)
def sets():
    return on_built("UnionFind", 300_000, "sets")


def spanning_trees(sets, edges, start, needed):
    """Count the ways to finish a spanning tree with the edges from `start` on."""
    if not needed:
        return 1
    found = 0
    for place in range(start, len(edges) - needed + 1):
        a, b = edges[place]
        sets.checkpoint()
        if sets.union(a, b):
            found += spanning_trees(sets, edges, place + 1, needed - 1)
        sets.rollback()
    return found


def spanning_trees_by_hand(parent, sizes, edges, start, needed):
    """The same with the union-find written in, so that each call undoes its own union."""
    if not needed:
        return 1
    found = 0
    for place in range(start, len(edges) - needed + 1):
        a, b = edges[place]
        while parent[a] != a:
            a = parent[a]
        while parent[b] != b:
            b = parent[b]
        if a != b:
            if sizes[a] < sizes[b]:
                a, b = b, a
            parent[b] = a
            sizes[a] += sizes[b]
            found += spanning_trees_by_hand(parent, sizes, edges, place + 1, needed - 1)
            parent[b] = b
            sizes[a] -= sizes[b]
    return found


@race(SMALL, "A search that backtracks: the spanning trees of 7 elements", {BY_HAND: 0.8})
def backtracking(n=7):
    edges = list(combinations(range(n), 2))
    return {
        OURS: lambda rw: spanning_trees(rw.UnionFind(n), edges, 0, n - 1),
        BY_HAND: lambda _: spanning_trees_by_hand(list(range(n)), [1] * n, edges, 0, n - 1),
    }


def merged(sets, merge, a, b):
    call = getattr(sets, merge)
    for x, y in zip(a, b, strict=True):
        call(x, y)
    return sets


def in_parents(sets, keys):
    parents = sets.parents
    return [x in parents for x in keys]


def weights(sets, roots):
    weights = sets.weights
    return [weights[x] for x in roots]


def fetched_each_time(sets, roots):
    return [x in sets.parents and sets.weights[x] for x in roots]


for work, ask, goal in [
    ("`x in parents`", in_parents, 0.5),
    ("`weights[x]`", weights, 1),
    ("`x in sets.parents and sets.weights[x]`", fetched_each_time, 0.5),
]:

    @race(DROP_INS, f"{work}, 10,000 keys", {"NetworkX": goal}, np.sort)
    def views(ask=ask, n=10_000):
        from rootward.compat.networkx import UnionFind

        def asking(cls):
            sets = merged(cls(range(n)), "union", *listed_statements(n)[:2])
            roots = list({sets[x] for x in range(n)})
            return lambda _: ask(sets, roots)

        return {OURS: asking(UnionFind), "NetworkX": asking(networkx.utils.UnionFind)}


for module, rival, original, merge, groups, goal in [
    ("atcoder", "ac-library-python", atcoder.dsu.DSU, "merge", "groups", 0.6),
    ("networkx", "NetworkX", networkx.utils.UnionFind, "union", "to_sets", 1),
    ("scipy", "SciPy", scipy.cluster.hierarchy.DisjointSet, "merge", "subsets", 1),
]:

    @race(
        PURE,
        f"`{original.__name__}.{merge}`, 20,000 calls on 10,000 elements",
        {rival: goal},
        lambda sets, groups=groups: sorted(map(len, getattr(sets, groups)())),
    )
    def drop_in(module=module, rival=rival, original=original, merge=merge, n=10_000):
        a, b, _ = (column.tolist() for column in workloads.statements(n))
        elements = n if module == "atcoder" else range(n)

        def ours(rw):
            cls = getattr(getattr(rw.compat, module), original.__name__)
            return merged(cls(elements), merge, a, b)

        return {OURS: ours, rival: lambda _: merged(original(elements), merge, a, b)}


# A whole program, which counts the regions of like colour in a picture.
ALIKE, ORIGINAL = 0.3, "the same loop on SciPy's `DisjointSet`"


def regions_by_loop(cls, picture):
    rows, sets, merges = picture.tolist(), cls(), 0
    height, width, _ = picture.shape
    for y, row in enumerate(rows):
        for x, colour in enumerate(row):
            for v, u in (y, x + 1), (y + 1, x):
                if v < height and u < width and dist(colour, rows[v][u]) < ALIKE:
                    sets.add((y, x))
                    sets.add((v, u))
                    merges += sets.merge((y, x), (v, u))
    return height * width - merges


def regions_by_batch(rw, picture):
    colours = picture.reshape(-1, 3)
    a, b = workloads.shaped_edges("grid", len(colours))
    alike = np.linalg.norm(colours[a] - colours[b], axis=1) < ALIKE
    sets = rw.UnionFind(len(colours))
    sets.union_many(a[alike], b[alike])
    return sets.n_sets


for way, program in [
    ("its loop on the drop-in", lambda rw, x: regions_by_loop(rw.compat.scipy.DisjointSet, x)),
    ("its loop moved into NumPy and one `union_many`", regions_by_batch),
]:

    @race(DROP_INS, f"A whole program, for the regions of a picture: {way}", {ORIGINAL: None})
    def whole_program(program=program):
        picture = np.random.default_rng(0).random((200, 200, 3))
        return {
            OURS: lambda rw: program(rw, picture),
            ORIGINAL: lambda _: regions_by_loop(scipy.cluster.hierarchy.DisjointSet, picture),
        }


@pytest.mark.parametrize("race", RACES, ids=lambda race: f"{race.section}: {race.work}")
def test_small_work(benchmark, results, race):
    run(race, benchmark, results)
