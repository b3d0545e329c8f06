cimport cython

from rootward._keys.hash_table cimport HashTable
from rootward._keys.packed cimport Bytes, Key, Packed


@cython.final
@cython.no_gc_clear  # The lists break any cycle.
cdef class KeyIndex:
    cdef Py_ssize_t count
    cdef Packed first  # the first keys, for as long as they can be packed together
    cdef list forms  # in which they come back: see `unpacking.as_object`
    cdef HashTable rest  # the later keys, by Python's hash
    cdef list identities  # of the later keys
    cdef Py_ssize_t small_ints  # how many of them, from the first on, `tag_of` tells apart
    cdef list objects  # the later keys, as they come back
    cdef HashTable mirror  # the packed keys by Python's hash, once some other object may equal one
    cdef Bytes scratch
    cdef size_t version  # changes whenever slots may have moved
    cdef readonly size_t truncations
    cdef int activity
    cdef bint verbatim

    cpdef list keys(self)

    # These may run a key's own code, which may use the index.
    cdef Py_ssize_t find(self, object key) except -2  # -1 if unknown
    cdef Py_ssize_t insert(self, object key) except -1
    cdef object key_at(self, Py_ssize_t number)
    cdef int cut(self, Py_ssize_t count) except -1  # `truncate`

    cdef bint read(self, object key, Key* plain) noexcept
    cdef Py_ssize_t find_object(self, object key, Py_hash_t* hashed) except -2
    cdef Py_ssize_t search(self, HashTable* table, object key, Py_hash_t hashed) except -3
    cdef Py_ssize_t insert_object(self, object key) except -1
    cdef int fill_mirror(self) except -1
    cdef int refuse(self) except -1
    cdef int form_number(self, object form) except -2
    cdef object with_time_type(self, int kind, list buffers)
