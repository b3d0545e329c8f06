# Letting Ctrl-C, or an error in another thread, stop a long loop that runs without the GIL.

from cpython.exc cimport PyErr_CheckSignals

from rootward._base.portable cimport unlikely


cdef inline int count_steps(Py_ssize_t* steps, Py_ssize_t more) except -1 nogil:
    """Count work, and look for signals every 2**20 steps: 0.1 s if each misses the cache."""
    steps[0] += more
    if unlikely(steps[0] >= 1 << 20):
        steps[0] = 0
        with gil:
            check_interrupted()
    return 0


cdef inline int check_interrupted() except -1:
    from rootward._base.threads import check_cancelled

    PyErr_CheckSignals()
    check_cancelled()
    return 0
