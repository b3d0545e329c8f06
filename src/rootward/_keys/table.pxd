# An open-addressed table of the numbers 0..count-1, with one 64-bit word for each.
#
# A slot holds 32 bits of hash (the tag) above its number plus one; zero is empty. The tag's top
# bits are the slot's home, so growing is one sequential pass that reads no key. Probing is linear,
# and the table is at most three fifths full, so most keys lie at their home or beside it.

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc, PyMem_RawRealloc
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset


cdef struct HashTable:
    uint64_t* slots
    size_t mask
    int shift
    Py_ssize_t count
    Py_ssize_t limit  # the count at which the slots or the words are full
    uint64_t* words
    Py_ssize_t word_capacity


cdef inline size_t home(const HashTable* table, uint32_t tag) noexcept nogil:
    return tag >> table.shift


cdef inline uint32_t tag_in(uint64_t slot) noexcept nogil:
    return <uint32_t>(slot >> 32)


cdef inline Py_ssize_t number_in(uint64_t slot) noexcept nogil:
    return <Py_ssize_t><uint32_t>slot - 1


cdef inline size_t vacancy(const HashTable* table, uint32_t tag) noexcept nogil:
    cdef size_t place = home(table, tag)
    while table.slots[place]:
        place = (place + 1) & table.mask
    return place


cdef inline Py_ssize_t put(
    HashTable* table, size_t place, uint32_t tag, uint64_t word
) noexcept nogil:
    table.words[table.count] = word
    table.count += 1
    table.slots[place] = <uint64_t>tag << 32 | <uint64_t>table.count
    return table.count - 1


cdef inline void pop(HashTable* table, uint32_t tag) noexcept nogil:
    """Remove the newest number, and move back the slots that had to pass it."""
    cdef size_t gap = home(table, tag), place, mask = table.mask
    table.count -= 1
    while number_in(table.slots[gap]) != table.count:
        gap = (gap + 1) & mask
    place = (gap + 1) & mask
    while table.slots[place]:
        if (place - home(table, tag_in(table.slots[place]))) & mask >= (place - gap) & mask:
            table.slots[gap] = table.slots[place]
            gap = place
        place = (place + 1) & mask
    table.slots[gap] = 0


cdef inline bint reserve(HashTable* table, Py_ssize_t extra) noexcept nogil:
    """Make room for more numbers. False if memory ran out."""
    return table.count + extra <= table.limit or grow(table, table.count + extra)


cdef inline bint grow(HashTable* table, Py_ssize_t wanted) noexcept nogil:
    cdef Py_ssize_t capacity = wanted + wanted // 4 + 4
    cdef uint64_t* words
    cdef int bits = 3
    if wanted > table.word_capacity:
        words = <uint64_t*>PyMem_RawRealloc(table.words, capacity * sizeof(uint64_t))
        if words == NULL:
            return False
        table.words, table.word_capacity = words, capacity
    while (<Py_ssize_t>3 << bits) // 5 < wanted:
        bits += 1
    if (<size_t>1 << bits) > table.mask + 1 and not rehash(table, bits):
        return False
    table.limit = min(table.word_capacity, <Py_ssize_t>((table.mask + 1) * 3 // 5))
    return True


cdef inline bint rehash(HashTable* table, int bits) noexcept nogil:
    cdef uint64_t* old = table.slots
    cdef size_t place, old_size = table.mask + 1 if old else 0
    cdef uint64_t* slots = <uint64_t*>PyMem_RawMalloc(sizeof(uint64_t) << bits)
    if slots == NULL:
        return False
    memset(slots, 0, sizeof(uint64_t) << bits)  # A fresh page that is read first faults twice.
    table.slots, table.mask, table.shift = slots, (<size_t>1 << bits) - 1, 32 - bits
    for place in range(old_size):
        if old[place]:
            slots[vacancy(table, tag_in(old[place]))] = old[place]
    PyMem_RawFree(old)
    return True


cdef inline void* duplicate(const void* source, size_t size) noexcept nogil:
    cdef void* block = PyMem_RawMalloc(size)
    if block != NULL and size:
        memcpy(block, source, size)
    return block


cdef inline bint copy_table(HashTable* target, const HashTable* source) noexcept nogil:
    """Fill an empty table. False if memory ran out."""
    if source.count == 0:
        return True
    target[0] = source[0]
    target.limit = target.word_capacity = source.count
    target.slots = <uint64_t*>duplicate(source.slots, (source.mask + 1) * sizeof(uint64_t))
    target.words = <uint64_t*>duplicate(source.words, source.count * sizeof(uint64_t))
    return target.slots != NULL and target.words != NULL


cdef inline void free_table(HashTable* table) noexcept nogil:
    PyMem_RawFree(table.slots)
    PyMem_RawFree(table.words)
    memset(table, 0, sizeof(HashTable))
