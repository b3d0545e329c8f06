# Keys as strings of bytes: text as UTF-8, and one encoding for bytes, UUIDs and tuples.
#
# In that encoding, a value is a marker and then its contents:
#
#     the kind of a number or time   its word
#     TEXT, BYTES                    a size in 4 bytes, and that many bytes
#     UUID                           16 bytes, most significant first
#     OPEN ... CLOSE                 a tuple, whose fields are values
#
# A value has just one encoding, and no encoding is the start of another. So two keys are equal
# exactly if their encodings are. These bytes never leave the process: numbers are in native order.

from libc.stdint cimport UINT32_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from rootward._base.portable cimport load_eight
from rootward._keys.packed cimport TEXT, Bytes, Key, load_short, reserve_bytes


cdef enum:  # the markers that are no kind of key
    BYTES = 16
    UUID = 17
    OPEN = 18
    CLOSE = 19

cdef enum:
    UUID_SIZE = 16
    DEEPEST = 16  # Tuples nested deeper stay objects, which bounds the recursion in C.


# Appends one key to a scratch buffer.
cdef struct Writer:
    Bytes* scratch
    size_t start  # where the key begins


cdef inline char* room(Writer* writer, size_t size) noexcept nogil:
    """Reserve more bytes, or give NULL. The buffer can move only while no key lies in it."""
    cdef Bytes* scratch = writer.scratch
    if scratch.size + size >= scratch.capacity:
        if writer.start or not reserve_bytes(scratch, size):
            return NULL
    return scratch.start + scratch.size


cdef inline bint write(
    Writer* writer, int marker, const void* contents, size_t size
) noexcept nogil:
    """Append a marker and contents of a fixed size. Each `write` is False if there is no room."""
    cdef char* out = room(writer, 1 + size)
    if out == NULL:
        return False
    out[0] = <char>marker
    if size:
        memcpy(out + 1, contents, size)
    writer.scratch.size += 1 + size
    return True


cdef inline char* begin_string(Writer* writer, int marker, size_t at_most) noexcept nogil:
    """Start a TEXT or BYTES, and give where its bytes go before `end_string`; or NULL."""
    cdef char* out = room(writer, 5 + at_most) if at_most <= UINT32_MAX else NULL
    if out == NULL:
        return NULL
    out[0] = <char>marker
    return out + 5


cdef inline void end_string(Writer* writer, char* contents, size_t size) noexcept nogil:
    cdef uint32_t narrow = <uint32_t>size
    memcpy(contents - 4, &narrow, 4)
    writer.scratch.size += 5 + size


cdef inline bint write_string(
    Writer* writer, int marker, const char* text, size_t size
) noexcept nogil:
    cdef char* out = begin_string(writer, marker, size)
    if out == NULL:
        return False
    if size:
        memcpy(out, text, size)
    end_string(writer, out, size)
    return True


cdef inline bint write_plain(Writer* writer, const Key* key) noexcept nogil:
    """Append a number, time or text, as a field."""
    if key.kind == TEXT:
        return write_string(writer, TEXT, key.text, key.word)
    return write(writer, key.kind, &key.word, 8)


cdef inline size_t contents_of(const char** cursor) noexcept nogil:
    """Move from the marker of a value that is no tuple to its contents, and give their size."""
    cdef uint32_t size = 0
    cdef char marker = cursor[0][0]
    cursor[0] += 1
    if marker == TEXT or marker == BYTES:
        memcpy(&size, cursor[0], 4)
        cursor[0] += 4
        return size
    return UUID_SIZE if marker == UUID else sizeof(uint64_t)


cdef inline size_t to_utf8(const char* source, int width, size_t length, char* out) noexcept nogil:
    """Encode code points of `width` bytes as UTF-8, lone surrogates too, in up to 4 bytes each."""
    cdef size_t place, size = 0
    cdef uint32_t point
    cdef int more
    for place in range(length):
        if width == 4:
            point = (<const uint32_t*>source)[place]
        elif width == 2:
            point = (<const uint16_t*>source)[place]
        else:
            point = (<const uint8_t*>source)[place]
        if point < 0x80:
            out[size] = <char>point
            size += 1
            continue
        more = 1 + (point >= 0x800) + (point >= 0x10000)
        out[size] = <char>(0xFF80 >> more | point >> 6 * more)
        size += 1
        while more:
            more -= 1
            out[size] = <char>(0x80 | point >> 6 * more & 0x3F)
            size += 1
    return size


cdef inline bint is_utf8(const char* text, size_t size) noexcept nogil:
    """Tell whether Python would decode these bytes. Arrow's writers need not have checked."""
    cdef uint64_t bits = load_short(text, size) if size < 8 else load_eight(text + size - 8)
    cdef size_t place = 0
    while place + 8 < size:
        bits |= load_eight(text + place)
        place += 8
    return not bits & 0x8080808080808080ULL or is_well_formed(<const uint8_t*>text, size)


cdef inline bint is_well_formed(const uint8_t* text, size_t size) noexcept nogil:
    """Check that each code point is in its shortest form, no surrogate, and at most U+10FFFF."""
    cdef size_t place = 0, more
    cdef uint32_t point, least
    while place < size:
        point = text[place]
        place += 1
        if point < 0x80:
            continue
        more = 1 + (point >= 0xE0) + (point >= 0xF0)  # the continuation bytes that must follow
        if not 0xC0 <= point < 0xF8 or place + more > size:
            return False
        least = 0x80 if more == 1 else 0x800 if more == 2 else 0x10000
        point &= 0x3F >> more
        while more:
            if text[place] & 0xC0 != 0x80:
                return False
            point = point << 6 | text[place] & 0x3F
            place, more = place + 1, more - 1
        if point < least or point > 0x10FFFF or 0xD800 <= point <= 0xDFFF:
            return False
    return True
