# The cells of columns, read in place as keys that can be packed.

from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.memoryview cimport PyMemoryView_FromObject, PyMemoryView_GET_BUFFER
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
)
from libc.string cimport memcpy

from rootward._keys.encoding cimport (
    BYTES, CLOSE, DEEPEST, OPEN, STR, UUID, UUID_SIZE, Marker, Writer, write, write_plain,
    write_string
)
from rootward._keys.objects cimport read_object, read_points, write_object, write_points
from rootward._keys.packed cimport (
    ENCODED, HUGE, NEGATIVE, TEXT, Bytes, Key, set_integer, set_string
)
from rootward._keys.utf8 cimport is_utf8
from rootward._base.portable cimport prefetch


cdef enum CellFormat:
    OBJECTS
    INTEGERS
    OFFSETS  # Arrow's string, binary and their large forms
    VIEWS  # Arrow's string_view and binary_view
    PADDED  # NumPy's fixed-width text
    FIXED  # Arrow's fixed_size_binary, and its UUIDs
    FIELDS  # a table or a struct


cdef struct Strided:
    const char* start
    Py_ssize_t count
    Py_ssize_t stride
    Py_ssize_t size
    bint signed_


cdef struct KeySource:
    CellFormat layout
    Marker holds  # STR, BYTES or UUID, where the cells are strings of bytes
    Strided cells  # the objects, integers, offsets, views or strings of one width
    Strided data  # for OFFSETS the bytes; for VIEWS each buffer's address and size
    Strided codes  # if it has a start: for each row, which cell
    KeySource* fields
    Py_ssize_t field_count


cdef inline uint64_t integer_at(const Strided* cells, Py_ssize_t row) noexcept nogil:
    cdef const char* cell = cells.start + row * cells.stride
    if cells.size == 8:
        return (<const uint64_t*>cell)[0]
    if cells.size == 4:
        return <int64_t>(<const int32_t*>cell)[0] if cells.signed_ else (<const uint32_t*>cell)[0]
    if cells.size == 2:
        return <int64_t>(<const int16_t*>cell)[0] if cells.signed_ else (<const uint16_t*>cell)[0]
    return <int64_t>(<const int8_t*>cell)[0] if cells.signed_ else (<const uint8_t*>cell)[0]


cdef inline bint read_cell(
    Key* key, const KeySource* source, Py_ssize_t row, Bytes* scratch
) noexcept nogil:
    """False for a cell that is damaged or cannot be packed, or that `scratch` has no room for."""
    cdef Writer writer
    if source.layout == OBJECTS:
        return read_object(key, (<PyObject**>source.cells.start)[row], scratch)
    if source.layout == INTEGERS or source.holds == STR:
        if not view_cell(key, source, row):
            return False
        return source.layout != PADDED or read_points(key, key.text, 4, key.word, scratch)
    writer = Writer(scratch, scratch.size)
    if not write_cell(&writer, source, row, 0):
        return False
    set_string(key, scratch.start + writer.start, scratch.size - writer.start, ENCODED)
    return True


cdef inline bint write_cell(
    Writer* writer, const KeySource* source, Py_ssize_t row, int depth
) noexcept nogil:
    """Append the encoding that `write_object` would give the cell's value."""
    cdef Key cell
    cdef Py_ssize_t place
    if source.layout == OBJECTS:
        return write_object(writer, (<PyObject**>source.cells.start)[row], depth)
    if source.layout == FIELDS:
        if depth == DEEPEST or not write(writer, OPEN, NULL, 0):
            return False
        for place in range(source.field_count):
            if not write_cell(writer, &source.fields[place], row, depth + 1):
                return False
        return write(writer, CLOSE, NULL, 0)
    if not view_cell(&cell, source, row):
        return False
    if source.layout == INTEGERS:
        return write_plain(writer, &cell)
    if source.layout == PADDED:
        return write_points(writer, cell.text, 4, cell.word)
    if source.holds == UUID:
        return write(writer, UUID, cell.text, UUID_SIZE)
    return write_string(writer, source.holds, cell.text, cell.word)


