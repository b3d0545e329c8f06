"""Believing rows in order, under the rules. Twin of believing_py.

The sets are the forest's. Each root names a vertex in the graph of `constraints.pxd`, whose edges
are the believed rows that say "differ", the pairs of `apart` and the values of `one_per`. The two
structures merge by different weights, which is why a root is not itself the vertex.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from rootward._clustering.constraints cimport (
    NO_EDGE, Constraints, Objection, Vertex, connect, edge_between, far_end, free_graph,
    merge_vertices, next_half
)
from rootward._forest.engine_c cimport Engine
from rootward._forest.links cimport Forest, find, join, size_of
from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport prefetch

from os import urandom

from rootward._base.lazy import np
from rootward._clustering.rules import Cause
from rootward._values.storage import NOTHING

cdef int32_t SAME = Cause.SAME, APART = Cause.APART, ONE_PER = Cause.ONE_PER
cdef int32_t AGREE = Cause.AGREE, MAX_SIZE = Cause.MAX_SIZE

cdef enum:
    AHEAD = 16  # rows between asking for a pair and reading it
    SLICE = 1 << 14  # rows whose objections are collected at a time
    NOBODY = -1

cdef enum Ruling:
    NO_MEMORY = -1
    BELIEVED
    OVERRULED

cdef struct ConstrainedSets:
    Forest* forest
    Constraints graph
    int32_t* vertex  # by root
    int32_t* exemplar  # by root: the set's lowest element with a value of `agree`, or NOBODY
    const int32_t* agree  # NULL if that rule is not given
    bint has_one_per
    Py_ssize_t max_size
    Py_ssize_t steps  # rows and halves read since the last look at Ctrl-C


def believe(
    Py_ssize_t count,
    const int32_t[:] a not None,
    const int32_t[:] b not None,
    const uint8_t[::1] says_same not None,
    const int32_t[::1] order not None,
    rules,
    const int32_t[:, ::1] together not None,
):
    cdef const int32_t[::1] agree = rules.agree
    if count == 0:
        return np.empty((0, 4), np.int32)
    cdef Engine engine = Engine(count, NOTHING, False)
    cdef int32_t[::1] vertex = np.arange(count, dtype=np.int32)
    cdef int32_t[::1] exemplar = np.where(rules.agree >= 0, vertex[: len(agree)], np.int32(NOBODY))
    cdef uint32_t[:, ::1] vertices = np.zeros((count, 2), np.uint32)
    cdef Py_ssize_t start
    room = np.empty((min(order.shape[0], SLICE), 4), np.int32)
    found = [room[:0]]
    cdef ConstrainedSets sets
    memset(&sets, 0, sizeof(ConstrainedSets))
    sets.forest, sets.vertex, sets.max_size = &engine.forest, &vertex[0], rules.max_size
    sets.graph.vertices, sets.graph.seed = <Vertex*>&vertices[0, 0], int.from_bytes(urandom(8)) | 1
    if len(agree):
        sets.agree, sets.exemplar = &agree[0], &exemplar[0]
    try:
        add_rules(&sets, rules.apart, rules.one_per)
        join_confirmed(&sets, together)
        for start in range(0, order.shape[0], SLICE):
            overruled = take_rows(&sets, a, b, says_same, order[start : start + SLICE], room)
            found.append(room[:overruled].copy())
    finally:
        free_graph(&sets.graph)
    return np.concatenate(found)


cdef int add_rules(
    ConstrainedSets* sets, const int32_t[:, ::1] apart, const int32_t[::1] one_per
) except -1:
    """Add an edge for each value of `one_per`, and for each pair of `apart`."""
    cdef Py_ssize_t place
    cdef int32_t x, y
    sets.has_one_per = one_per.shape[0] > 0
    for x in range(one_per.shape[0]):
        if one_per[x] >= 0 and not connect(&sets.graph, x, ~one_per[x], Objection(ONE_PER, x, x)):
            raise MemoryError
        count_steps(&sets.steps, 1)
    for place in range(apart.shape[0]):
        x, y = apart[place, 0], apart[place, 1]
        if not connect(&sets.graph, x, y, Objection(APART, x, y)):
            raise MemoryError
        count_steps(&sets.steps, 1)
    return 0


cdef int join_confirmed(ConstrainedSets* sets, const int32_t[:, ::1] together) except -1:
    cdef Py_ssize_t place
    cdef Objection pair
    for place in range(together.shape[0]):
        pair = Objection(0, together[place, 0], together[place, 1])
        if try_join(sets, &pair) == NO_MEMORY:
            raise MemoryError
        count_steps(&sets.steps, 1)
    return 0


cdef Py_ssize_t take_rows(
    ConstrainedSets* sets,
    const int32_t[:] a,
    const int32_t[:] b,
    const uint8_t[::1] says_same,
    const int32_t[::1] order,
    int32_t[:, ::1] found,
) except -1:
    """Judge the rows in this order, write the overruled ones to `found`, and count them."""
    cdef Py_ssize_t place, overruled = 0
    cdef int32_t row
    cdef Objection objection
    cdef Ruling ruling = BELIEVED
    with nogil:
        for place in range(order.shape[0]):
            if place + AHEAD < order.shape[0]:
                prefetch(&a[order[place + AHEAD]])
                prefetch(&says_same[order[place + AHEAD]])
            row = order[place]
            objection = Objection(row, a[row], b[row])
            ruling = try_join(sets, &objection) if says_same[row] else try_part(sets, &objection)
            if ruling == NO_MEMORY:
                break
            if ruling == OVERRULED:
                found[overruled, 0], found[overruled, 1] = row, objection.cause
                found[overruled, 2] = min(objection.x, objection.y)
                found[overruled, 3] = max(objection.x, objection.y)
                overruled += 1
            count_steps(&sets.steps, 1)
    if ruling == NO_MEMORY:
        raise MemoryError
    return overruled


cdef inline Ruling try_part(ConstrainedSets* sets, Objection* row) noexcept nogil:
    """Believe a row that says "differ", or overrule it.

    `row` comes in as the row and its pair, and if it is overruled, goes out as the objection.
    """
    cdef Py_ssize_t root = find(sets.forest, row.x), other = find(sets.forest, row.y)
    if root == other:
        row.cause = SAME
        return OVERRULED
    if not connect(&sets.graph, sets.vertex[root], sets.vertex[other], row[0]):
        return NO_MEMORY
    return BELIEVED


cdef inline Ruling try_join(ConstrainedSets* sets, Objection* row) noexcept nogil:
    """Believe a row that says "same", or overrule it. `row` is as in `try_part`."""
    cdef Py_ssize_t root = find(sets.forest, row.x), other = find(sets.forest, row.y)
    if root == other:
        return BELIEVED
    cdef int32_t u = sets.vertex[root], v = sets.vertex[other]
    cdef Py_ssize_t edge = edge_between(&sets.graph, u, v)
    if edge != NO_EDGE:
        row[0] = sets.graph.edges[edge].objection
        return OVERRULED
    cdef int32_t first = NOBODY, second = NOBODY
    if sets.agree:
        first, second = sets.exemplar[root], sets.exemplar[other]
        if first != NOBODY and second != NOBODY and sets.agree[first] != sets.agree[second]:
            row[0] = Objection(AGREE, first, second)
            return OVERRULED
    if size_of(sets.forest, root) + size_of(sets.forest, other) > sets.max_size:
        row.cause = MAX_SIZE
        return OVERRULED
    sets.steps += min(sets.graph.vertices[u].weight, sets.graph.vertices[v].weight)
    if sets.has_one_per and share_a_value(&sets.graph, u, v, row):
        # With this edge, the next row between the two sets needs no search.
        return OVERRULED if connect(&sets.graph, u, v, row[0]) else NO_MEMORY

    join(sets.forest, root, other)
    root = find(sets.forest, root)
    sets.vertex[root] = merge_vertices(&sets.graph, u, v)
    if sets.agree:  # Without a sign, NOBODY is the highest.
        sets.exemplar[root] = <int32_t>min(<uint32_t>first, <uint32_t>second)
    return BELIEVED


cdef inline bint share_a_value(
    const Constraints* graph, int32_t u, int32_t v, Objection* objection
) noexcept nogil:
    """Tell whether two sets share a value of `one_per`.

    If so, the objection names the two holders of the lowest such value.
    """
    if graph.vertices[u].weight > graph.vertices[v].weight:
        u, v = v, u
    cdef uint32_t half, upcoming = graph.vertices[u].first
    cdef int32_t neighbour, lowest = NOBODY
    cdef Py_ssize_t theirs
    while upcoming:
        half = upcoming - 1
        upcoming, neighbour = next_half(graph, half), far_end(graph, half)
        if neighbour < 0 and (lowest == NOBODY or ~neighbour < lowest):
            theirs = edge_between(graph, v, neighbour)
            if theirs != NO_EDGE:
                lowest = ~neighbour
                objection[0] = Objection(
                    ONE_PER, graph.edges[half >> 1].objection.x, graph.edges[theirs].objection.x
                )
    return lowest != NOBODY
