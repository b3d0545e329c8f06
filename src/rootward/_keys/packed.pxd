# Keys held with no Python object. They are all of one of three families:
#
# - 64-bit integers, which lie in the table's words;
# - text, as UTF-8;
# - bytes, UUIDs and tuples, in the form that `encoding.pxd` gives them.
#
# The last two are strings of bytes. They lie end to end in `text`, and a word says where one ends.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from rootward._keys.table cimport HashTable, home, number_in, pop, put, reserve, tag_in
from rootward._base.portable cimport load_eight, multiply_high


cdef enum KeyKind:
    NOTHING  # not a key that can be packed
    INTEGER  # from 0 to 2**63 - 1, which both of the next two can stand beside
    NEGATIVE
    HUGE  # from 2**63 to 2**64 - 1
    TEXT
    ENCODED


cdef enum:
    UNKNOWN = -1
    NO_ROOM = -2


cdef struct Bytes:
    char* start
    size_t size
    size_t capacity


cdef struct Packed:
    HashTable table  # A word is the integer, or where the text ends.
    Bytes text
    KeyKind kind
    Py_ssize_t first_signed  # the key that turned INTEGER into NEGATIVE or HUGE
    uint64_t seeds[3]


cdef struct Key:
    uint64_t word  # the integer, or the text's size
    const char* text
    uint32_t tag
    KeyKind kind


cdef inline bint reserve_bytes(Bytes* data, size_t extra) noexcept nogil:
    cdef size_t capacity = data.size + extra
    if capacity < data.capacity:  # One byte stays spare, so that even an empty text can be read.
        return True
    capacity += capacity // 8 + 64
    cdef char* start = <char*>PyMem_RawRealloc(data.start, capacity)
    if start == NULL:
        return False
    data.start, data.capacity = start, capacity
    return True


cdef inline void free_bytes(Bytes* data) noexcept nogil:
    PyMem_RawFree(data.start)
    data.start, data.size, data.capacity = NULL, 0, 0


cdef inline uint64_t fold(uint64_t x, uint64_t y) noexcept nogil:
    """The two halves of a 128-bit product, mixed. Both hashes are built on it, as wyhash is."""
    return x * y ^ multiply_high(x, y)


cdef inline uint32_t word_tag(const Packed* keys, uint64_t word) noexcept nogil:
    return <uint32_t>(fold(word ^ keys.seeds[0], keys.seeds[1]) * keys.seeds[2] >> 32)


cdef inline uint64_t load_short(const char* text, size_t size) noexcept nogil:
    """Fewer than eight bytes as a word that, with their number, tells them apart."""
    cdef uint32_t first = 0, last = 0
    cdef const uint8_t* data = <const uint8_t*>text
    if size >= 4:
        memcpy(&first, text, 4)
        memcpy(&last, text + size - 4, 4)
        return <uint64_t>first << 32 | last
    return data[0] << 16 | data[size >> 1] << 8 | data[size - 1] if size else 0


cdef inline uint32_t text_tag(const Packed* keys, const char* text, size_t size) noexcept nogil:
    cdef uint64_t state = keys.seeds[1] + size * keys.seeds[2], first, last = 0
    cdef const char* end
    if size < 8:
        first = load_short(text, size)
    else:
        end = text + size
        while end - text > 16:
            state = fold(load_eight(text) ^ keys.seeds[0], load_eight(text + 8) ^ state)
            text += 16
        first, last = load_eight(end - min(size, <size_t>16)), load_eight(end - 8)
    return <uint32_t>(fold(first ^ keys.seeds[0], last ^ state) * keys.seeds[2] >> 32)


cdef inline bint same_text(const char* x, const char* y, size_t size) noexcept nogil:
    cdef size_t place = 0
    if size < 8:
        return load_short(x, size) == load_short(y, size)
    while place + 8 < size:
        if load_eight(x + place) != load_eight(y + place):
            return False
        place += 8
    return load_eight(x + size - 8) == load_eight(y + size - 8)


