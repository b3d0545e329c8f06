/* Every compiler builtin and CPython internal that the kernels use, each with a plain C form.
   Define ROOTWARD_PLAIN_C to build the plain forms on any compiler, or ROOTWARD_MSVC_FORMS to build
   MSVC's on one that has its intrinsics, such as clang with -fms-extensions. */
#ifndef ROOTWARD_PORTABLE_H
#define ROOTWARD_PORTABLE_H

#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#if defined(ROOTWARD_PLAIN_C)
#elif defined(__GNUC__) && !defined(ROOTWARD_MSVC_FORMS)
#define RW_GNU
#elif defined(ROOTWARD_MSVC_FORMS) || (defined(_MSC_VER) && (defined(_M_X64) || defined(_M_ARM64)))
#define RW_MSVC
#include <intrin.h>
#endif

#if defined(RW_GNU)

#define rw_prefetch(address) __builtin_prefetch(address)
#define rw_prefetch_outer(address) __builtin_prefetch(address, 0, 1) /* to the outer cache */
#define rw_multiply_overflows(x, y, product) __builtin_mul_overflow(x, y, product)
#define rw_trailing_zeros(word) __builtin_ctzll(word)

#elif defined(RW_MSVC)

#if defined(_M_X64)
#define rw_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define rw_prefetch_outer(address) _mm_prefetch((const char *)(address), _MM_HINT_T2)
#else
#define rw_prefetch(address) __prefetch(address)
#define rw_prefetch_outer(address) __prefetch(address)
#endif

static inline int rw_multiply_overflows(uint64_t x, uint64_t y, uint64_t *product) {
    *product = x * y;
    return __umulh(x, y) != 0;
}

static inline int rw_trailing_zeros(uint64_t word) {
    unsigned long place;
    _BitScanForward64(&place, word);
    return (int)place;
}

#else

#define rw_prefetch(address) ((void)(address))
#define rw_prefetch_outer(address) ((void)(address))

static inline int rw_multiply_overflows(uint64_t x, uint64_t y, uint64_t *product) {
    *product = x * y;
    return x != 0 && *product / x != y;
}

static inline int rw_trailing_zeros(uint64_t word) {
    int count = 0;
    for (; !(word & 1); word >>= 1) count++;
    return count;
}

#endif

/* The upper 64 bits of a product. */
static inline uint64_t rw_multiply_high(uint64_t x, uint64_t y) {
#if defined(RW_GNU) && defined(__SIZEOF_INT128__)
    return (uint64_t)(((__uint128_t)x * y) >> 64);
#elif defined(RW_MSVC)
    return __umulh(x, y);
#else
    uint64_t x_low = (uint32_t)x, y_low = (uint32_t)y, x_high = x >> 32, y_high = y >> 32;
    uint64_t first = x_high * y_low + (x_low * y_low >> 32);
    uint64_t second = x_low * y_high + (uint32_t)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
#endif
}

/* x * y + z with one rounding, where z is within a factor of two of -x * y. A C library's `fma` is
   used only where it is an instruction: mingw-w64's imitation of it rounds several times. The
   plain form is Dekker's product (1971), as in doubles.py, for factors below 2^996. */
static inline double rw_product_residual(double x, double y, double z) {
#if (defined(FP_FAST_FMA) || defined(__FP_FAST_FMA)) && !defined(ROOTWARD_PLAIN_C)
    return fma(x, y, z);
#else
    const double splitter = 134217729.0; /* 2^27 + 1, which cuts a double into halves */
    double product = x * y, x_high = x * splitter, y_high = y * splitter;
    x_high -= x_high - x;
    y_high -= y_high - y;
    double x_low = x - x_high, y_low = y - y_high;
    double error = x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low;
    return (product + z) + error;
#endif
}

/* Words that several threads read and write at once. Nothing else is ordered by them.
   Where RW_HAS_ATOMICS is 0, only one thread may use these. */
#if defined(RW_GNU)

#define RW_HAS_ATOMICS 1
#define rw_shared_load(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define rw_shared_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)

static inline int rw_shared_replace(int32_t *word, int32_t expected, int32_t value) {
    return __atomic_compare_exchange_n(word, &expected, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

#elif defined(RW_MSVC)

#define RW_HAS_ATOMICS 1
#define rw_shared_load(word) __iso_volatile_load32((const volatile __int32 *)(word))
#define rw_shared_store(word, value) __iso_volatile_store32((volatile __int32 *)(word), value)

static inline int rw_shared_replace(int32_t *word, int32_t expected, int32_t value) {
    return _InterlockedCompareExchange((volatile long *)word, value, expected) == expected;
}

#else

#define RW_HAS_ATOMICS 0
#define rw_shared_load(word) (*(word))
#define rw_shared_store(word, value) (*(word) = (value))

static inline int rw_shared_replace(int32_t *word, int32_t expected, int32_t value) {
    if (*word != expected) return 0;
    *word = value;
    return 1;
}

#endif

/* Eight bytes with the first one lowest, whatever the machine's byte order. */
static inline uint64_t rw_load_eight(const char *text) {
    uint64_t word = 0;
#if PY_LITTLE_ENDIAN && !defined(ROOTWARD_PLAIN_C)
    memcpy(&word, text, 8);
#else
    for (int i = 7; i >= 0; i--) word = word << 8 | (unsigned char)text[i];
#endif
    return word;
}

/* Reads an exact int of one internal digit without a call. Returns 0 for anything else. */
static inline int rw_small_int(PyObject *value, Py_ssize_t *result) {
#if defined(ROOTWARD_PLAIN_C) || defined(PYPY_VERSION)
    (void)value, (void)result;
    return 0;
#elif PY_VERSION_HEX >= 0x030C0000
    if (!PyLong_CheckExact(value) || !PyUnstable_Long_IsCompact((PyLongObject *)value)) return 0;
    *result = PyUnstable_Long_CompactValue((PyLongObject *)value);
    return 1;
#else
    if (!PyLong_CheckExact(value) || (size_t)(Py_SIZE(value) + 1) > 2) return 0;
    *result = Py_SIZE(value) * (Py_ssize_t)((PyLongObject *)value)->ob_digit[0];
    return 1;
#endif
}

/* Maps the pages under a fresh block in one call. Otherwise each faults when it is first read,
   and again when it is first written. */
static inline void rw_prefault(void *block, size_t size) {
#if defined(MADV_POPULATE_WRITE) && !defined(ROOTWARD_PLAIN_C)
    size_t page = 1 << 16, lead = -(uintptr_t)block % page; /* the largest size of page in use */
    if (size >= lead + page) {
        madvise((char *)block + lead, (size - lead) / page * page, MADV_POPULATE_WRITE);
    }
#else
    (void)block, (void)size;
#endif
}

/* Who is running. It changes with the thread, and whenever asyncio switches between tasks. */
typedef struct {
    uint64_t thread, context;
} rw_stamp;

static inline rw_stamp rw_current_stamp(void) {
    rw_stamp stamp = {0, 0}; /* which matches none, so the caller has to ask Python */
#if !defined(ROOTWARD_PLAIN_C) && !defined(PYPY_VERSION)
    PyThreadState *state = PyThreadState_Get();
    stamp.thread = state->id;
    stamp.context = state->context_ver;
#endif
    return stamp;
}

static inline int rw_is_current(rw_stamp stamp) {
    rw_stamp now = rw_current_stamp();
    return now.thread != 0 && now.thread == stamp.thread && now.context == stamp.context;
}

#endif
