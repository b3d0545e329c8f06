# An open-addressed table of the numbers 0..count-1, with one 64-bit word for each.
#
# A slot holds 32 bits of hash (the tag) above its number plus one; zero is empty. A slot's home is
# its tag as a fraction of the table's size, so growing is one sequential pass that reads no key.
# Probing is linear, and the table is at most three fifths full.

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc, PyMem_RawRealloc
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from rootward._base.portable cimport prefault


cdef enum:
    LARGE_TABLE = 1 << 22  # slots, which take 32 MB. From here on it grows by a third, not twice.

cdef struct HashTable:
    uint64_t* slots
    size_t size
    Py_ssize_t vacancies  # how many more slots may be filled
    uint64_t* words
    Py_ssize_t count  # Its owner may add a number with a word but no slot.
    Py_ssize_t word_capacity


cdef inline size_t home(const HashTable* table, uint32_t tag) noexcept nogil:
    return <uint64_t>tag * table.size >> 32


cdef inline size_t after(const HashTable* table, size_t place) noexcept nogil:
    return place + 1 if place + 1 < table.size else 0


cdef inline uint32_t tag_in(uint64_t slot) noexcept nogil:
    return <uint32_t>(slot >> 32)


cdef inline Py_ssize_t number_in(uint64_t slot) noexcept nogil:
    """Give the number in a slot, or -1 for an empty one."""
    return <Py_ssize_t><uint32_t>slot - 1


cdef inline Py_ssize_t first_with(const HashTable* table, uint32_t tag) noexcept nogil:
    """Find the first number that has this tag, or -1. Rarely does a second have it."""
    cdef size_t place = home(table, tag)
    while table.slots[place] and tag_in(table.slots[place]) != tag:
        place = after(table, place)
    return number_in(table.slots[place])


cdef inline size_t vacancy(const HashTable* table, uint32_t tag) noexcept nogil:
    cdef size_t place = home(table, tag)
    while table.slots[place]:
        place = after(table, place)
    return place


cdef inline void fill(
    HashTable* table, size_t place, uint32_t tag, Py_ssize_t number
) noexcept nogil:
    table.slots[place] = <uint64_t>tag << 32 | <uint64_t>(number + 1)
    table.vacancies -= 1


cdef inline void vacate(HashTable* table, uint32_t tag, Py_ssize_t number) noexcept nogil:
    """Empty a number's slot, and move back the slots that had to pass it."""
    cdef size_t gap = home(table, tag), place, start
    while number_in(table.slots[gap]) != number:
        gap = after(table, gap)
    place = after(table, gap)
    while table.slots[place]:
        start = home(table, tag_in(table.slots[place]))
        if place - start >= place - gap:  # Without a sign, these order the way round the end too.
            table.slots[gap] = table.slots[place]
            gap = place
        place = after(table, place)
    table.slots[gap] = 0
    table.vacancies += 1


cdef inline Py_ssize_t most_filled(size_t size) noexcept nogil:
    return <uint64_t>size * 3 // 5


cdef inline size_t size_for(Py_ssize_t filled) noexcept nogil:
    cdef uint64_t size = 8
    while most_filled(size) < filled:
        size += size if size < LARGE_TABLE else size // 3
    return min(size, <uint64_t>1 << 32)


cdef inline bint reserve_words(HashTable* table, Py_ssize_t extra) noexcept nogil:
    """Make room for more numbers. Each `reserve` is False if memory ran out."""
    cdef Py_ssize_t capacity = table.count + extra
    if capacity <= table.word_capacity:
        return True
    capacity += capacity // 4 + 4
    cdef uint64_t* words = <uint64_t*>PyMem_RawRealloc(table.words, capacity * sizeof(uint64_t))
    if words == NULL:
        return False
    table.words, table.word_capacity = words, capacity
    return True


cdef inline bint reserve_slots(HashTable* table, Py_ssize_t extra) noexcept nogil:
    if extra <= table.vacancies:
        return True
    return spread(table, size_for(most_filled(table.size) - table.vacancies + extra))


cdef inline bint spread(HashTable* table, size_t size) noexcept nogil:
    """Grow in place, so that the old slots and the new never take memory side by side.

    The filled slots move to the far end, and are then put back from first to last. None lands
    beyond the place that it left, unless it had wrapped round the end. So the first run waits.
    """
    cdef size_t place, first = size, waiting = 0
    cdef uint64_t slot
    while waiting < table.size and table.slots[waiting]:
        waiting += 1
    cdef uint64_t* first_run = <uint64_t*>duplicate(table.slots, waiting * sizeof(uint64_t))
    cdef uint64_t* slots = NULL
    if first_run != NULL:
        slots = <uint64_t*>PyMem_RawRealloc(table.slots, size * sizeof(uint64_t))
    if slots != NULL:
        prefault(slots + table.size, (size - table.size) * sizeof(uint64_t))
        for place in range(table.size, waiting, -1):
            slot = slots[first - 1] = slots[place - 1]
            first -= slot != 0
        memset(slots, 0, first * sizeof(uint64_t))
        table.vacancies += most_filled(size) - most_filled(table.size)
        table.slots, table.size = slots, size
        for place in range(first, size):
            slot, slots[place] = slots[place], 0
            slots[vacancy(table, tag_in(slot))] = slot
        for place in range(waiting):
            slots[vacancy(table, tag_in(first_run[place]))] = first_run[place]
    PyMem_RawFree(first_run)
    return slots != NULL


cdef inline void* duplicate(const void* source, size_t size) noexcept nogil:
    """Copy a block into new memory. Gives NULL only if memory ran out."""
    cdef void* block = PyMem_RawMalloc(size)
    if block != NULL and size:
        memcpy(block, source, size)
    return block


cdef inline bint copy_table(HashTable* target, const HashTable* source) noexcept nogil:
    """Fill an empty table. False if memory ran out."""
    if source.count == 0:
        return True
    target[0] = source[0]
    target.word_capacity = source.count
    target.slots = <uint64_t*>duplicate(source.slots, source.size * sizeof(uint64_t))
    target.words = <uint64_t*>duplicate(source.words, source.count * sizeof(uint64_t))
    return target.slots != NULL and target.words != NULL


cdef inline void free_table(HashTable* table) noexcept nogil:
    PyMem_RawFree(table.slots)
    PyMem_RawFree(table.words)
    memset(table, 0, sizeof(HashTable))
