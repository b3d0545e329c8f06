"""The compiled twin of votes_py, for values that are words."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from rootward._native.portable cimport prefetch
from rootward._repair.kernels cimport scramble, spend

import numpy as np

# All as in votes_py.
cdef enum:
    STAY, EARLIEST, SHAKE, KICK

cdef enum:
    NOWHERE, AT_PEACE, EVERYWHERE

cdef enum:
    CANDIDATES = 32
    BUNDLES = 16
    SWEEPS = 32
    SHAKEN_SWEEPS = 2
    GREEDY_SIZE = 64

cdef enum:
    AHEAD = 16  # arcs
    RANGES = 128

cdef struct Link:  # followed by the words of its claim
    int32_t to
    int32_t weight

# Each loop is compiled once for each of these, so that it knows its arithmetic and its width.
cdef struct Exact:
    uint64_t modulus  # 0 for exclusive or
cdef struct Number:
    uint64_t reach
cdef struct Point:
    uint64_t reach
cdef struct Numbers:
    uint64_t reach
    Py_ssize_t lanes

ctypedef fused Shape:
    Exact
    Number
    Point
    Numbers


cdef inline Py_ssize_t lanes_of(Shape shape) noexcept nogil:
    if Shape is Numbers:
        return shape.lanes
    else:
        return 2 if Shape is Point else 1


cdef inline uint64_t minus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    if Shape is Exact:
        return min(x - y, x - y + shape.modulus) if shape.modulus else x ^ y
    else:
        return x - y


cdef inline uint64_t plus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    if Shape is Exact:
        return min(x + y, x + y - shape.modulus) if shape.modulus else x ^ y
    else:
        return x + y


cdef inline bint agree(Shape shape, const uint64_t* x, const uint64_t* y) noexcept nogil:
    cdef Py_ssize_t lane
    cdef bint close = True
    if Shape is Exact:
        return x[0] == y[0]
    else:
        for lane in range(lanes_of(shape)):
            close &= x[lane] - y[lane] + shape.reach <= 2 * shape.reach
        return close


cdef inline void copy(Shape shape, uint64_t* target, const uint64_t* source) noexcept nogil:
    cdef Py_ssize_t lane
    for lane in range(lanes_of(shape)):
        target[lane] = source[lane]


cdef struct Graph:
    Py_ssize_t n
    int64_t* first
    uint64_t* links
    uint64_t* values


cdef inline Link* link_at(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    return <Link*>(graph.links + arc * (1 + lanes_of(shape)))


cdef inline uint64_t* claim_at(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    return graph.links + arc * (1 + lanes_of(shape)) + 1


cdef inline uint64_t* value_at(Shape shape, Graph graph, Py_ssize_t x) noexcept nogil:
    return graph.values + x * lanes_of(shape)


cdef inline int64_t propose(
    Shape shape, Graph graph, int64_t arc, uint64_t* proposal
) noexcept nogil:
    """The value that an arc asks of its element. Returns the arc's weight."""
    cdef Link* link = link_at(shape, graph, arc)
    cdef uint64_t* value = value_at(shape, graph, link.to)
    cdef uint64_t* claim = claim_at(shape, graph, arc)
    cdef Py_ssize_t lane
    for lane in range(lanes_of(shape)):
        proposal[lane] = plus(shape, value[lane], claim[lane])
    return link.weight


