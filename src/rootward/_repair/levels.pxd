# One level of the search in C: its arithmetic, its arcs, the moves of its elements, and how they
# merge into a coarser level. levels_py.py has the method.
#
# Element x owns the arcs first[x] to first[x + 1]. Each is an ArcHead, then its claim's words.

from libc.math cimport frexp
from libc.stdint cimport int32_t, int64_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from rootward._base.interrupts cimport count_steps
from rootward._base.portable cimport prefetch, prefetch_outer
from rootward._graphs.arcs cimport scramble

cdef enum:
    AHEAD = 16  # arcs between a prefetch and its use
    RANGES = 128  # of elements, whose arcs are sorted apart: few enough to write to all in cache
    LINK_WORDS = 2  # the size of an ArcHead
    UNCACHED = 1 << 19  # arcs, beyond which waiting for them would clog the inner cache
    # As in levels_py.py:
    CANDIDATES = 32
    BUNDLES = 16
    GREEDY_SWEEPS = 32
    LARGEST_AGGREGATE = 64
    BASE_SCORE = 16

cdef struct ArcHead:
    double weight
    int32_t to
    int32_t owner  # only while the arcs are sorted

# Each loop is compiled once for each of these, so that it knows its arithmetic and its width.
cdef struct Residue:
    uint64_t modulus  # 0 for exclusive or
cdef struct Scalar:  # one coordinate
    uint64_t reach
cdef struct Planar:  # two
    uint64_t reach
cdef struct AnyWidth:
    uint64_t reach
    Py_ssize_t dims

ctypedef fused Shape:
    Residue
    Scalar
    Planar
    AnyWidth


cdef inline Py_ssize_t dims_of(Shape shape) noexcept nogil:
    if Shape is AnyWidth:
        return shape.dims
    else:
        return 2 if Shape is Planar else 1


cdef inline uint64_t minus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    # Of the two results, the one that has not wrapped around is the less.
    if Shape is Residue:
        return min(x - y, x - y + shape.modulus) if shape.modulus else x ^ y
    else:
        return x - y


cdef inline uint64_t plus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    if Shape is Residue:
        return min(x + y, x + y - shape.modulus) if shape.modulus else x ^ y
    else:
        return x + y


cdef inline bint agree(Shape shape, const uint64_t* x, const uint64_t* y) noexcept nogil:
    """Tell whether two values are equal or, for measurements, within reach of each other."""
    cdef Py_ssize_t dim
    cdef bint close = True
    if Shape is Residue:
        return x[0] == y[0]
    else:
        for dim in range(dims_of(shape)):
            close &= x[dim] - y[dim] + shape.reach <= 2 * shape.reach
        return close


cdef inline void copy(Shape shape, uint64_t* target, const uint64_t* source) noexcept nogil:
    cdef Py_ssize_t dim
    for dim in range(dims_of(shape)):
        target[dim] = source[dim]


cdef struct Graph:
    Py_ssize_t n
    int64_t* first
    uint64_t* links
    uint64_t* values


