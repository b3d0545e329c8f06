# Merging the elements that agree into a coarser level, and carrying its shifts back.
# levels_py.py has the method.

from libc.stdint cimport int32_t, int64_t, uint64_t

from rootward._base.portable cimport prefetch, prefetch_outer
from rootward._repair.kernels cimport scramble, spend
from rootward._repair.levels cimport (
    AHEAD, Exact, Graph, Link, Shape, agree, claim_at, copy, lanes_of, link_at, look_ahead, minus,
    plus, propose, value_at
)


cdef enum:
    BUNDLES = 16  # as in levels_py.py
    LARGEST_AGGREGATE = 64  # likewise
    LEAST_APPEAL = 16  # likewise
    UNCACHED = 1 << 19  # arcs, beyond which waiting for them would clog the inner cache


cdef struct Bundles:  # where one cluster's arcs to another are; problem.py keeps that to 32 bits
    int32_t satisfied
    int32_t newest  # of those that are violated

cdef struct Clusters:
    int32_t* of  # per element, or -1
    int32_t* sizes
    int32_t* members
    Bundles* towards
    int32_t* older  # per violated arc of one cluster, the one before it to the same place


cdef inline Py_ssize_t gather(
    Shape shape, Graph graph, bint aggregate, uint64_t salt, Clusters clusters, uint64_t* proposal
) except -1 nogil:
    """Fills in `of` and `sizes`, and returns the number of clusters."""
    cdef int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef Py_ssize_t x, partner, to, count = 0
    cdef double weight, best, appeal
    cdef int64_t arc, factor, work = 0
    cdef bint preferred
    for x in range(graph.n):
        if cluster[x] >= 0 or graph.first[x] == graph.first[x + 1]:
            continue
        spend(&work, graph.first[x + 1] - graph.first[x])
        partner, best = x, 0
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
            if arc + AHEAD < graph.first[graph.n]:
                prefetch(cluster + link_at(shape, graph, arc + AHEAD).to)
            weight = propose(shape, graph, arc, proposal)
            if agree(shape, proposal, value_at(shape, graph, x)):
                to = link_at(shape, graph, arc).to
                if cluster[to] < 0:
                    preferred = not aggregate
                else:
                    preferred = aggregate and sizes[cluster[to]] < LARGEST_AGGREGATE
                factor = <int64_t>(LEAST_APPEAL + preferred) << 32
                factor += scramble(salt + (<uint64_t>x << 32) + to)
                appeal = weight * factor
                if appeal > best:
                    partner, best = to, appeal
        if cluster[partner] < 0:
            cluster[partner], sizes[count] = count, partner != x
            count += 1
        cluster[x] = cluster[partner]
        sizes[cluster[x]] += 1
    return count


cdef inline int contract(
    Shape shape, Graph fine, Graph coarse, double penalty, Clusters clusters, uint64_t* shift
) except -1 nogil:
    """Writes each cluster's arcs to the others, with those that say the same summed."""
    cdef const int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef int32_t* members = clusters.members
    cdef Bundles* towards = clusters.towards
    cdef int32_t* older = clusters.older
    cdef Py_ssize_t x, c, to, lane, line, _tries, place = 0, placed = 0
    cdef double weight, pull
    cdef int64_t arc, found, start, end = 0, work = 0
    cdef const uint64_t* identity = coarse.values
    cdef uint64_t* claim
    cdef Link* link
    cdef bint is_large = fine.first[fine.n] > UNCACHED
    # A counting sort lists the members, and leaves in `sizes` where each cluster's list ends.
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
            if place + 32 < placed:  # Fetch in three steps: where the arcs are, they, their ends.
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
                # A bundle before `start` is an earlier cluster's, and so counts as none.
                if agree(shape, shift, identity):
                    found = towards[to].satisfied
                    if found < start:
                        found = towards[to].satisfied = end
                else:
                    weight *= penalty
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
                    link[0] = Link(weight, to, c)
                    copy(shape, claim, shift)
                    end += 1
                    continue
                link.weight += weight
                if Shape is not Exact:
                    for lane in range(lanes_of(shape)):
                        pull = weight * <int64_t>(shift[lane] - claim[lane])
                        claim[lane] += <int64_t>(pull / link.weight)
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
