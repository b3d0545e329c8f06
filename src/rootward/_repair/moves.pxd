# Moving each element of a level to the value that its arcs propose. levels_py.py has the method.

from libc.math cimport frexp
from libc.stdint cimport int64_t, uint8_t, uint64_t

from rootward._repair.kernels cimport scramble, spend
from rootward._repair.levels cimport (
    Graph, Shape, Tally, agree, copy, lanes_of, link_at, look_ahead, propose, tally, value_at
)


cdef enum:  # as in levels_py.py
    CANDIDATES = 32
    GREEDY_SWEEPS = 32

cdef struct Schedule:
    Py_ssize_t random_sweeps
    double temperature
    bint by_row_order


cdef inline double exponential(uint64_t chance) noexcept nogil:
    cdef int exponent
    cdef double mantissa = frexp(chance + 1, &exponent)
    return 34 - exponent - 2 * mantissa


cdef inline uint64_t* heaviest(
    Shape shape, Graph graph, Py_ssize_t x, uint64_t turn, uint64_t* scratch
) noexcept nogil:
    """Among the violated arcs of `x`, of which there must be one. The result lies in `scratch`."""
    cdef double counts[CANDIDATES]
    cdef uint64_t* candidates = scratch + lanes_of(shape)
    cdef Py_ssize_t i, slot, held = 0, lanes = lanes_of(shape)
    cdef int64_t arc
    cdef double weight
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


cdef inline int64_t sweep_until_settled(
    Shape shape, Graph graph, Schedule schedule, uint64_t salt, uint8_t* unsettled,
    uint64_t* scratch,
) except -1 nogil:
    cdef int64_t arc, moves_before, moves = 0, work = 0
    cdef Py_ssize_t x, sweep, random_sweeps = schedule.random_sweeps
    cdef double heat, affordable, offered
    cdef uint64_t* rival
    cdef uint64_t chance
    cdef bint is_random, wins
    cdef Tally own
    for sweep in range(random_sweeps + GREEDY_SWEEPS):
        moves_before, is_random = moves, sweep < random_sweeps
        heat = schedule.temperature * (random_sweeps - sweep) / random_sweeps if is_random else 0
        for x in range(graph.n):
            if not unsettled[x]:
                continue
            spend(&work, 1 + graph.first[x + 1] - graph.first[x])
            own = tally(shape, graph, x, value_at(shape, graph, x), scratch)
            unsettled[x] = heat != 0 and own.violated_arcs != 0
            if not own.violated_arcs:
                continue
            chance = scramble(salt + (<uint64_t>sweep << 32) + x) if is_random else 0
            affordable = 0
            if heat:
                affordable = heat * own.violated / own.violated_arcs * exponential(chance)
            if own.held - own.violated > affordable:
                continue
            rival = heaviest(shape, graph, x, chance >> 1, scratch)
            offered = tally(shape, graph, x, rival, scratch).held
            if offered != own.held:
                wins = own.held - offered < affordable
            elif schedule.by_row_order:
                wins = comes_first(shape, graph, x, rival, scratch)
            else:
                wins = chance & 1
            if wins:
                copy(shape, value_at(shape, graph, x), rival)
                moves += 1
                for arc in range(graph.first[x], graph.first[x + 1]):
                    unsettled[link_at(shape, graph, arc).to] = True
        if moves == moves_before and not heat:
            break
    return moves


cdef inline int recentre(
    Shape shape, Graph graph, uint64_t* proposal, double* pull
) except -1 nogil:
    cdef int64_t arc, work = 0
    cdef double weight, total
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
            value[lane] += <int64_t>(pull[lane] / total)
    return 0


cdef inline int violations(
    Shape shape, Graph graph, uint64_t* proposal, double* totals
) except -1 nogil:
    cdef int64_t work = 0
    cdef Py_ssize_t x
    for x in range(graph.n):
        spend(&work, 1 + graph.first[x + 1] - graph.first[x])
        totals[x] = tally(shape, graph, x, value_at(shape, graph, x), proposal).violated
    return 0