cdef inline void look_ahead(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    if arc + AHEAD < graph.first[graph.n]:
        prefetch(value_at(shape, graph, link_at(shape, graph, arc + AHEAD).to))


cdef struct Rows:
    const int32_t* a
    const int32_t* b
    const uint64_t* d
    Py_ssize_t count
    uint64_t* spare  # as large as the links


cdef int fill(Shape shape, Graph graph, Rows given) except -1 nogil:
    """Sort the arcs into ranges of elements, then each range alone: both stay in the cache."""
    cdef int64_t ends[RANGES + 1]
    cdef Py_ssize_t row, x, y, lane, lanes = lanes_of(shape)
    cdef int64_t arc, work = 0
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
        spend(&work, 2)
        x, y = given.a[row], given.b[row]
        if x == y:
            continue
        # For now, an arc's weight says whose it is.
        arc, ends[y >> shift] = ends[y >> shift], ends[y >> shift] + 1
        link_at(shape, graph, arc)[0] = Link(x, y)
        copy(shape, claim_at(shape, graph, arc), given.d + row * lanes)
        arc, ends[x >> shift] = ends[x >> shift], ends[x >> shift] + 1
        link_at(shape, graph, arc)[0] = Link(y, x)
        for lane in range(lanes):
            claim_at(shape, graph, arc)[lane] = minus(shape, 0, given.d[row * lanes + lane])
    for x in range((graph.n >> shift) + 1):
        spend(&work, ends[x] - (ends[x - 1] if x else 0))
        sort_range(
            shape, graph, x << shift, min((x + 1) << shift, graph.n + 1), ends[x - 1] if x else 0,
            ends[x], given.spare,
        )
    return 0


cdef inline void sort_range(
    Shape shape, Graph graph, Py_ssize_t low, Py_ssize_t high, int64_t start, int64_t end,
    uint64_t* spare,
) noexcept nogil:
    cdef Graph unsorted = Graph(0, NULL, spare, NULL)
    cdef int64_t arc, place = start
    cdef Py_ssize_t x
    cdef Link link
    memcpy(spare, link_at(shape, graph, start), 8 * (1 + lanes_of(shape)) * (end - start))
    for arc in range(end - start):
        graph.first[link_at(shape, unsorted, arc).weight] += 1
    for x in range(low, high):
        place = graph.first[x] = place + graph.first[x]
    for arc in range(end - start - 1, -1, -1):
        link = link_at(shape, unsorted, arc)[0]
        place = graph.first[link.weight] = graph.first[link.weight] - 1
        link_at(shape, graph, place)[0] = Link(link.to, 1)
        copy(shape, claim_at(shape, graph, place), claim_at(shape, unsorted, arc))


cdef inline int64_t support(
    Shape shape, Graph graph, Py_ssize_t x, const uint64_t* value, uint64_t* proposal,
    int64_t* total,
) noexcept nogil:
    """The weight of the arcs of `x` that agree with `value`, and of them all."""
    cdef int64_t arc, weight, agreeing = 0, everything = 0
    for arc in range(graph.first[x], graph.first[x + 1]):
        look_ahead(shape, graph, arc)
        weight = propose(shape, graph, arc, proposal)
        everything += weight
        agreeing += weight * agree(shape, proposal, value)
    total[0] = everything
    return agreeing


cdef inline uint64_t* challenger(
    Shape shape, Graph graph, Py_ssize_t x, uint64_t turn, uint64_t* scratch
) noexcept nogil:
    cdef int64_t counts[CANDIDATES]
    cdef uint64_t* candidates = scratch + lanes_of(shape)
    cdef Py_ssize_t i, slot, held = 0, lanes = lanes_of(shape)
    cdef int64_t arc, weight
    for arc in range(graph.first[x], graph.first[x + 1]):
        weight = propose(shape, graph, arc, scratch)
        if agree(shape, scratch, value_at(shape, graph, x)):
            continue
        for slot in range(held):
            if agree(shape, scratch, candidates + slot * lanes):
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
            copy(shape, candidates + slot * lanes, scratch)
        counts[slot] += weight
    slot = turn % held
    for i in range(held):
        if counts[i] > counts[slot]:
            slot = i
    return candidates + slot * lanes


cdef inline bint comes_first(
    Shape shape, Graph graph, Py_ssize_t x, const uint64_t* rival, uint64_t* proposal
) noexcept nogil:
    cdef int64_t arc
    for arc in range(graph.first[x], graph.first[x + 1]):
        propose(shape, graph, arc, proposal)
        if agree(shape, proposal, value_at(shape, graph, x)):
            return False
        if agree(shape, proposal, rival):
            return True
    return False


cdef int64_t vote(
    Shape shape, Graph graph, int ties, uint64_t salt, uint8_t* unsettled, uint64_t* scratch
) except -1 nogil:
    cdef int64_t arc, held, offered, before, total = 0, moves = 0, work = 0
    cdef Py_ssize_t x, sweep
    cdef uint64_t* rival
    cdef uint64_t chance
    cdef bint kicked
    for sweep in range(SWEEPS):
        before = moves
        if ties >= SHAKE and sweep:
            ties = SHAKE if sweep < SHAKEN_SWEEPS else STAY
        for x in range(graph.n):
            if not unsettled[x]:
                continue
            unsettled[x] = False
            spend(&work, 1 + graph.first[x + 1] - graph.first[x])
            held = support(shape, graph, x, value_at(shape, graph, x), scratch, &total)
            chance = scramble(salt + (<uint64_t>sweep << 32) + x) if ties >= SHAKE else 0
            kicked = ties == KICK and chance >> 30 == 0
            if held == total or 2 * held + (ties == STAY) > total and not kicked:
                continue
            rival = challenger(shape, graph, x, chance >> 1, scratch)
            offered = support(shape, graph, x, rival, scratch, &total)
            if kicked or offered > held or offered == held and (
                chance & 1 or ties == EARLIEST and comes_first(shape, graph, x, rival, scratch)
            ):
                copy(shape, value_at(shape, graph, x), rival)
                moves += 1
                for arc in range(graph.first[x], graph.first[x + 1]):
                    unsettled[link_at(shape, graph, arc).to] = True
        if moves == before:
            break
    return moves


cdef int smooth(Shape shape, Graph graph, uint64_t* proposal) except -1 nogil:
    cdef int64_t* pull = <int64_t*>(proposal + lanes_of(shape))
    cdef int64_t arc, weight, total, work = 0
    cdef Py_ssize_t x, lane
    cdef uint64_t* value
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        value, total = value_at(shape, graph, x), 0
        for lane in range(lanes_of(shape)):
            pull[lane] = 0
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
            weight = propose(shape, graph, arc, proposal)
            weight *= agree(shape, proposal, value)
            total += weight
            for lane in range(lanes_of(shape)):
                pull[lane] += weight * <int64_t>(proposal[lane] - value[lane])
        for lane in range(lanes_of(shape) if total else 0):
            value[lane] += pull[lane] // total
    return 0


cdef int64_t dissent(Shape shape, Graph graph, uint64_t* proposal) except -1 nogil:
    cdef int64_t total = 0, against = 0, work = 0
    cdef Py_ssize_t x
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        against -= support(shape, graph, x, value_at(shape, graph, x), proposal, &total)
        against += total
    return against


cdef struct Bundles:  # where one cluster's arcs to another are
    int64_t agreeing
    int64_t newest  # of those that disagree

cdef struct Clusters:
    int32_t* of  # per element, or -1
    int32_t* sizes
    int32_t* members
    Bundles* towards
    int64_t* older  # per disagreeing arc of one cluster, the one before it to the same place


cdef Py_ssize_t gather(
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


cdef int contract(
    Shape shape, Graph fine, Graph coarse, int boost, Clusters clusters, uint64_t* shift
) except -1 nogil:
    cdef const int32_t* cluster = clusters.of
    cdef int32_t* sizes = clusters.sizes
    cdef int32_t* members = clusters.members
    cdef Bundles* towards = clusters.towards
    cdef int64_t* older = clusters.older
    cdef Py_ssize_t x, c, to, lane, line, _tries, place = 0, placed = 0
    cdef int64_t arc, weight, found, start, end = 0, work = 0
    cdef const uint64_t* identity = coarse.values
    cdef uint64_t* claim
    cdef Link* link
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
            if place + 16 < placed:
                prefetch(fine.first + members[place + 16])
                x = members[place + 8]
                prefetch(value_at(shape, fine, x))
                for line in range(4):
                    arc = min(fine.first[x] + 4 * line, fine.first[x + 1] - 1)
                    prefetch(link_at(shape, fine, arc))
                x = members[place + 2]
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


cdef int follow(Shape shape, Graph fine, Graph coarse, const int32_t* cluster) noexcept nogil:
    cdef Py_ssize_t x, lane
    cdef uint64_t* value
    for x in range(fine.n):
        value = value_at(shape, fine, x)
        for lane in range(lanes_of(shape) if cluster[x] >= 0 else 0):
            value[lane] = plus(shape, value[lane], value_at(shape, coarse, cluster[x])[lane])
    return 0


cdef enum Task:
    FILL, VOTE, SMOOTH, DISSENT, GATHER, CONTRACT, FOLLOW

cdef struct Job:  # a task, with whichever of these it needs
    Task task
    int option
    uint64_t salt
    Rows rows
    Graph coarse
    Clusters clusters
    uint8_t* unsettled


cdef int64_t perform(Shape shape, Graph graph, Job job, uint64_t* scratch) except -1 nogil:
    if job.task == FILL:
        return fill(shape, graph, job.rows)
    if job.task == VOTE:
        return vote(shape, graph, job.option, job.salt, job.unsettled, scratch)
    if job.task == SMOOTH:
        return smooth(shape, graph, scratch)
    if job.task == DISSENT:
        return dissent(shape, graph, scratch)
    if job.task == GATHER:
        return gather(shape, graph, job.option, job.salt, job.clusters, scratch)
    if job.task == CONTRACT:
        return contract(shape, graph, job.coarse, job.option, job.clusters, scratch)
    return follow(shape, graph, job.coarse, job.clusters.of)


cdef class WordLevel:
    cdef Graph graph
    cdef bint is_exact
    cdef uint64_t modulus, reach
    cdef Py_ssize_t lanes
    cdef object state, first, links, cluster, scratch  # arrays, which `graph` and jobs point into

    def __init__(self, modulus, n, a, b, claims):
        cdef const int32_t[::1] tails = a, heads = b
        cdef const uint64_t[:, ::1] d = claims
        cdef Job job = job_of(FILL, 0, 0)
        self.is_exact, self.modulus, self.lanes = modulus < 2**64, modulus % 2**64, d.shape[1]
        self.scratch = np.empty((CANDIDATES + 1) * self.lanes, np.uint64)
        self.allocate(n, 2 * len(a))
        spare = np.empty_like(self.links)
        job.rows = Rows(&tails[0], &heads[0], &d[0, 0], len(a), <uint64_t*>memory(spare))
        self.run(job)

    cdef allocate(self, Py_ssize_t n, Py_ssize_t arcs):
        self.first = np.zeros(n + 1, np.int64)
        self.links = np.empty((arcs + 1) * (1 + self.lanes), np.uint64)
        self.state = np.zeros((n, self.lanes), np.uint64)
        self.graph = Graph(
            n, <int64_t*>memory(self.first), <uint64_t*>memory(self.links),
            <uint64_t*>memory(self.state),
        )

    cdef int64_t run(self, Job job) except -1:
        cdef uint64_t* scratch = <uint64_t*>memory(self.scratch)
        with nogil:
            if self.is_exact:
                return perform(Exact(self.modulus), self.graph, job, scratch)
            if self.lanes == 1:
                return perform(Number(self.reach), self.graph, job, scratch)
            if self.lanes == 2:
                return perform(Point(self.reach), self.graph, job, scratch)
            return perform(Numbers(self.reach, self.lanes), self.graph, job, scratch)

    @property
    def n(self):
        return self.graph.n

    @property
    def arcs(self):
        return self.graph.first[self.graph.n]

    def set_reach(self, reach):
        self.reach = reach

    def values(self):
        return self.state.copy()

    def restore(self, values):
        self.state[...] = values

    def vote(self, ties, salt):
        cdef Job job = job_of(VOTE, ties, salt)
        unsettled = np.ones(self.graph.n, np.uint8)
        job.unsettled = <uint8_t*>memory(unsettled)
        return self.run(job)

    def smooth(self):
        self.run(job_of(SMOOTH, 0, 0))

    def dissent(self):
        return self.run(job_of(DISSENT, 0, 0)) // 2

    def coarsen(self, haste, boost, salt):
        cdef Job job = job_of(GATHER, haste, salt)
        cdef Py_ssize_t n = self.graph.n
        self.cluster, lists = np.full(n, -1, np.int32), np.empty(2 * n, np.int32)
        places = np.empty(2 * n + self.arcs, np.int64)  # Only the start is ever touched.
        job.clusters = Clusters(
            <int32_t*>memory(self.cluster), <int32_t*>memory(lists), <int32_t*>memory(lists) + n,
            <Bundles*>memory(places), <int64_t*>memory(places) + 2 * n,
        )
        cdef WordLevel coarse = WordLevel.__new__(WordLevel)
        coarse.is_exact, coarse.modulus, coarse.reach = self.is_exact, self.modulus, self.reach
        coarse.lanes, coarse.scratch = self.lanes, self.scratch
        coarse.allocate(self.run(job), self.arcs)
        job.task, job.option, job.coarse = CONTRACT, boost, coarse.graph
        self.run(job)
        return coarse

    def follow(self, WordLevel coarse):
        cdef Job job = job_of(FOLLOW, 0, 0)
        job.coarse, job.clusters.of = coarse.graph, <int32_t*>memory(self.cluster)
        self.run(job)


cdef inline Job job_of(Task task, int option, uint64_t salt) noexcept:
    cdef Job job
    memset(&job, 0, sizeof(job))
    job.task, job.option, job.salt = task, option, salt
    return job


cdef void* memory(object array) except? NULL:
    """The start of a contiguous array of ours, valid while the array lives."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start
