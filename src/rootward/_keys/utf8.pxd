# Writing and checking UTF-8 without the GIL.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from rootward._keys.packed cimport load_short
from rootward._base.portable cimport load_eight


cdef inline size_t to_utf8(const char* source, int width, size_t length, char* out) noexcept nogil:
    """Code points of `width` bytes as UTF-8, lone surrogates too. Needs 4 bytes for each."""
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
    """Whether Python would decode these bytes. Arrow's writers need not have checked them."""
    cdef uint64_t bits = load_short(text, size) if size < 8 else load_eight(text + size - 8)
    cdef size_t place = 0
    while place + 8 < size:
        bits |= load_eight(text + place)
        place += 8
    return not bits & 0x8080808080808080ULL or is_well_formed(<const uint8_t*>text, size)


cdef inline bint is_well_formed(const uint8_t* text, size_t size) noexcept nogil:
    """Each code point is in its shortest form, is no surrogate, and is at most U+10FFFF."""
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