cdef inline void set_integer(Key* key, uint64_t word, KeyKind top) noexcept nogil:
    """`top` is what the word's top bit would mean."""
    key.word, key.kind = word, top if word >> 63 else INTEGER


cdef inline void set_string(Key* key, const char* text, size_t size, KeyKind kind) noexcept nogil:
    key.word, key.text, key.kind = size, text, kind


cdef inline bint is_string(KeyKind kind) noexcept nogil:
    return kind >= TEXT


cdef inline void set_tag(const Packed* keys, Key* key) noexcept nogil:
    """Hash a key that has been read."""
    if is_string(key.kind):
        key.tag = text_tag(keys, key.text, key.word)
    else:
        key.tag = word_tag(keys, key.word)


cdef inline bint fits(KeyKind held, KeyKind kind) noexcept nogil:
    """Whether keys of these two kinds can be packed together."""
    if held == kind or held == NOTHING:
        return True
    return not is_string(held) and not is_string(kind) and (held == INTEGER or kind == INTEGER)


cdef inline size_t text_start(const Packed* keys, Py_ssize_t number) noexcept nogil:
    return keys.table.words[number - 1] if number else 0


cdef inline Py_ssize_t probe(const Packed* keys, const Key* key, size_t* vacant) noexcept nogil:
    """The number of a key that fits, in a table that has slots; else UNKNOWN, and its place."""
    cdef size_t place = home(&keys.table, key.tag), start
    cdef uint64_t slot = keys.table.slots[place]
    cdef Py_ssize_t number
    while slot:
        if tag_in(slot) == key.tag:
            number = number_in(slot)
            if not is_string(key.kind):
                if keys.table.words[number] == key.word:
                    return number
            else:
                start = text_start(keys, number)
                if keys.table.words[number] - start == key.word and same_text(
                    keys.text.start + start, key.text, key.word
                ):
                    return number
        place = (place + 1) & keys.table.mask
        slot = keys.table.slots[place]
    vacant[0] = place
    return UNKNOWN


cdef inline Py_ssize_t look_up(const Packed* keys, const Key* key) noexcept nogil:
    cdef size_t vacant = 0
    if keys.table.count == 0 or not fits(keys.kind, key.kind):
        return UNKNOWN
    return probe(keys, key, &vacant)


cdef inline Py_ssize_t pack(Packed* keys, const Key* key) noexcept nogil:
    """The number of a key that fits, which is added if it is new; or NO_ROOM."""
    cdef size_t vacant = 0
    cdef uint64_t word = key.word
    if not reserve(&keys.table, 1):
        return NO_ROOM
    cdef Py_ssize_t number = probe(keys, key, &vacant)
    if number != UNKNOWN:
        return number
    if keys.table.count == INT32_MAX:
        return NO_ROOM
    if is_string(key.kind):
        if not reserve_bytes(&keys.text, key.word):
            return NO_ROOM
        memcpy(keys.text.start + keys.text.size, key.text, key.word)
        keys.text.size += key.word
        word = keys.text.size
    if keys.kind != key.kind and (keys.kind == NOTHING or keys.kind == INTEGER):
        keys.kind, keys.first_signed = key.kind, keys.table.count
    return put(&keys.table, vacant, key.tag, word)


cdef inline void unpack_newest(Packed* keys) noexcept nogil:
    cdef Py_ssize_t number = keys.table.count - 1
    cdef size_t start
    if is_string(keys.kind):
        start = text_start(keys, number)
        pop(&keys.table, text_tag(keys, keys.text.start + start, keys.text.size - start))
        keys.text.size = start
    else:
        pop(&keys.table, word_tag(keys, keys.table.words[number]))
    if number == keys.first_signed:
        keys.kind = INTEGER if number else NOTHING
    if number == 0:
        keys.kind = NOTHING
