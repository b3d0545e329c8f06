# One level of the search: its arithmetic, its arcs, and how they are laid out from the rows.
#
# Element x owns the arcs first[x] to first[x + 1]. Each is a Link and then the words of its claim.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from rootward._base.portable cimport prefetch
from rootward._repair.kernels cimport spend


cdef enum:
    AHEAD = 16  # arcs between a prefetch and its use
    RANGES = 128  # of elements, whose arcs are sorted apart
    LINK_WORDS = 2

cdef struct Link:
    double weight
    int32_t to
    int32_t owner  # only while the arcs are sorted

# Each loop is compiled once for each of these, so that it knows its arithmetic and its width.
cdef struct Exact:
    uint64_t modulus  # 0 for exclusive or
cdef struct Number:  # one coordinate
    uint64_t reach
cdef struct Point:  # two
    uint64_t reach
cdef struct AnyWidth:
    uint64_t reach
    Py_ssize_t lanes

ctypedef fused Shape:
    Exact
    Number
    Point
    AnyWidth


cdef inline Py_ssize_t lanes_of(Shape shape) noexcept nogil:
    if Shape is AnyWidth:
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
    return <Link*>(graph.links + arc * (LINK_WORDS + lanes_of(shape)))


cdef inline uint64_t* claim_at(Shape shape, Graph graph, int64_t arc) noexcept nogil:
    return graph.links + arc * (LINK_WORDS + lanes_of(shape)) + LINK_WORDS


cdef inline uint64_t* value_at(Shape shape, Graph graph, Py_ssize_t x) noexcept nogil:
    return graph.values + x * lanes_of(shape)


cdef inline double propose(
    Shape shape, Graph graph, int64_t arc, uint64_t* proposal
) noexcept nogil:
    """The value that an arc proposes to its element. Returns the arc's weight."""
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
    const double* weights  # or NULL
    Py_ssize_t count
    uint64_t* spare  # as large as the links


cdef inline int fill(Shape shape, Graph graph, Rows given) except -1 nogil:
    """Sort the arcs into ranges of elements, then each range alone: both stay in the cache."""
    cdef int64_t ends[RANGES + 1]
    cdef Py_ssize_t row, x, y, lane, lanes = lanes_of(shape)
    cdef int64_t arc, work = 0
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
        spend(&work, 2)
        x, y = given.a[row], given.b[row]
        if x == y:
            continue
        weight = given.weights[row] if given.weights else 1
        arc, ends[y >> shift] = ends[y >> shift], ends[y >> shift] + 1
        prefetch(link_at(shape, graph, min(arc + AHEAD // 2, ends[RANGES])))
        link_at(shape, graph, arc)[0] = Link(weight, x, y)
        copy(shape, claim_at(shape, graph, arc), given.d + row * lanes)
        arc, ends[x >> shift] = ends[x >> shift], ends[x >> shift] + 1
        prefetch(link_at(shape, graph, min(arc + AHEAD // 2, ends[RANGES])))
        link_at(shape, graph, arc)[0] = Link(weight, y, x)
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
    cdef Py_ssize_t arc_bytes = 8 * (LINK_WORDS + lanes_of(shape))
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
