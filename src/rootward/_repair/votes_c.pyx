"""The compiled twin of votes_py, for values that are words."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from rootward._repair.coarsening cimport Bundles, Clusters, contract, follow, gather
from rootward._repair.levels cimport Exact, Graph, Number, Numbers, Point, Rows, Shape, fill
from rootward._repair.voting cimport CANDIDATES, dissent, smooth, vote

import numpy as np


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
        places = np.empty(2 * n + self.arcs, np.int32)  # Only the start is ever touched.
        job.clusters = Clusters(
            <int32_t*>memory(self.cluster), <int32_t*>memory(lists), <int32_t*>memory(lists) + n,
            <Bundles*>memory(places), <int32_t*>memory(places) + 2 * n,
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
