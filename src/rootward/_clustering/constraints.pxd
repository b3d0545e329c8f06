# A graph whose vertices can be merged, and which says in O(1) whether two are neighbours.
#
# A vertex is a set of elements, and an edge keeps two sets apart. Edge e has the two halves 2e and
# 2e + 1, one at each end. The halves at a vertex form a linked list, and an open-addressed table
# finds an edge by its ends. Merging moves the halves of the lighter vertex, so each moves O(log n)
# times. Where that would make two edges parallel, the older stays and the other is marked dead.
#
# A negative vertex stands for a value of `one_per`. It has no list, and is never merged.

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef enum:
    NO_EDGE = -1
    DEAD = 0x7FFFFFFF  # in place of both ends; no element has so high a number

cdef struct Objection:
    int32_t cause, x, y

cdef struct Edge:
    int32_t ends[2]
    uint32_t after[2]  # for each half, the next in its list plus one; zero at the end
    Objection objection

cdef struct Vertex:
    uint32_t first  # its first half plus one, or zero
    uint32_t weight  # the length of its list

cdef struct Constraints:
    Vertex* vertices
    Edge* edges
    Py_ssize_t edge_count, edge_capacity
    int32_t* slots  # an edge plus one, or zero; there are twice as many as `edge_capacity`
    size_t mask
    uint64_t seed  # odd, and random so that no input can crowd the table


cdef inline size_t home(const Constraints* graph, int32_t u, int32_t v) noexcept nogil:
    """Hash an edge's ends to the slot where its search starts."""
    cdef uint64_t mixed = (<uint64_t><uint32_t>min(u, v) << 32 | <uint32_t>max(u, v)) * graph.seed
    return <size_t>((mixed ^ mixed >> 32) * graph.seed >> 32) & graph.mask


cdef inline size_t slot_of(const Constraints* graph, int32_t u, int32_t v) noexcept nogil:
    """Find the slot of the edge between two vertices, or else the empty one where it belongs."""
    cdef size_t place = home(graph, u, v)
    cdef const int32_t* ends
    while graph.slots[place]:
        ends = graph.edges[graph.slots[place] - 1].ends
        if (ends[0] == u and ends[1] == v) or (ends[0] == v and ends[1] == u):
            break
        place = (place + 1) & graph.mask
    return place


cdef inline Py_ssize_t edge_between(const Constraints* graph, int32_t u, int32_t v) noexcept nogil:
    """Find the edge between the set `u` and the set or value `v`, or give NO_EDGE."""
    if graph.vertices[u].weight == 0 or (v >= 0 and graph.vertices[v].weight == 0):
        return NO_EDGE
    return graph.slots[slot_of(graph, u, v)] - 1


cdef inline bint connect(
    Constraints* graph, int32_t u, int32_t v, Objection objection
) noexcept nogil:
    """Add an edge, unless there is one already. False if memory ran out."""
    if graph.edge_count == graph.edge_capacity and not grow(graph):
        return False
    cdef size_t place = slot_of(graph, u, v)
    cdef Py_ssize_t number = graph.edge_count
    if not graph.slots[place]:
        graph.edge_count += 1
        graph.slots[place] = <int32_t>number + 1
        graph.edges[number].objection = objection
        attach(graph, <uint32_t>(2 * number), u)
        attach(graph, <uint32_t>(2 * number + 1), v)
    return True


cdef inline int32_t merge_vertices(Constraints* graph, int32_t u, int32_t v) noexcept nogil:
    """Merge two sets that are not neighbours, and return the vertex that stays."""
    if graph.vertices[u].weight > graph.vertices[v].weight:
        u, v = v, u
    cdef uint32_t half, upcoming = graph.vertices[u].first
    cdef int32_t neighbour, moved, parallel
    cdef size_t place
    while upcoming:
        half = upcoming - 1
        upcoming, neighbour = next_half(graph, half), far_end(graph, half)
        if neighbour == DEAD:
            continue
        vacate(graph, slot_of(graph, u, neighbour))
        place = slot_of(graph, v, neighbour)
        moved, parallel = half >> 1, graph.slots[place] - 1
        if parallel != NO_EDGE:
            graph.edges[max(moved, parallel)].ends[0] = DEAD
            graph.edges[max(moved, parallel)].ends[1] = DEAD
        if parallel == NO_EDGE or moved < parallel:
            graph.slots[place] = moved + 1
            attach(graph, half, v)
    return v


cdef inline uint32_t next_half(const Constraints* graph, uint32_t half) noexcept nogil:
    """Give the next half in this one's list plus one, or zero at the end."""
    return graph.edges[half >> 1].after[half & 1]


cdef inline int32_t far_end(const Constraints* graph, uint32_t half) noexcept nogil:
    return graph.edges[half >> 1].ends[1 - (half & 1)]


cdef inline void attach(Constraints* graph, uint32_t half, int32_t vertex) noexcept nogil:
    """Make a vertex the end of this half, and put the half first in its list."""
    graph.edges[half >> 1].ends[half & 1] = vertex
    if vertex >= 0:
        graph.edges[half >> 1].after[half & 1] = graph.vertices[vertex].first
        graph.vertices[vertex].first = half + 1
        graph.vertices[vertex].weight += 1


cdef inline void vacate(Constraints* graph, size_t gap) noexcept nogil:
    """Empty a slot, and move back the slots that had to pass it."""
    cdef size_t mask = graph.mask, place = (gap + 1) & graph.mask
    cdef const int32_t* ends
    while graph.slots[place]:
        ends = graph.edges[graph.slots[place] - 1].ends
        # An edge may move to the gap if that lies on its way from its home, going round the table.
        if (place - home(graph, ends[0], ends[1])) & mask >= (place - gap) & mask:
            graph.slots[gap] = graph.slots[place]
            gap = place
        place = (place + 1) & mask
    graph.slots[gap] = 0


cdef inline bint grow(Constraints* graph) noexcept nogil:
    """Double the room for edges, and rebuild the table. False if memory ran out."""
    cdef Py_ssize_t number, capacity = max(2 * graph.edge_capacity, 64)
    if capacity > 1 << 30:  # The halves would outgrow their 32 bits.
        return False
    cdef Edge* edges = <Edge*>PyMem_RawRealloc(graph.edges, capacity * sizeof(Edge))
    if edges == NULL:
        return False
    graph.edges = edges
    cdef int32_t* slots = <int32_t*>PyMem_RawCalloc(2 * capacity, sizeof(int32_t))
    if slots == NULL:
        return False
    PyMem_RawFree(graph.slots)
    graph.slots, graph.mask, graph.edge_capacity = slots, 2 * capacity - 1, capacity
    for number in range(graph.edge_count):
        if edges[number].ends[0] != DEAD:
            slots[slot_of(graph, edges[number].ends[0], edges[number].ends[1])] = number + 1
    return True


cdef inline void free_graph(Constraints* graph) noexcept nogil:
    """Free all but the vertices, which are the caller's."""
    PyMem_RawFree(graph.edges)
    PyMem_RawFree(graph.slots)
