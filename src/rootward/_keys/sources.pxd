# The cells of columns, read in place as keys that can be packed.

from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.memoryview cimport PyMemoryView_FromObject, PyMemoryView_GET_BUFFER
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport (
    INT64_MAX, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
)
from libc.string cimport memcpy

from rootward._keys.encoding cimport (
    BYTES, CLOSE, DEEPEST, OPEN, UUID, UUID_SIZE, Writer, is_utf8, write, write_plain, write_string
)
from rootward._keys.objects cimport read_object, read_points, write_object, write_points
from rootward._keys.packed cimport (
    DATE, ENCODED, TEXT, Bytes, Key, set_float, set_integer, set_nanoseconds, set_string
)


cdef enum CellFormat:
    INTEGERS
    DOUBLES
    TIMES  # The three so far give words.
    OFFSETS  # Arrow's string, binary and their large forms
    VIEWS  # Arrow's string_view and binary_view
    PADDED  # NumPy's fixed-width text
    FIXED  # Arrow's fixed_size_binary, and its UUIDs
    OBJECTS
    FIELDS  # a table or a struct


cdef struct Strided:
    const char* start
    Py_ssize_t count
    Py_ssize_t stride
    Py_ssize_t size
    bint signed_


cdef struct KeySource:
    CellFormat layout
    int holds  # TEXT, BYTES or UUID, where the cells are strings of bytes; or the kind of time
    uint8_t form
    int64_t unit  # of the times, in microseconds; 0 for nanoseconds
    int64_t longest  # the most units whose microseconds fit a word
    Strided cells  # the objects, numbers, offsets, views or strings of one width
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


cdef inline Py_ssize_t cell_count(const KeySource* source) noexcept nogil:
    return source.cells.count - (source.layout == OFFSETS)


cdef inline Py_ssize_t cell_of(const KeySource* source, Py_ssize_t row) noexcept nogil:
    """Find where a row's value lies among the cells; -1 if its code is damaged."""
    if source.codes.start == NULL:
        return row
    cdef uint64_t code = integer_at(&source.codes, row)
    return code if code < <uint64_t>cell_count(source) else -1


cdef inline PyObject* object_at(const KeySource* source, Py_ssize_t place) noexcept nogil:
    return (<PyObject**>(source.cells.start + place * source.cells.stride))[0]


cdef inline bint gives_words(const KeySource* source) noexcept nogil:
    return source.layout <= TIMES


cdef inline bint read_cell(
    Key* key, const KeySource* source, Py_ssize_t row, Bytes* scratch
) noexcept nogil:
    """Read a cell as a key. False if it is missing, damaged or unpackable, or scratch is full."""
    cdef Writer writer
    cdef Py_ssize_t place = cell_of(source, row)
    key.form = source.form
    if place < 0:
        return False
    if gives_words(source):
        return read_word(key, source, place)
    if source.layout == OBJECTS:
        return read_object(key, object_at(source, place), scratch)
    if source.holds == TEXT:
        if not view_string(key, source, place):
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
    cdef Py_ssize_t field, place = cell_of(source, row)
    if source.layout == FIELDS:
        if depth == DEEPEST or not write(writer, OPEN, NULL, 0):
            return False
        for field in range(source.field_count):
            if not write_cell(writer, &source.fields[field], row, depth + 1):
                return False
        return write(writer, CLOSE, NULL, 0)
    if place < 0:
        return False
    if source.layout == OBJECTS:
        return write_object(writer, object_at(source, place), depth)
    if gives_words(source):
        return read_word(&cell, source, place) and write_plain(writer, &cell)
    if not view_string(&cell, source, place):
        return False
    if source.layout == PADDED:
        return write_points(writer, cell.text, 4, cell.word)
    if source.holds == UUID:
        return write(writer, UUID, cell.text, UUID_SIZE)
    return write_string(writer, source.holds, cell.text, cell.word)


cdef inline bint read_word(Key* key, const KeySource* source, Py_ssize_t place) noexcept nogil:
    """Read a number or a time. False for NaN and NaT, and for a time that is too far off."""
    cdef const char* cell = source.cells.start + place * source.cells.stride
    if source.layout == DOUBLES:
        return set_float(key, (<const double*>cell)[0])
    cdef int64_t count = <int64_t>integer_at(&source.cells, place)
    if source.layout == INTEGERS:
        set_integer(key, <uint64_t>count, source.cells.signed_)
    elif not -source.longest <= count <= source.longest:
        return False
    elif source.unit:
        key.word, key.kind = <uint64_t>(count * source.unit), source.holds
    else:
        set_nanoseconds(key, source.holds, count)
    return True


