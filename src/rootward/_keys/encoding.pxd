# One form as bytes for all the keys that are neither an integer nor text.
#
# A value is a marker and then its contents:
#
#     SIGNED, UNSIGNED   8 bytes. UNSIGNED is only for 2**63 and more.
#     STR, BYTES         a size in 4 bytes, and that many bytes; text is UTF-8
#     UUID               16 bytes, most significant first
#     OPEN ... CLOSE     a tuple, whose fields are values
#
# A value has just one encoding, and no encoding is the start of another. So two keys are equal
# exactly if their encodings are. These bytes never leave the process: numbers are in native order.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t
from libc.string cimport memcpy

from rootward._keys.packed cimport HUGE, TEXT, Bytes, Key, reserve_bytes


cdef enum Marker:
    SIGNED
    UNSIGNED
    STR
    BYTES
    UUID
    OPEN
    CLOSE

cdef enum:
    UUID_SIZE = 16
    DEEPEST = 16  # Tuples nested deeper stay objects, which bounds the recursion in C.


# Appends one key to a scratch buffer.
cdef struct Writer:
    Bytes* scratch
    size_t start  # where the key begins


cdef inline char* room(Writer* writer, size_t size) noexcept nogil:
    """Space for more bytes, or NULL. The buffer can move only while no earlier key lies in it."""
    cdef Bytes* scratch = writer.scratch
    if scratch.size + size >= scratch.capacity:
        if writer.start or not reserve_bytes(scratch, size):
            return NULL
    return scratch.start + scratch.size


cdef inline bint write(
    Writer* writer, Marker marker, const void* contents, size_t size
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


cdef inline char* begin_string(Writer* writer, Marker marker, size_t at_most) noexcept nogil:
    """Where the bytes of a STR or BYTES go, before `end_string`; or NULL."""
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
    Writer* writer, Marker marker, const char* text, size_t size
) noexcept nogil:
    cdef char* out = begin_string(writer, marker, size)
    if out == NULL:
        return False
    if size:
        memcpy(out, text, size)
    end_string(writer, out, size)
    return True


cdef inline bint write_plain(Writer* writer, const Key* key) noexcept nogil:
    """An integer or text, as a field."""
    if key.kind == TEXT:
        return write_string(writer, STR, key.text, key.word)
    return write(writer, UNSIGNED if key.kind == HUGE else SIGNED, &key.word, 8)


cdef inline size_t contents_of(const char** cursor) noexcept nogil:
    """Move from the marker of a value that is no tuple to its contents, and give their size."""
    cdef uint32_t size = 0
    cdef char marker = cursor[0][0]
    cursor[0] += 1
    if marker == STR or marker == BYTES:
        memcpy(&size, cursor[0], 4)
        cursor[0] += 4
        return size
    return UUID_SIZE if marker == UUID else sizeof(uint64_t)
