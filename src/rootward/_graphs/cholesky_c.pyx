"""The compiled twin of cholesky_py."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport qsort

from rootward._base.interrupts cimport count_steps
from rootward._graphs.arcs cimport scramble

from rootward._base.lazy import np

cdef struct HalfLink:  # as one end lists it; its other half is at `place ^ 1`
    double weight  # 0 once the link is gone
    int32_t to, next

cdef struct Neighbour:  # of the element that is being eliminated
    double weight
    int32_t to, half

cdef struct FactorEntry:  # A column is its pivot with the total weight, then its neighbours.
    double share
    int32_t element, neighbours

ctypedef int (*Comparison)(const void*, const void*) noexcept nogil


cdef int by_weight(const void* first, const void* second) noexcept nogil:
    """Compare two neighbours by weight, and then by element."""
    cdef Neighbour x = (<const Neighbour*>first)[0], y = (<const Neighbour*>second)[0]
    return (x.weight > y.weight) - (x.weight < y.weight) or (x.to > y.to) - (x.to < y.to)


cdef int by_end(const void* first, const void* second) noexcept nogil:
    """Compare two neighbours by element, and then by weight."""
    cdef Neighbour x = (<const Neighbour*>first)[0], y = (<const Neighbour*>second)[0]
    return (x.to > y.to) - (x.to < y.to) or by_weight(first, second)


cdef inline void sort(Neighbour* entries, Py_ssize_t count, Comparison order) noexcept:
    cdef Py_ssize_t i, place
    cdef Neighbour entry
    if count > 24:  # Below about this, insertion beats the calls that qsort makes.
        qsort(entries, count, sizeof(Neighbour), order)
        return
    for i in range(1, count):
        entry, place = entries[i], i
        while place and order(&entry, entries + place - 1) < 0:
            entries[place], place = entries[place - 1], place - 1
        entries[place] = entry


cdef class Factor:
    cdef int64_t[:, ::1] links, star, columns
    cdef int32_t[::1] head, degree
    cdef double[::1] sums
    cdef HalfLink* halves
    cdef Py_ssize_t filled
    cdef Py_ssize_t unchecked

    def __cinit__(
        self, Py_ssize_t n, const int32_t[::1] a, const int32_t[::1] b, const double[::1] weights
    ):
        cdef Py_ssize_t i, x, count, waiting, left = n, rows = len(a)
        self.links, self.star = np.empty((2, 2 * rows + 1, 2), np.int64)
        self.columns, self.sums = np.empty((n + rows + 1, 2), np.int64), np.empty(n + 1)
        self.head, self.degree = np.full(n, -1, np.int32), np.zeros(n, np.int32)
        self.halves = <HalfLink*>&self.links[0, 0]
        for i in range(rows):
            count_steps(&self.unchecked, 2)
            self.attach(2 * i, a[i], b[i], weights[i])
            self.attach(2 * i + 1, b[i], a[i], weights[i])
        cdef int32_t[::1] remaining = np.arange(n, dtype=np.int32)
        cdef int32_t[::1] pending = np.empty(3 * n + 1, np.int32)
        cdef Neighbour* star = <Neighbour*>&self.star[0, 0]
        cdef int64_t degrees
        while True:
            count, left, degrees = left, 0, 0
            for i in range(count):
                if self.degree[remaining[i]]:
                    degrees += self.degree[remaining[i]]
                    remaining[left], left = remaining[i], left + 1
            if not left:
                break
            for i in range(left):
                pending[0], waiting = remaining[i], self.degree[remaining[i]] <= degrees // left
                while waiting:
                    waiting -= 1
                    for x in range(self.eliminate(pending[waiting], star)):
                        if self.degree[star[x].to] <= 2:
                            pending[waiting], waiting = star[x].to, waiting + 1
        self.links = self.star = None

    cdef inline void attach(self, int32_t half, int32_t x, int32_t to, double weight) noexcept:
        """Put half of a link at the head of the list of `x`."""
        self.halves[half] = HalfLink(weight, to, self.head[x])
        self.head[x] = half
        self.degree[x] += 1

    cdef Py_ssize_t eliminate(self, int32_t x, Neighbour* star) except -1:
        """Eliminate `x`, leave its neighbours in `star`, and return their number."""
        if not self.degree[x]:
            return 0
        cdef HalfLink* halves = self.halves
        cdef Py_ssize_t i, low, high, middle, found = 0, count = 0
        cdef int32_t half = self.head[x]
        while half >= 0:
            if halves[half].weight:
                star[found] = Neighbour(halves[half].weight, halves[half].to, half)
                found += 1
                halves[half ^ 1].weight = 0
                self.degree[halves[half].to] -= 1
            half = halves[half].next
        self.degree[x] = 0
        count_steps(&self.unchecked, 8 * found)
        sort(star, found, by_end)  # so that parallel links can be summed
        for i in range(found):
            if count and star[count - 1].to == star[i].to:
                star[count - 1].weight += star[i].weight
            else:
                star[count], count = star[i], count + 1
        sort(star, count, by_weight)

        # Link each neighbour to a later one, drawn by weight with a binary search.
        cdef double beyond, drawn, weight, total = 0
        for i in range(count):
            total = self.sums[i] = total + star[i].weight
        for i in range(count - 1):
            beyond = total - self.sums[i]
            drawn = self.sums[i] + beyond * scramble(<uint64_t>x << 32 | i) / 4294967296.0
            low, high = i + 1, count - 1
            while low < high:
                middle = (low + high) >> 1
                if drawn < self.sums[middle]:
                    high = middle
                else:
                    low = middle + 1
            # The neighbour keeps its half of the old link, and the partner gets the other.
            half, weight = star[i].half, star[i].weight * beyond / total
            halves[half ^ 1].weight, halves[half ^ 1].to = weight, star[low].to
            self.degree[star[i].to] += 1
            self.attach(half, star[low].to, star[i].to, weight)

        # Append the column.
        if self.filled + count + 1 > self.columns.shape[0]:
            larger = np.empty((2 * (self.filled + count + 1), 2), np.int64)
            larger[:self.filled] = self.columns[:self.filled]
            self.columns = larger
        cdef FactorEntry* column = <FactorEntry*>&self.columns[self.filled, 0]
        column[0] = FactorEntry(total, x, count)
        for i in range(count):
            column[i + 1] = FactorEntry(star[i].weight / total, star[i].to, count)
        self.filled += count + 1
        return count

    def solve(self, rhs):
        result = np.zeros(len(rhs))
        cdef double[::1] rest = rhs.copy(), x = result
        cdef const FactorEntry* column = <const FactorEntry*>&self.columns[0, 0]
        cdef const FactorEntry* start = column
        cdef Py_ssize_t i, work = 0
        cdef double value
        with nogil:
            while column < start + self.filled:
                count_steps(&work, column.neighbours)
                value = rest[column.element]
                for i in range(1, column.neighbours + 1):
                    rest[column[i].element] += column[i].share * value
                column += column.neighbours + 1
            while column > start:
                column -= (column - 1).neighbours + 1
                count_steps(&work, column.neighbours)
                value = rest[column.element] / column.share
                for i in range(1, column.neighbours + 1):
                    value += column[i].share * x[column[i].element]
                x[column.element] = value
        return result


def laplacian_times(
    const int32_t[::1] a, const int32_t[::1] b, const double[::1] weights, const double[::1] values
):
    result = np.zeros(len(values))
    cdef double[::1] net = result
    cdef double difference, flow, energy = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(a.shape[0]):
            difference = values[b[i]] - values[a[i]]
            flow = weights[i] * difference
            net[a[i]] -= flow
            net[b[i]] += flow
            energy += flow * difference
    return result, energy