cdef inline bint view_cell(Key* key, const KeySource* source, Py_ssize_t row) noexcept nogil:
    """A cell's integer, or its bytes in place; for PADDED, its code points and their number.

    False for a cell that points outside its column, and for text that is not UTF-8.
    """
    cdef uint64_t start, end
    cdef uint32_t view[4]
    cdef const uint64_t* buffer
    if source.codes.start != NULL:
        start = integer_at(&source.codes, row)
        if start >= <uint64_t>(source.cells.count - (source.layout == OFFSETS)):
            return False
        row = <Py_ssize_t>start
    cdef const char* cell = source.cells.start + row * source.cells.stride
    if source.layout == INTEGERS:
        set_integer(key, integer_at(&source.cells, row), NEGATIVE if source.cells.signed_ else HUGE)
        return True
    if source.layout == OFFSETS:
        start, end = integer_at(&source.cells, row), integer_at(&source.cells, row + 1)
        if not start <= end <= <uint64_t>source.data.count:
            return False
        set_string(key, source.data.start + start, end - start, TEXT)
    elif source.layout == VIEWS:
        memcpy(view, cell, 16)  # size, prefix, buffer, offset
        set_string(key, cell + 4, view[0], TEXT)
        if view[0] > 12:  # Only shorter strings lie in the view itself.
            if view[2] >= source.data.count:
                return False
            buffer = <const uint64_t*>(source.data.start + view[2] * source.data.stride)
            if <uint64_t>view[3] + view[0] > buffer[1]:
                return False
            key.text = <const char*><uintptr_t>buffer[0] + view[3]
    elif source.layout == FIXED:
        set_string(key, cell, source.cells.size, TEXT)
    else:
        end = source.cells.size // 4
        while end and (<const uint32_t*>cell)[end - 1] == 0:
            end -= 1
        set_string(key, cell, end, TEXT)
        return True
    return source.holds != STR or is_utf8(key.text, key.word)


cdef inline void prefetch_cell(const KeySource* source, Py_ssize_t row) noexcept nogil:
    """Start to load a cell that may lie anywhere in memory."""
    cdef uint64_t code
    cdef uint32_t view[4]
    cdef const char* cell
    if source.codes.start != NULL:
        code = integer_at(&source.codes, row)
        if code < <uint64_t>source.cells.count:
            prefetch(source.cells.start + <Py_ssize_t>code * source.cells.stride)
    elif source.layout == OBJECTS:
        cell = (<const char**>source.cells.start)[row]
        prefetch(cell)
        prefetch(<const char*>(<uintptr_t>cell + 64))
    elif source.layout == VIEWS:
        memcpy(view, source.cells.start + row * source.cells.stride, 16)
        if view[0] > 12 and view[2] < source.data.count:
            code = (<const uint64_t*>(source.data.start + view[2] * source.data.stride))[0]
            prefetch(<const char*><uintptr_t>(code + view[3]))
            prefetch(<const char*><uintptr_t>(code + view[3] + view[0] - 1))


cdef inline bint holds_objects(const KeySource* sources, Py_ssize_t count) noexcept:
    """Whether reading any of these needs the GIL."""
    cdef Py_ssize_t place
    for place in range(count):
        if sources[place].layout == OBJECTS:
            return True
        if holds_objects(sources[place].fields, sources[place].field_count):
            return True
    return False


cdef inline KeySource* open_sources(list chunks, list held) except NULL:
    """Describe equally long chunks of `_columns`. The descriptions last while `held` does."""
    cdef Py_ssize_t place
    memory = bytearray(len(chunks) * sizeof(KeySource))
    held.append(memory)
    cdef KeySource* sources = <KeySource*>PyByteArray_AS_STRING(memory)
    for place in range(len(chunks)):
        if len(chunks[place]) != len(chunks[0]):
            raise ValueError("the pieces differ in length")
        open_source(chunks[place], &sources[place], held)
    return sources


cdef inline int open_source(object chunk, KeySource* source, list held) except -1:
    parts = getattr(chunk, "parts", None) if chunk.missing is None else None
    if parts and len(parts[0]) == len(chunk):
        source.layout, source.field_count = FIELDS, len(parts)
        source.fields = open_sources(list(parts), held)
        return 0
    layout = chunk.key_buffers() if chunk.missing is None else None
    if layout is None:
        objects = tuple(chunk.tolist())
        if len(objects) != len(chunk):
            raise ValueError("the pieces differ in length")
        held.append(objects)
        source.layout, source.cells.start = OBJECTS, <const char*>PySequence_Fast_ITEMS(objects)
        return 0
    held.append(layout)
    source.layout = {
        "integers": INTEGERS, "offsets": OFFSETS, "views": VIEWS, "padded": PADDED, "fixed": FIXED
    }[layout.name]
    if source.layout != INTEGERS:
        source.holds = {"text": STR, "bytes": BYTES, "uuids": UUID}[layout.holds]
    open_cells(layout.cells, &source.cells)
    if layout.data is not None:
        open_cells(layout.data, &source.data)
    if layout.codes is not None:
        open_cells(layout.codes, &source.codes)
    return 0


cdef inline int open_cells(object array, Strided* cells) except -1:
    view = PyMemoryView_FromObject(array)
    cdef Py_buffer* buffer = PyMemoryView_GET_BUFFER(view)
    cells.start, cells.size = <const char*>buffer.buf, buffer.itemsize
    cells.count, cells.stride = buffer.shape[0], buffer.strides[0]
    cells.signed_ = array.dtype.kind == "i"
    return 0