cdef inline ArcHead* link_at(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    return <ArcHead*>(graph.links + arc * (LINK_WORDS + dims_of(shape)))


cdef inline uint64_t* claim_at(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    return graph.links + arc * (LINK_WORDS + dims_of(shape)) + LINK_WORDS


cdef inline uint64_t* value_at(Shape shape, Graph graph, Py_ssize_t x) noexcept nogil:
    return graph.values + x * dims_of(shape)


cdef inline double propose(
    Shape shape, Graph graph, int64_t arc, uint64_t* proposal
) noexcept nogil:
    """Write the value that an arc proposes to its element, and return the arc's weight."""
    cdef ArcHead* link = link_at(shape, graph, arc)
    cdef uint64_t* value = value_at(shape, graph, link.to)
    cdef uint64_t* claim = claim_at(shape, graph, arc)
    cdef Py_ssize_t dim
    for dim in range(dims_of(shape)):
        proposal[dim] = plus(shape, value[dim], claim[dim])
    return link.weight


cdef inline void look_ahead(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    """Prefetch the value at the far end of a later arc."""
    if arc + AHEAD < graph.first[graph.n]:
        prefetch(value_at(shape, graph, link_at(shape, graph, arc + AHEAD).to))


cdef struct RowView:
    const int32_t* a
    const int32_t* b
    const uint64_t* d
    const double* weights  # or NULL
    Py_ssize_t count
    uint64_t* spare  # as large as the links


cdef inline int fill(Shape shape, Graph graph, RowView given) except -1 nogil:
    """Sort the arcs into ranges of elements, then each range alone: both stay in the cache."""
    cdef int64_t ends[RANGES + 1]
    cdef Py_ssize_t row, x, y, dim, dims = dims_of(shape), work = 0
    cdef int64_t arc
    cdef double weight
    cdef int shift = 0
    while graph.n >> shift >= RANGES:
        shift += 1
    memset(ends, 0, sizeof(ends))
    for row in range(given.count):
        x, y = given.a[row], given.b[row]
        ends[(x >> shift) + 1] += x != y
        ends[(y >> shift) + 1] += x != y
    for x in range(RANGES):
        ends[x + 1] += ends[x]
    for row in range(given.count):
        count_steps(&work, 2)
        x, y = given.a[row], given.b[row]
        if x == y:
            continue
        weight = given.weights[row] if given.weights else 1
        arc, ends[y >> shift] = ends[y >> shift], ends[y >> shift] + 1
        prefetch(link_at(shape, graph, min(arc + AHEAD // 2, ends[RANGES])))
        link_at(shape, graph, arc)[0] = ArcHead(weight, x, y)
        copy(shape, claim_at(shape, graph, arc), given.d + row * dims)
        arc, ends[x >> shift] = ends[x >> shift], ends[x >> shift] + 1
        prefetch(link_at(shape, graph, min(arc + AHEAD // 2, ends[RANGES])))
        link_at(shape, graph, arc)[0] = ArcHead(weight, y, x)
        for dim in range(dims):
            claim_at(shape, graph, arc)[dim] = minus(shape, 0, given.d[row * dims + dim])
    for x in range((graph.n >> shift) + 1):
        count_steps(&work, ends[x] - (ends[x - 1] if x else 0))
        sort_range(
            shape, graph, x << shift, min((x + 1) << shift, graph.n + 1), ends[x - 1] if x else 0,
            ends[x], given.spare,
        )
    return 0


cdef inline void sort_range(
    Shape shape, Graph graph, Py_ssize_t low, Py_ssize_t high, int64_t start, int64_t end,
    uint64_t* spare,
) noexcept nogil:
    """Sort the arcs `start` to `end` by their owners, `low` to `high`, with a counting sort."""
    cdef Graph unsorted = Graph(0, NULL, spare, NULL)
    cdef int64_t arc, place = start
    cdef Py_ssize_t x
    cdef ArcHead link
    cdef Py_ssize_t arc_bytes = 8 * (LINK_WORDS + dims_of(shape))
    memcpy(spare, link_at(shape, graph, start), arc_bytes * (end - start))
    for arc in range(end - start):
        graph.first[link_at(shape, unsorted, arc).owner] += 1
    for x in range(low, high):
        place = graph.first[x] = place + graph.first[x]
    for arc in range(end - start - 1, -1, -1):
        link = link_at(shape, unsorted, arc)[0]
        place = graph.first[link.owner] = graph.first[link.owner] - 1
        link_at(shape, graph, place)[0] = link
        copy(shape, claim_at(shape, graph, place), claim_at(shape, unsorted, arc))


cdef struct Tally:  # of one element's arcs, were it to have some value
    double held, violated  # weights
    int64_t violated_arcs


cdef inline Tally tally(
    Shape shape, Graph graph, Py_ssize_t x, const uint64_t* value, uint64_t* proposal
) noexcept nogil:
    """Weigh the arcs of `x` that `value` would satisfy, and those that it would violate."""
    cdef Tally sums = Tally(0, 0, 0)
    cdef int64_t arc
    cdef double weight, held
    cdef bint holds
    for arc in range(graph.first[x], graph.first[x + 1]):
        look_ahead(shape, graph, arc)
        weight = propose(shape, graph, arc, proposal)
        holds = agree(shape, proposal, value)
        held = weight * holds  # with no branch to mispredict
        sums.held += held
        sums.violated += weight - held
        sums.violated_arcs += not holds
    return sums


cdef struct Schedule:
    Py_ssize_t random_sweeps
    double temperature
    bint by_row_order


cdef inline double exponential(uint64_t draw) noexcept nogil:
    """Turn 32 random bits into an exponential variate."""
    cdef int exponent
    cdef double mantissa = frexp(draw + 1, &exponent)
    return 34 - exponent - 2 * mantissa


cdef inline uint64_t* heaviest(
    Shape shape, Graph graph, Py_ssize_t x, uint64_t turn, uint64_t* scratch
) noexcept nogil:
    """Find the heaviest proposal that `x` violates, which must exist. It lies in `scratch`."""
    cdef double counts[CANDIDATES]
    cdef uint64_t* candidates = scratch + dims_of(shape)
    cdef Py_ssize_t i, slot, held = 0, dims = dims_of(shape)
    cdef int64_t arc
    cdef double weight
    for arc in range(graph.first[x], graph.first[x + 1]):
        weight = propose(shape, graph, arc, scratch)
        if agree(shape, scratch, value_at(shape, graph, x)):
            continue
        for slot in range(held):
            if agree(shape, scratch, candidates + slot * dims):
                break
        else:
            if held < CANDIDATES:
                slot, held = held, held + 1
                counts[slot] = 0
            else:
                slot = 0
                for i in range(CANDIDATES):
                    if counts[i] < counts[slot]:
                        slot = i
            copy(shape, candidates + slot * dims, scratch)
        counts[slot] += weight
    slot = turn % held
    for i in range(held):
        if counts[i] > counts[slot]:
            slot = i
    return candidates + slot * dims


cdef inline bint comes_first(
    Shape shape, Graph graph, Py_ssize_t x, const uint64_t* other, uint64_t* proposal
) noexcept nogil:
    """Tell whether an arc for the `other` value comes before any for the present one."""
    cdef int64_t arc
    for arc in range(graph.first[x], graph.first[x + 1]):
        propose(shape, graph, arc, proposal)
        if agree(shape, proposal, value_at(shape, graph, x)):
            return False
        if agree(shape, proposal, other):
            return True
    return False


cdef inline int64_t sweep_until_settled(
    Shape shape, Graph graph, Schedule schedule, uint64_t seed, uint8_t* unsettled,
    uint64_t* scratch,
) except -1 nogil:
    """Visit the unsettled elements in turn, sweep after sweep, and count the moves."""
    cdef int64_t arc, moves_before, moves = 0
    cdef Py_ssize_t x, sweep, random_sweeps = schedule.random_sweeps, work = 0
    cdef double heat, affordable, offered
    cdef uint64_t* other
    cdef uint64_t draw
    cdef bint is_random, wins
    cdef Tally own
    for sweep in range(random_sweeps + GREEDY_SWEEPS):
        moves_before, is_random = moves, sweep < random_sweeps
        heat = schedule.temperature * (random_sweeps - sweep) / random_sweeps if is_random else 0
        for x in range(graph.n):
            if not unsettled[x]:
                continue
            count_steps(&work, 1 + graph.first[x + 1] - graph.first[x])
            own = tally(shape, graph, x, value_at(shape, graph, x), scratch)
            unsettled[x] = heat != 0 and own.violated_arcs != 0
            if not own.violated_arcs:
                continue
            draw = scramble(seed + (<uint64_t>sweep << 32) + x) if is_random else 0
            affordable = 0
            if heat:
                affordable = heat * own.violated / own.violated_arcs * exponential(draw)
            if own.held - own.violated > affordable:
                continue
            other = heaviest(shape, graph, x, draw >> 1, scratch)
            offered = tally(shape, graph, x, other, scratch).held
            if offered != own.held:
                wins = own.held - offered < affordable
            elif schedule.by_row_order:
                wins = comes_first(shape, graph, x, other, scratch)
            else:
                wins = draw & 1
            if wins:
                copy(shape, value_at(shape, graph, x), other)
                moves += 1
                for arc in range(graph.first[x], graph.first[x + 1]):
                    unsettled[link_at(shape, graph, arc).to] = True
        if moves == moves_before and not heat:
            break
    return moves


cdef inline int recentre(
    Shape shape, Graph graph, uint64_t* proposal, double* moment
) except -1 nogil:
    """Move each element to the weighted mean of the proposals that agree with it."""
    cdef int64_t arc
    cdef double weight, total
    cdef Py_ssize_t x, dim, work = 0
    cdef uint64_t* value
    for x in range(graph.n):
        count_steps(&work, 1 + graph.first[x + 1] - graph.first[x])
        value, total = value_at(shape, graph, x), 0
        for dim in range(dims_of(shape)):
            moment[dim] = 0
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
            weight = propose(shape, graph, arc, proposal)
            weight *= agree(shape, proposal, value)
            total += weight
            for dim in range(dims_of(shape)):
                moment[dim] += weight * <int64_t>(proposal[dim] - value[dim])
        for dim in range(dims_of(shape) if total else 0):
            value[dim] += <int64_t>(moment[dim] / total)
    return 0


cdef inline int violations(
    Shape shape, Graph graph, uint64_t* proposal, double* totals
) except -1 nogil:
    """Write the weight of each element's violated arcs to `totals`."""
    cdef Py_ssize_t x, work = 0
    for x in range(graph.n):
        count_steps(&work, 1 + graph.first[x + 1] - graph.first[x])
        totals[x] = tally(shape, graph, x, value_at(shape, graph, x), proposal).violated
    return 0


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
    Shape shape, Graph graph, bint aggregate, uint64_t seed, Clusters clusters, uint64_t* proposal
) except -1 nogil:
    """Cluster the elements: fill in `of` and `sizes`, and return the number of clusters."""
    cdef int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef Py_ssize_t x, partner, to, count = 0, work = 0
    cdef double weight, best, score
    cdef int64_t arc, factor
    cdef bint preferred
    for x in range(graph.n):
        if cluster[x] >= 0 or graph.first[x] == graph.first[x + 1]:
            continue
        count_steps(&work, graph.first[x + 1] - graph.first[x])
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
                factor = <int64_t>(BASE_SCORE + preferred) << 32
                factor += scramble(seed + (<uint64_t>x << 32) + to)
                score = weight * factor
                if score > best:
                    partner, best = to, score
        if cluster[partner] < 0:
            cluster[partner], sizes[count] = count, partner != x
            count += 1
        cluster[x] = cluster[partner]
        sizes[cluster[x]] += 1
    return count


cdef inline int contract(
    Shape shape, Graph fine, Graph coarse, double penalty, Clusters clusters, uint64_t* shift
) except -1 nogil:
    """Write each cluster's arcs to the others, with those that say the same summed."""
    cdef const int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef int32_t* members = clusters.members
    cdef Bundles* towards = clusters.towards
    cdef int32_t* older = clusters.older
    cdef Py_ssize_t x, c, to, dim, line, _tries, place = 0, placed = 0, work = 0
    cdef double weight, moment
    cdef int64_t arc, found, start, end = 0
    cdef const uint64_t* identity = coarse.values
    cdef uint64_t* claim
    cdef ArcHead* link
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
            count_steps(&work, fine.first[x + 1] - fine.first[x])
            for arc in range(fine.first[x], fine.first[x + 1]):
                to = cluster[link_at(shape, fine, arc).to]
                if to == c or to < 0:
                    continue
                weight = propose(shape, fine, arc, shift)
                for dim in range(dims_of(shape)):
                    shift[dim] = minus(shape, shift[dim], value_at(shape, fine, x)[dim])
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
                    link[0] = ArcHead(weight, to, c)
                    copy(shape, claim, shift)
                    end += 1
                    continue
                link.weight += weight
                if Shape is not Residue:
                    for dim in range(dims_of(shape)):
                        moment = weight * <int64_t>(shift[dim] - claim[dim])
                        claim[dim] += <int64_t>(moment / link.weight)
    coarse.first[coarse.n] = end
    return 0


cdef inline int follow(
    Shape shape, Graph fine, Graph coarse, const int32_t* cluster
) noexcept nogil:
    """Shift each element as its cluster has shifted."""
    cdef Py_ssize_t x, dim
    cdef uint64_t* value
    for x in range(fine.n):
        value = value_at(shape, fine, x)
        for dim in range(dims_of(shape) if cluster[x] >= 0 else 0):
            value[dim] = plus(shape, value[dim], value_at(shape, coarse, cluster[x])[dim])
    return 0
