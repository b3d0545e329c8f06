from libc.stdint cimport int32_t, uint64_t


cdef extern from "portable.h" nogil:
    void prefetch "rw_prefetch" (const void* address)
    void prefetch_outer "rw_prefetch_outer" (const void* address)
    bint multiply_overflows "rw_multiply_overflows" (uint64_t x, uint64_t y, uint64_t* product)
    uint64_t multiply_high "rw_multiply_high" (uint64_t x, uint64_t y)
    double product_residual "rw_product_residual" (double x, double y, double z)
    uint64_t load_eight "rw_load_eight" (const char* text)
    const bint HAS_ATOMICS "RW_HAS_ATOMICS"
    int32_t shared_load "rw_shared_load" (const int32_t* word)
    void shared_store "rw_shared_store" (int32_t* word, int32_t value)
    bint shared_replace "rw_shared_replace" (int32_t* word, int32_t expected, int32_t value)
    void prefault "rw_prefault" (void* block, size_t size)
    int trailing_zeros "rw_trailing_zeros" (uint64_t word)

cdef extern from "portable.h":
    bint small_int "rw_small_int" (object value, Py_ssize_t* result)
    ctypedef struct Stamp "rw_stamp":
        uint64_t thread, context
    Stamp current_stamp "rw_current_stamp" ()
    bint is_current "rw_is_current" (Stamp stamp)
    bint unlikely(bint condition) nogil  # Cython defines this one.