cdef inline bint view_string(Key* key, const KeySource* source, Py_ssize_t place) noexcept nogil:
    """Find a cell's bytes as `locate_string` does, but refuse text that is not UTF-8."""
    if not locate_string(key, source, place):
        return False
    return source.holds != TEXT or source.layout == PADDED or is_utf8(key.text, key.word)


cdef inline bint locate_string(Key* key, const KeySource* source, Py_ssize_t row) noexcept nogil:
    """Find a cell's bytes, or for PADDED its code points. False if they lie outside the data."""
    cdef uint64_t start, end
    cdef uint32_t view[4]
    cdef const uint64_t* buffer
    cdef const char* cell = source.cells.start + row * source.cells.stride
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


cdef inline bint is_scattered(const KeySource* source) noexcept nogil:
    """Tell whether the values of neighbouring rows may lie anywhere in memory."""
    return source.codes.start != NULL or source.layout == OBJECTS or source.layout == VIEWS


cdef inline const char* cell_address(const KeySource* source, Py_ssize_t row) noexcept nogil:
    """Give the address of a row's cell, or of some other readable byte if there is none."""
    cdef Py_ssize_t place = cell_of(source, row)
    if place < 0 or source.layout == FIELDS:
        return <const char*>source
    return source.cells.start + place * source.cells.stride


cdef inline const char* value_address(const KeySource* source, Py_ssize_t row) noexcept nogil:
    """Give the address of the string or object that a cell leads to."""
    cdef Py_ssize_t place = cell_of(source, row)
    cdef Key string
    if place >= 0 and source.layout == OBJECTS:
        return <const char*>object_at(source, place)
    if place >= 0 and source.layout in (OFFSETS, VIEWS):
        if locate_string(&string, source, place) and string.word:
            return string.text
    return <const char*>source


cdef inline bint holds_objects(const KeySource* sources, Py_ssize_t count) noexcept:
    """Tell whether reading any of these needs the GIL."""
    cdef Py_ssize_t place
    for place in range(count):
        if sources[place].layout == OBJECTS:
            return True
        if holds_objects(sources[place].fields, sources[place].field_count):
            return True
    return False


cdef inline KeySource* open_sources(list layouts, Py_ssize_t rows, list held) except NULL:
    """Describe the `KeyBuffers` of some chunks. The descriptions last while `held` does."""
    cdef Py_ssize_t place
    memory = bytearray(len(layouts) * sizeof(KeySource))
    held += memory, layouts
    cdef KeySource* sources = <KeySource*>PyByteArray_AS_STRING(memory)
    for place in range(len(layouts)):
        open_source(layouts[place], &sources[place], rows, held)
    return sources


cdef inline int open_source(object layout, KeySource* source, Py_ssize_t rows, list held) except -1:
    source.layout = <CellFormat>(
        "integers", "doubles", "times", "offsets", "views", "padded", "fixed", "objects", "fields"
    ).index(layout.name)
    if source.layout == FIELDS:
        source.fields = open_sources(layout.cells, rows, held)
        source.field_count = len(layout.cells)
        return 0
    if source.layout == TIMES:
        source.holds, source.unit = DATE + layout.form.kind_number, layout.form.nanoseconds // 1000
        source.longest = INT64_MAX // max(source.unit, 1)
    else:
        source.holds = {"text": TEXT, "bytes": BYTES, "uuids": UUID}.get(layout.holds, 0)
    if type(layout.cells) is list:
        source.cells = Strided(
            <const char*>PySequence_Fast_ITEMS(layout.cells), len(layout.cells), sizeof(void*), 0, 0
        )
    else:
        open_cells(layout.cells, &source.cells)
    if layout.data is not None:
        open_cells(layout.data, &source.data)
    if layout.codes is not None:
        open_cells(layout.codes, &source.codes)
    if rows != (source.codes.count if layout.codes is not None else cell_count(source)):
        raise ValueError("the pieces differ in length")
    return 0


cdef inline int open_cells(object array, Strided* cells) except -1:
    view = PyMemoryView_FromObject(array)
    cdef Py_buffer* buffer = PyMemoryView_GET_BUFFER(view)
    cells.start, cells.size = <const char*>buffer.buf, buffer.itemsize
    cells.count, cells.stride = buffer.shape[0], buffer.strides[0]
    cells.signed_ = array.dtype.kind == "i"
    return 0
