"""The compiled twin of levels_py, for values that are words.

Each loop is compiled once for each shape of value. So that the shape is chosen in one place, a
method describes its work as a `Job`, and `run` hands that to the right copy of `perform`.
"""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from rootward._repair.levels cimport (
    CANDIDATES, LINK_WORDS, AnyWidth, Bundles, Clusters, Residue, Graph, Scalar, Planar, RowView,
    Schedule, Shape, contract, fill, follow, gather, recentre, sweep_until_settled, violations,
)

from rootward._base.lazy import np


cdef enum Task:
    FILL, SWEEP, RECENTRE, VIOLATIONS, GATHER, CONTRACT, FOLLOW

cdef struct Job:  # a task, with whichever of these it needs
    Task task
    uint64_t seed
    RowView rows
    Schedule schedule
    uint8_t* unsettled
    double* sums
    bint aggregate
    double penalty
    Graph coarse
    Clusters clusters


cdef int64_t perform(Shape shape, Graph graph, Job job, uint64_t* scratch) except -1 nogil:
    """Do a job's task with the loop that was compiled for this shape."""
    if job.task == FILL:
        return fill(shape, graph, job.rows)
    if job.task == SWEEP:
        return sweep_until_settled(shape, graph, job.schedule, job.seed, job.unsettled, scratch)
    if job.task == RECENTRE:
        return recentre(shape, graph, scratch, job.sums)
    if job.task == VIOLATIONS:
        return violations(shape, graph, scratch, job.sums)
    if job.task == GATHER:
        return gather(shape, graph, job.aggregate, job.seed, job.clusters, scratch)
    if job.task == CONTRACT:
        return contract(shape, graph, job.coarse, job.penalty, job.clusters, scratch)
    return follow(shape, graph, job.coarse, job.clusters.of)


cdef class WordLevel:
    cdef Graph graph
    cdef bint is_exact
    cdef uint64_t modulus, reach
    cdef Py_ssize_t dims
    cdef object state, first, links, cluster, scratch  # arrays, which `graph` and jobs point into

    def __init__(self, modulus, n, a, b, claims, weights):
        cdef const int32_t[::1] tails = a, heads = b
        cdef const uint64_t[:, ::1] d = claims
        cdef const double[::1] each_weight
        cdef Job job = job_of(FILL)
        self.is_exact, self.modulus, self.dims = modulus < 2**64, modulus % 2**64, d.shape[1]
        self.scratch = np.empty((CANDIDATES + 1) * self.dims, np.uint64)
        self.allocate(n, 2 * len(a))
        spare = np.empty_like(self.links)  # Only as much is touched as one range of elements needs.
        job.rows = RowView(&tails[0], &heads[0], &d[0, 0], NULL, len(a), <uint64_t*>memory(spare))
        if weights is not None:
            each_weight = weights
            job.rows.weights = &each_weight[0]
        self.run(job)

    cdef allocate(self, Py_ssize_t n, Py_ssize_t arcs):
        """Make the arrays for a level of this size, and point `graph` at them."""
        self.first = np.zeros(n + 1, np.int64)
        self.links = np.empty((arcs + 1) * (LINK_WORDS + self.dims), np.uint64)
        self.state = np.zeros((n, self.dims), np.uint64)
        self.graph = Graph(
            n, <int64_t*>memory(self.first), <uint64_t*>memory(self.links),
            <uint64_t*>memory(self.state),
        )

    cdef int64_t run(self, Job job) except -1:
        """Do a job without the GIL, in this level's shape of value."""
        cdef uint64_t* scratch = <uint64_t*>memory(self.scratch)
        with nogil:
            if self.is_exact:
                return perform(Residue(self.modulus), self.graph, job, scratch)
            if self.dims == 1:
                return perform(Scalar(self.reach), self.graph, job, scratch)
            if self.dims == 2:
                return perform(Planar(self.reach), self.graph, job, scratch)
            return perform(AnyWidth(self.reach, self.dims), self.graph, job, scratch)

    cdef int64_t sweep(self, Schedule schedule, uint64_t seed) except -1:
        cdef Job job = job_of(SWEEP)
        unsettled = np.ones(self.graph.n, np.uint8)
        job.schedule, job.seed, job.unsettled = schedule, seed, <uint8_t*>memory(unsettled)
        return self.run(job)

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

    def relax(self, random_sweeps, temperature, seed):
        return self.sweep(Schedule(random_sweeps, temperature, False), seed)

    def favour_earlier_rows(self):
        self.sweep(Schedule(0, 0, True), 0)

    def recentre(self):
        cdef Job job = job_of(RECENTRE)
        moments = np.empty(self.dims)
        job.sums = <double*>memory(moments)
        self.run(job)

    def violations(self):
        cdef Job job = job_of(VIOLATIONS)
        totals = np.empty(self.graph.n)
        job.sums = <double*>memory(totals)
        self.run(job)
        return totals

    def coarsen(self, aggregate, penalty, seed):
        cdef Job job = job_of(GATHER)
        cdef Py_ssize_t n = self.graph.n
        self.cluster, lists = np.full(n, -1, np.int32), np.empty(2 * n, np.int32)
        places = np.empty(2 * n + self.arcs, np.int32)  # Only the start is ever touched.
        job.aggregate, job.penalty, job.seed = aggregate, penalty, seed
        job.clusters = Clusters(
            <int32_t*>memory(self.cluster), <int32_t*>memory(lists), <int32_t*>memory(lists) + n,
            <Bundles*>memory(places), <int32_t*>memory(places) + 2 * n,
        )
        cdef WordLevel coarse = WordLevel.__new__(WordLevel)
        coarse.is_exact, coarse.modulus, coarse.reach = self.is_exact, self.modulus, self.reach
        coarse.dims, coarse.scratch = self.dims, self.scratch
        coarse.allocate(self.run(job), self.arcs)
        job.task, job.coarse = CONTRACT, coarse.graph
        self.run(job)
        return coarse

    def follow(self, WordLevel coarse):
        cdef Job job = job_of(FOLLOW)
        job.coarse, job.clusters.of = coarse.graph, <int32_t*>memory(self.cluster)
        self.run(job)


cdef inline Job job_of(Task task) noexcept:
    """Make a job whose other fields are all zero."""
    cdef Job job
    memset(&job, 0, sizeof(job))
    job.task = task
    return job


cdef void* memory(object array) except? NULL:
    """Get the start of a contiguous array of ours, which is valid while the array lives."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start
