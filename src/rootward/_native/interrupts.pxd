# Letting Ctrl-C stop a long loop that runs without the GIL.

from cpython.exc cimport PyErr_CheckSignals


cdef inline int count_steps(Py_ssize_t* steps, Py_ssize_t more) except -1 nogil:
    """Looks for signals every 2**20 steps: a tenth of a second if each misses the cache."""
    steps[0] += more
    if steps[0] >= 1 << 20:
        steps[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0
