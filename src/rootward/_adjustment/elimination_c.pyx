"""The compiled twin of elimination_py, which explains it."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from rootward._base.interrupts cimport count_steps

from rootward._base.lazy import np

cdef enum:
    WIDEST = 64


cdef class Elimination:
    cdef readonly double work
    cdef Py_ssize_t n, count, longest  # of elements, of supernodes, and of a column
    cdef int64_t[::1] starts, entries
    cdef int32_t[::1] later, supernodes
    cdef double[::1] conductances, totals

    def __cinit__(self, Py_ssize_t n, const int32_t[::1] a, const int32_t[::1] b, double budget):
        self.n, self.starts = n, np.zeros(n + 2, np.int64)
        # Each element's links to earlier ones, as a linked list.
        cdef int32_t[::1] head = np.full(n + 1, -1, np.int32), after = np.empty(len(a), np.int32)
        cdef int32_t[:, ::1] tree = np.full((n + 1, 2), -1, np.int32)  # parent; last visitor
        cdef int64_t* ends = &self.starts[1]  # first a column's length, and then where it ends
        cdef Py_ssize_t x, y, link, start = 0, steps = 0
        for link in range(len(a)):
            x = max(a[link], b[link])
            after[link], head[x] = head[x], link
        for x in range(n):
            link = head[x]
            while link >= 0:
                y, link = min(a[link], b[link]), after[link]
                while y < x and tree[y, 1] != x:
                    self.work += 2.0 * ends[y] + 1
                    ends[y] += 1
                    tree[y, 0], tree[y, 1] = x if tree[y, 0] < 0 else tree[y, 0], x
                    y = tree[y, 0]
                    count_steps(&steps, 1)
            if self.work > budget:
                return

        self.supernodes = np.empty(n + 1, np.int32)
        for x in range(n):
            if not x or x - self.supernodes[self.count - 1] == WIDEST or not (
                tree[x - 1, 0] == x and ends[x - 1] == ends[x] + 1
            ):
                self.supernodes[self.count], self.count = x, self.count + 1
        self.supernodes[self.count] = n
        for x in range(n):
            self.longest = max(self.longest, ends[x] + 1)
            ends[x], start, tree[x, 1] = start, start + ends[x] + 1, -1
        self.later = np.empty(start + 1, np.int32)
        for x in range(n):
            link = head[x]
            while link >= 0:
                y, link = min(a[link], b[link]), after[link]
                while y < x and tree[y, 1] != x:
                    self.later[ends[y]], tree[y, 1] = x, x
                    ends[y] += 1
                    y = tree[y, 0]
                    count_steps(&steps, 1)
        for x in range(n):
            self.later[ends[x]] = n
            ends[x] += 1
        self.entries = np.empty(len(a), np.int64)
        for link in range(len(a)):
            x, y = min(a[link], b[link]), max(a[link], b[link])
            self.entries[link] = start if x == y else self.find(x, y, self.starts[x])
        self.conductances, self.totals = np.empty(start + 1), np.empty(n + 1)

    cdef inline int64_t find(self, Py_ssize_t x, int32_t y, int64_t low) noexcept nogil:
        """Where column x lists y, which is at `low` or after it."""
        cdef int64_t middle, high = self.starts[x + 1] - 1
        while self.later[low] != y:
            middle = (low + high + 2) >> 1
            if self.later[low + 1] == y:  # as it mostly is
                return low + 1
            if self.later[middle] <= y:
                low = middle
            else:
                high = middle - 1
        return low

    def factor(self, const double[::1] weights not None):
        cdef double[::1] scratch = np.empty(self.longest + 1)
        cdef double* conductances = &self.conductances[0]
        cdef double* mesh = &scratch[0]
        cdef const double* stars[WIDEST]  # by place in the front
        cdef double shares[WIDEST]
        cdef const int32_t* elements
        cdef Py_ssize_t node, first, width, size, i, j, x, entry, steps = 0
        with nogil:
            memset(conductances, 0, self.conductances.shape[0] * sizeof(double))
            for i in range(weights.shape[0]):
                conductances[self.entries[i]] += weights[i]
            for node in range(self.count):
                first = self.supernodes[node]
                width = self.supernodes[node + 1] - first
                size = self.starts[first + 1] - self.starts[first] + 1
                elements = &self.later[self.starts[first]] - 1
                count_steps(&steps, size * size * width // 16 + 1)
                for i in range(size - 1):
                    for j in range(min(i, width)):
                        shares[j] = stars[j][i] / self.totals[first + j]
                    if i < width:
                        x = first + i
                        stars[i] = conductances + self.starts[x] - (i + 1)
                        add_rows(<double*>stars[i], shares, stars, i, i + 1, size)
                        self.totals[x] = 0
                        for j in range(i + 1, size):
                            self.totals[x] += stars[i][j]
                        continue
                    memset(mesh + i + 1, 0, (size - i - 1) * sizeof(double))
                    add_rows(mesh, shares, stars, width, i + 1, size)
                    x = elements[i]
                    entry = self.starts[x] - 1
                    for j in range(i + 1, size):
                        entry = self.find(x, elements[j], entry + 1)
                        conductances[entry] += mesh[j]

    def solve(self, currents):
        result = np.array(currents, np.float64)
        cdef double[::1] values = result
        cdef Py_ssize_t x, entry
        cdef double value
        with nogil:
            for x in range(self.n):
                value = values[x] = values[x] / self.totals[x]
                for entry in range(self.starts[x], self.starts[x + 1]):
                    values[self.later[entry]] += self.conductances[entry] * value
            values[self.n] = 0
            for x in range(self.n - 1, -1, -1):
                value = 0
                for entry in range(self.starts[x], self.starts[x + 1]):
                    value += self.conductances[entry] * values[self.later[entry]]
                values[x] += value / self.totals[x]
        return result

    def resistances(self):
        cdef Py_ssize_t node, first, width, size, i, j, x, entry, steps = 0
        cdef Py_ssize_t stored = self.later.shape[0], links = self.entries.shape[0]
        cdef Py_ssize_t most = self.longest + 1
        results = np.zeros(links + self.n + 1)
        cdef double[::1] found = results, scratch = np.zeros(stored + most * (most + 1))
        cdef double* across = &scratch[0]
        cdef double* shares = across + stored
        cdef double* front = shares + most
        cdef int64_t[::1] addresses = np.empty(most, np.int64)
        cdef double** rows = <double**>&addresses[0]
        cdef const int32_t* elements
        cdef double spread
        with nogil:
            for node in range(self.count - 1, -1, -1):
                first = self.supernodes[node]
                width = self.supernodes[node + 1] - first
                size = self.starts[first + 1] - self.starts[first] + 1
                elements = &self.later[self.starts[first]] - 1
                count_steps(&steps, size * size * width // 16 + 1)
                for i in range(size):
                    rows[i] = front + i * size
                    rows[i][i] = 0
                for i in range(width, size - 1):
                    x = elements[i]
                    entry = self.starts[x] - 1
                    for j in range(i + 1, size):
                        entry = self.find(x, elements[j], entry + 1)
                        rows[i][j] = rows[j][i] = across[entry]
                for i in range(width - 1, -1, -1):
                    x, spread = first + i, 0
                    entry = self.starts[x] - (i + 1)
                    for j in range(i + 1, size):
                        shares[j], rows[i][j] = self.conductances[entry + j] / self.totals[x], 0
                    j = i + 1
                    add_rows(rows[i], shares + j, <const double**>rows + j, size - j, j, size)
                    for j in range(i + 1, size):
                        spread += shares[j] * rows[i][j]
                    for j in range(i + 1, size):
                        rows[i][j] = 1 / self.totals[x] + (rows[i][j] - spread / 2)
                        across[entry + j] = rows[j][i] = rows[i][j]
                    found[links + x] = rows[i][size - 1]
            for i in range(links):
                found[i] = across[self.entries[i]]
        return results[:links], results[links:]


cdef inline void add_rows(
    double* sums, const double* factors, const double** rows, Py_ssize_t count,
    Py_ssize_t start, Py_ssize_t stop,
) noexcept nogil:
    """Add multiples of rows to `sums[start:stop]`, in order. Four at a time save memory traffic."""
    cdef Py_ssize_t i = 0, j
    cdef const double *p
    cdef const double *q
    cdef const double *r
    cdef const double *s
    cdef double w, x, y, z
    while i + 4 <= count:
        p, q, r, s = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        w, x, y, z = factors[i], factors[i + 1], factors[i + 2], factors[i + 3]
        for j in range(start, stop):
            sums[j] = sums[j] + w * p[j] + x * q[j] + y * r[j] + z * s[j]
        i += 4
    while i < count:
        p, w = rows[i], factors[i]
        for j in range(start, stop):
            sums[j] += w * p[j]
        i += 1
