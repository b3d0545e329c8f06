# Merging the elements that agree into a coarser level, and carrying its shifts back.

from libc.stdint cimport int32_t, int64_t, uint64_t

from rootward._native.portable cimport prefetch, prefetch_outer
from rootward._repair.kernels cimport scramble, spend
from rootward._repair.levels cimport (
    AHEAD, Exact, Graph, Link, Shape, agree, claim_at, copy, lanes_of, link_at, look_ahead, minus,
    plus, propose, support, value_at
)


# All as in votes_py.
cdef enum:
    NOWHERE, AT_PEACE, EVERYWHERE

cdef enum:
    BUNDLES = 16
    GREEDY_SIZE = 64
    UNCACHED = 1 << 19  # arcs, beyond which waiting for them would clog the inner cache


cdef struct Bundles:  # where one cluster's arcs to another are; findings.py keeps that to 32 bits
    int32_t agreeing
    int32_t newest  # of those that disagree

cdef struct Clusters:
    int32_t* of  # per element, or -1
    int32_t* sizes
    int32_t* members
    Bundles* towards
    int32_t* older  # per disagreeing arc of one cluster, the one before it to the same place


cdef inline Py_ssize_t gather(
    Shape shape, Graph graph, int haste, uint64_t salt, Clusters clusters, uint64_t* proposal
) except -1 nogil:
    cdef int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef Py_ssize_t x, partner, to, count = 0
    cdef uint64_t best, appeal
    cdef int64_t arc, weight, work = 0
    cdef bint preferred, greedy
    cdef int64_t total = 0
    for x in range(graph.n):
        if cluster[x] >= 0 or graph.first[x] == graph.first[x + 1]:
            continue
        spend(&work, graph.first[x + 1] - graph.first[x])
        partner, best = x, 0
        greedy = haste == EVERYWHERE or haste == AT_PEACE and (
            support(shape, graph, x, value_at(shape, graph, x), proposal, &total) == total
        )
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
            if arc + AHEAD < graph.first[graph.n]:
                prefetch(cluster + link_at(shape, graph, arc + AHEAD).to)
            weight = propose(shape, graph, arc, proposal)
            if agree(shape, proposal, value_at(shape, graph, x)):
                to = link_at(shape, graph, arc).to
                preferred = not greedy if cluster[to] < 0 else (
                    greedy and sizes[cluster[to]] < GREEDY_SIZE
                )
                appeal = <uint64_t>(2 * weight + preferred) << 32
                appeal |= scramble(salt + (<uint64_t>x << 32) + to)
                if appeal > best:
                    partner, best = to, appeal
        if cluster[partner] < 0:
            cluster[partner], sizes[count] = count, partner != x
            count += 1
        cluster[x] = cluster[partner]
        sizes[cluster[x]] += 1
    return count


cdef inline int contract(
    Shape shape, Graph fine, Graph coarse, int boost, Clusters clusters, uint64_t* shift
) except -1 nogil:
    cdef const int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef int32_t* members = clusters.members
    cdef Bundles* towards = clusters.towards
    cdef int32_t* older = clusters.older
    cdef Py_ssize_t x, c, to, lane, line, _tries, place = 0, placed = 0
    cdef int64_t arc, weight, found, start, end = 0, work = 0
    cdef const uint64_t* identity = coarse.values
    cdef uint64_t* claim
    cdef Link* link
    cdef bint is_large = fine.first[fine.n] > UNCACHED
    for c in range(coarse.n):
        sizes[c], placed = placed, placed + sizes[c]
        towards[c] = Bundles(-1, -1)
    for x in range(fine.n):
        if cluster[x] >= 0:
            members[sizes[cluster[x]]] = x
            sizes[cluster[x]] += 1
    for c in range(coarse.n):
        start = coarse.first[c] = end
        while place < sizes[c]:
            if place + 32 < placed:
                prefetch(fine.first + members[place + 32])
                x = members[place + 16]
                prefetch(value_at(shape, fine, x))
                for line in range(4):
                    arc = min(fine.first[x] + 4 * line, fine.first[x + 1] - 1)
                    if is_large:
                        prefetch_outer(link_at(shape, fine, arc))
                    else:
                        prefetch(link_at(shape, fine, arc))
                x = members[place + 4]
                for arc in range(fine.first[x], min(fine.first[x + 1], fine.first[x] + AHEAD)):
                    prefetch(cluster + link_at(shape, fine, arc).to)
                    prefetch(value_at(shape, fine, link_at(shape, fine, arc).to))
            x, place = members[place], place + 1
            spend(&work, fine.first[x + 1] - fine.first[x])
            for arc in range(fine.first[x], fine.first[x + 1]):
                to = cluster[link_at(shape, fine, arc).to]
                if to == c or to < 0:
                    continue
                weight = propose(shape, fine, arc, shift)
                for lane in range(lanes_of(shape)):
                    shift[lane] = minus(shape, shift[lane], value_at(shape, fine, x)[lane])
                if agree(shape, shift, identity):
                    found = towards[to].agreeing
                    if found < start:
                        found = towards[to].agreeing = end
                else:
                    weight *= boost
                    found = towards[to].newest
                    for _tries in range(BUNDLES):
                        if found < start or agree(shape, shift, claim_at(shape, coarse, found)):
                            break
                        found = older[found - start]
                    else:
                        found = -1
                    if found < start:
                        older[end - start] = towards[to].newest
                        found = towards[to].newest = end
                link, claim = link_at(shape, coarse, found), claim_at(shape, coarse, found)
                if found == end:
                    link[0] = Link(to, weight)
                    copy(shape, claim, shift)
                    end += 1
                    continue
                link.weight += weight
                if Shape is not Exact:
                    for lane in range(lanes_of(shape)):
                        claim[lane] += weight * <int64_t>(shift[lane] - claim[lane]) // link.weight
    coarse.first[coarse.n] = end
    return 0


cdef inline int follow(
    Shape shape, Graph fine, Graph coarse, const int32_t* cluster
) noexcept nogil:
    cdef Py_ssize_t x, lane
    cdef uint64_t* value
    for x in range(fine.n):
        value = value_at(shape, fine, x)
        for lane in range(lanes_of(shape) if cluster[x] >= 0 else 0):
            value[lane] = plus(shape, value[lane], value_at(shape, coarse, cluster[x])[lane])
    return 0
