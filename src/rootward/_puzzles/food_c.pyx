"""Food Chain's statements as relations modulo 3, compiled. Twin of food_py."""

from libc.stdint cimport int32_t, int64_t

from rootward._base.buffers cimport Column, blank, cell, open_like, start_of, typed


def encode(int32_t n, kinds, xs, ys):
    if isinstance(kinds, list) or isinstance(xs, list) or isinstance(ys, list):
        from rootward._puzzles import food_py

        return food_py.encode(n, kinds, xs, ys)
    cdef Column sources[3]
    cdef Py_ssize_t i
    _views = [open_like(column, sources + i, sources) for i, column in enumerate((kinds, xs, ys))]
    cdef Column kind_column = sources[0], x_column = sources[1], y_column = sources[2]
    cdef Py_ssize_t rows = kind_column.rows, row = 0
    cdef int64_t kind, x, y
    cdef bint absent
    result = blank(12 * rows)
    cdef int32_t* a = <int32_t*>start_of(result)
    cdef int32_t* b = a + rows
    cdef int32_t* d = b + rows
    while row < rows:
        kind, x, y = cell(&kind_column, row), cell(&x_column, row), cell(&y_column, row)
        if not 0 < kind < 3 or x < 1 or y < 1:
            break
        absent = (x > n) | (y > n)
        a[row] = 0 if absent else <int32_t>(x - 1)
        b[row] = 0 if absent else <int32_t>(y - 1)
        d[row] = 1 if absent else <int32_t>(kind - 1)
        row += 1
    view = typed(result, "i")
    return view[:row], view[rows:rows + row], view[2 * rows:2 * rows + row]


def count_zeros(bytearray verdicts not None):
    cdef const char* flags = <const char*>start_of(verdicts)
    cdef Py_ssize_t i, zeros = 0
    for i in range(len(verdicts)):  # bytearray.count takes a branch at every zero
        zeros += flags[i] == 0
    return zeros
