# Moving each element of a level to the value that its arcs ask for.

from libc.stdint cimport int64_t, uint8_t, uint64_t

from rootward._repair.kernels cimport scramble, spend
from rootward._repair.levels cimport (
    Graph, Shape, agree, copy, lanes_of, link_at, look_ahead, propose, support, value_at
)


# All as in votes_py.
cdef enum:
    STAY, EARLIEST, SHAKE, KICK

cdef enum:
    CANDIDATES = 32
    SWEEPS = 32
    SHAKEN_SWEEPS = 2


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


cdef inline int64_t vote(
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


cdef inline int smooth(Shape shape, Graph graph, uint64_t* proposal) except -1 nogil:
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


cdef inline int64_t dissent(Shape shape, Graph graph, uint64_t* proposal) except -1 nogil:
    cdef int64_t total = 0, against = 0, work = 0
    cdef Py_ssize_t x
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        against -= support(shape, graph, x, value_at(shape, graph, x), proposal, &total)
        against += total
    return against
