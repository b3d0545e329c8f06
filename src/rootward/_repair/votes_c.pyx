"""The compiled twin of votes_py, for values that are words."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from rootward._native.portable cimport prefetch
from rootward._repair.kernels cimport scramble, spend

import numpy as np

cdef enum:
    STAY, EARLIEST, SHAKE, KICK  # as in votes_py, like the limits below

cdef enum:
    CANDIDATES = 32
    BUNDLES = 16
    SWEEPS = 32
    SHAKEN_SWEEPS = 2
    GREEDY_SIZE = 64
    AHEAD = 16  # arcs or rows

cdef struct Link:  # followed by the words of its claim
    int32_t to
    int32_t weight

cdef struct Words:
    uint64_t modulus  # 0 for exclusive or
    uint64_t reach
    Py_ssize_t lanes

# Each loop is compiled twice, since one exact word is by far the commonest value.
cdef struct OneWord:
    uint64_t modulus
    uint64_t reach
    Py_ssize_t lanes

ctypedef fused Shape:
    OneWord
    Words


cdef inline Py_ssize_t lanes_of(Shape shape) noexcept nogil:
    return 1 if Shape is OneWord else shape.lanes


cdef inline uint64_t minus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    if not shape.modulus:
        return x ^ y
    return x - y + (shape.modulus if x < y else 0)


cdef inline uint64_t plus(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    return minus(shape, x, shape.modulus - y if shape.modulus else y)


cdef inline int64_t gap(Shape shape, uint64_t x, uint64_t y) noexcept nogil:
    """`x - y`, the short way round."""
    cdef uint64_t ahead = minus(shape, x, y)
    return <int64_t>(ahead - shape.modulus if ahead > shape.modulus >> 1 else ahead)


cdef inline uint64_t nudged(Shape shape, uint64_t x, int64_t step) noexcept nogil:
    return plus(shape, x, step) if step >= 0 else minus(shape, x, -step)


cdef inline bint agree(Shape shape, const uint64_t* x, const uint64_t* y) noexcept nogil:
    cdef Py_ssize_t lane
    if Shape is OneWord:
        return x[0] == y[0]
    else:
        for lane in range(shape.lanes):
            if <uint64_t>gap(shape, x[lane], y[lane]) + shape.reach > 2 * shape.reach:
                return False
        return True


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


cdef int fill(
    Shape shape, Graph graph, const int32_t[::1] a, const int32_t[::1] b, const uint64_t[:, ::1] d
) except -1 nogil:
    cdef Py_ssize_t row, x, lane, rows = a.shape[0]
    cdef int64_t* first = graph.first
    cdef int64_t arc, work = 0
    for row in range(rows):
        if a[row] != b[row]:
            first[a[row]] += 1
            first[b[row]] += 1
    for x in range(graph.n):
        first[x + 1] += first[x]
    for row in range(rows - 1, -1, -1):
        spend(&work, 2)
        if row >= 2 * AHEAD:
            prefetch(first + a[row - 2 * AHEAD])
            prefetch(first + b[row - 2 * AHEAD])
            prefetch(link_at(shape, graph, max(first[a[row - AHEAD]] - 1, 0)))
            prefetch(link_at(shape, graph, max(first[b[row - AHEAD]] - 1, 0)))
        if a[row] != b[row]:
            arc = first[b[row]] = first[b[row]] - 1
            link_at(shape, graph, arc)[0] = Link(a[row], 1)
            copy(shape, claim_at(shape, graph, arc), &d[row, 0])
            arc = first[a[row]] = first[a[row]] - 1
            link_at(shape, graph, arc)[0] = Link(b[row], 1)
            for lane in range(lanes_of(shape)):
                claim_at(shape, graph, arc)[lane] = minus(shape, 0, d[row, lane])
    return 0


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


cdef int smooth(Words shape, Graph graph, uint64_t* proposal) except -1 nogil:
    cdef int64_t* pull = <int64_t*>(proposal + shape.lanes)
    cdef int64_t arc, weight, total, work = 0
    cdef Py_ssize_t x, lane
    cdef uint64_t* value
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        value, total = value_at(shape, graph, x), 0
        for lane in range(shape.lanes):
            pull[lane] = 0
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
            weight = propose(shape, graph, arc, proposal)
            if agree(shape, proposal, value):
                total += weight
                for lane in range(shape.lanes):
                    pull[lane] += weight * gap(shape, proposal[lane], value[lane])
        for lane in range(shape.lanes if total else 0):
            value[lane] = nudged(shape, value[lane], pull[lane] // total)
    return 0


cdef int64_t dissent(Shape shape, Graph graph, uint64_t* proposal) except -1 nogil:
    cdef int64_t total = 0, against = 0, work = 0
    cdef Py_ssize_t x
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        against -= support(shape, graph, x, value_at(shape, graph, x), proposal, &total)
        against += total
    return against


cdef Py_ssize_t gather(
    Shape shape, Graph graph, bint greedy, uint64_t salt, int32_t* cluster, int32_t* sizes,
    uint64_t* proposal,
) except -1 nogil:
    cdef Py_ssize_t x, partner, to, count = 0
    cdef uint64_t best, appeal
    cdef int64_t arc, weight, work = 0
    cdef bint preferred
    for x in range(graph.n):
        if cluster[x] >= 0 or graph.first[x] == graph.first[x + 1]:
            continue
        spend(&work, graph.first[x + 1] - graph.first[x])
        partner, best = x, 0
        for arc in range(graph.first[x], graph.first[x + 1]):
            look_ahead(shape, graph, arc)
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


cdef struct Bundles:  # where one cluster's arcs to another are
    int64_t agreeing
    int64_t newest  # of those that disagree


cdef int contract(
    Shape shape, Graph fine, Graph coarse, int boost, const int32_t* cluster, int32_t* sizes,
    int32_t* members, Bundles* towards, int64_t* older, uint64_t* shift,
) except -1 nogil:
    cdef Py_ssize_t x, c, to, lane, _tries, place = 0, placed = 0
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
            if place + 6 < placed:
                prefetch(fine.first + members[place + 6])
                prefetch(link_at(shape, fine, fine.first[members[place + 3]]))
                prefetch(link_at(shape, fine, fine.first[members[place + 3] + 1] - 1))
                x = members[place + 1]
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
                if Shape is Words:
                    for lane in range(shape.lanes):
                        claim[lane] = nudged(
                            shape,
                            claim[lane],
                            weight * gap(shape, shift[lane], claim[lane]) // link.weight,
                        )
    coarse.first[coarse.n] = end
    return 0


cdef class WordLevel:
    cdef Words shape
    cdef Graph graph
    cdef int64_t[::1] first
    cdef uint64_t[::1] links, scratch
    cdef uint64_t[:, ::1] state
    cdef int32_t[::1] cluster

    def __init__(self, modulus, n, a, b, claims):
        cdef const int32_t[::1] tails = a, heads = b
        cdef const uint64_t[:, ::1] d = claims
        self.allocate(Words(modulus, 0, d.shape[1]), n, 2 * len(a))
        with nogil:
            fill(self.shape, self.graph, tails, heads, d)

    cdef allocate(self, Words shape, Py_ssize_t n, Py_ssize_t arcs):
        self.shape, lanes = shape, shape.lanes
        self.state = np.zeros((n, lanes), np.uint64)
        self.first = np.zeros(n + 1, np.int64)
        self.links = np.empty((arcs + 1) * (1 + lanes), np.uint64)
        self.scratch = np.empty((CANDIDATES + 1) * lanes, np.uint64)
        self.graph = Graph(n, &self.first[0], &self.links[0], &self.state[0, 0])

    cdef bint is_one_word(self) noexcept nogil:
        return self.shape.lanes == 1 and not self.shape.reach

    cdef OneWord one_word(self) noexcept nogil:
        return OneWord(self.shape.modulus, 0, 1)

    @property
    def n(self):
        return self.graph.n

    @property
    def arcs(self):
        return self.first[self.graph.n]

    def set_reach(self, reach):
        self.shape.reach = reach

    def values(self):
        return np.array(self.state)

    def restore(self, const uint64_t[:, ::1] values):
        self.state[...] = values

    def vote(self, int ties, uint64_t salt):
        cdef uint8_t[::1] unsettled = np.ones(self.graph.n, np.uint8)
        cdef uint64_t* scratch = &self.scratch[0]
        cdef int64_t moves
        with nogil:
            if self.is_one_word():
                moves = vote(self.one_word(), self.graph, ties, salt, &unsettled[0], scratch)
            else:
                moves = vote(self.shape, self.graph, ties, salt, &unsettled[0], scratch)
        return moves

    def smooth(self):
        with nogil:
            smooth(self.shape, self.graph, &self.scratch[0])

    def dissent(self):
        cdef int64_t against
        with nogil:
            if self.is_one_word():
                against = dissent(self.one_word(), self.graph, &self.scratch[0])
            else:
                against = dissent(self.shape, self.graph, &self.scratch[0])
        return against // 2

    def coarsen(self, bint greedy, int boost, uint64_t salt):
        cdef Py_ssize_t count, n = self.graph.n
        cdef int32_t[::1] sizes = np.empty(n, np.int32), members = np.empty(n, np.int32)
        self.cluster = np.full(n, -1, np.int32)
        cdef int32_t* cluster = &self.cluster[0]
        cdef uint64_t* scratch = &self.scratch[0]
        with nogil:
            if self.is_one_word():
                count = gather(
                    self.one_word(), self.graph, greedy, salt, cluster, &sizes[0], scratch
                )
            else:
                count = gather(self.shape, self.graph, greedy, salt, cluster, &sizes[0], scratch)
        cdef WordLevel coarse = WordLevel.__new__(WordLevel)
        coarse.allocate(self.shape, count, self.arcs)
        cdef int64_t[::1] older = np.empty(self.arcs, np.int64)
        cdef int64_t[::1] pairs = np.empty(2 * count, np.int64)
        cdef Bundles* towards = <Bundles*>&pairs[0]
        with nogil:
            if self.is_one_word():
                contract(
                    self.one_word(), self.graph, coarse.graph, boost, cluster, &sizes[0],
                    &members[0], towards, &older[0], scratch,
                )
            else:
                contract(
                    self.shape, self.graph, coarse.graph, boost, cluster, &sizes[0],
                    &members[0], towards, &older[0], scratch,
                )
        return coarse

    def follow(self, WordLevel coarse):
        cdef Py_ssize_t x, lane
        for x in range(self.graph.n):
            for lane in range(self.shape.lanes if self.cluster[x] >= 0 else 0):
                self.state[x, lane] = plus(
                    self.shape, self.state[x, lane], coarse.state[self.cluster[x], lane]
                )
