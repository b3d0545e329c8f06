# Packed keys on their way out: one as a Python object, or many as Arrow's buffers.

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.datetime cimport date_new, datetime_new, timedelta_new
from cpython.object cimport PyObject_GenericSetAttr
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from rootward._base.buffers cimport blank, start_of
from rootward._keys.encoding cimport BYTES, CLOSE, OPEN, UUID, contents_of
from rootward._keys.packed cimport (
    AS_FLOAT, AS_PYTHONS_OWN, DATE, DATETIME, ENCODED, FLOAT, HUGE, IN_NANOSECONDS, INSTANT,
    INTEGER, TEXT, Key, Packed, get_key, is_time, kind_in
)


cdef extern from "Python.h":
    void* PyImport_GetModuleDict()


cdef inline object as_object(const Key* key, object form):
    """Make a packed key into a Python object.

    A form is None, or makes the key from its integer or nanoseconds. A tuple has one a field.
    """
    if key.kind == TEXT:
        return PyUnicode_DecodeUTF8(key.text, key.word, "surrogatepass")
    if key.kind != ENCODED:
        return from_word(key.word, key.kind, form)
    # Making a tuple may run finalisers, which may move the keys. So this reads a copy.
    cdef bytes encoding = PyBytes_FromStringAndSize(key.text, key.word)
    cdef const char* cursor = encoding
    return decoded(&cursor, form)


cdef inline object from_word(uint64_t word, int kind, object form):
    if kind == FLOAT or form is float:
        return as_float(word, kind)
    if form is None and is_time(kind):
        return as_pythons_time(<int64_t>word, kind)
    count = <object>word if kind == HUGE else <object><int64_t>word
    if form is None:
        return count
    return form(1000 * count if DATE <= kind < DATE + IN_NANOSECONDS else count)


cdef inline double as_float(uint64_t word, int kind) noexcept:
    cdef double value = 0
    if kind != FLOAT:
        return <double>word if kind == HUGE else <double><int64_t>word
    memcpy(&value, &word, 8)
    return value


cdef inline object as_pythons_time(int64_t microseconds, int kind):
    cdef int64_t seconds = microseconds // 1_000_000
    span = timedelta_new(seconds // 86400, seconds % 86400, microseconds % 1_000_000)
    if kind == DATE:
        return date_new(1970, 1, 1) + span
    return datetime_new(1970, 1, 1, 0, 0, 0, 0, None) + span if kind == DATETIME else span


cdef inline object decoded(const char** cursor, object form):
    """Decode the value at the cursor, which moves past it."""
    cdef char marker = cursor[0][0]
    cdef uint64_t word = 0
    if marker == OPEN:
        cursor[0] += 1
        fields = []
        while cursor[0][0] != CLOSE:
            fields.append(decoded(cursor, None if form is None else form[len(fields)]))
        cursor[0] += 1
        return tuple(fields)
    cdef size_t size = contents_of(cursor)
    cdef const char* contents = cursor[0]
    cursor[0] += size
    if marker == TEXT:
        return PyUnicode_DecodeUTF8(contents, size, "surrogatepass")
    if marker == BYTES:
        return PyBytes_FromStringAndSize(contents, size)
    if marker == UUID:
        return as_uuid(<const uint8_t*>contents)
    memcpy(&word, contents, size)
    return from_word(word, marker, form)


cdef inline object as_uuid(const uint8_t* contents):
    """Make a UUID as its unpickling does, which is several times as quick as its constructor."""
    cdef uint64_t high = 0, low = 0
    cdef int place
    for place in range(8):
        high, low = high << 8 | contents[place], low << 8 | contents[place + 8]
    uuid = (<dict>PyImport_GetModuleDict())["uuid"]  # Whatever read this key has imported it.
    made = object.__new__(uuid.UUID)
    PyObject_GenericSetAttr(made, "int", <object>high << 64 | <object>low)
    PyObject_GenericSetAttr(made, "is_safe", uuid.SafeUUID.unknown)
    return made


cdef inline object as_arrow_buffers(const Packed* keys, const int64_t* numbers, Py_ssize_t rows):
    """Give one or more keys as `KeyIndex.packed` does; but for times, the format is a kind.

    The format is one that suits all the keys, and not only these.
    """
    cdef Py_ssize_t number
    cdef unsigned kinds = 0, forms = 0  # as sets of bits
    cdef bint has_negative = False
    cdef Key key
    for number in range(keys.table.count if keys.styles.size else 1):
        get_key(keys, number, &key)
        kinds, forms = kinds | 1 << key.kind, forms | 1 << key.form
        has_negative |= key.kind == INTEGER and <int64_t>key.word < 0
    if kinds == 1 << TEXT or kinds == 1 << ENCODED:
        return string_column(keys, numbers, rows) if forms == 1 << AS_PYTHONS_OWN else None
    if forms == 1 << AS_FLOAT:
        return "g", word_column(keys, numbers, rows, FLOAT)
    if within(forms, AS_PYTHONS_OWN, AS_FLOAT) and within(kinds, INTEGER, HUGE):
        if kinds & 1 << HUGE and has_negative:
            return None
        return "L" if kinds & 1 << HUGE else "l", word_column(keys, numbers, rows, INTEGER)
    cdef int kind = DATE + (key.kind - DATE) % IN_NANOSECONDS
    if not (is_time(key.kind) and within(kinds, kind, kind + IN_NANOSECONDS)):
        return None
    if kind == INSTANT and forms != 1 << key.form:  # They may differ in their zones.
        return None
    kind += IN_NANOSECONDS * (kinds != 1 << kind)
    buffers = word_column(keys, numbers, rows, kind)
    return buffers and (kind, buffers)


cdef inline bint within(unsigned bits, int one, int other) noexcept:
    return not bits & ~(1 << one | 1 << other)


cdef inline list word_column(const Packed* keys, const int64_t* numbers, Py_ssize_t rows, int kind):
    """Gather numbers or times as words of this kind. None if one does not fit."""
    cdef bytearray buffer = blank(8 * rows)
    cdef uint64_t* words = <uint64_t*>start_of(buffer)
    cdef Py_ssize_t row
    cdef Key key
    for row in range(rows):
        get_key(keys, numbers[row], &key)
        if kind == FLOAT:
            (<double*>words)[row] = as_float(key.word, key.kind)
        elif not is_time(kind) or key.kind == kind:
            words[row] = key.word
        elif -(INT64_MAX // 1000) <= <int64_t>key.word <= INT64_MAX // 1000:
            words[row] = 1000 * key.word
        else:
            return None
    return [buffer]


cdef inline object string_column(const Packed* keys, const int64_t* numbers, Py_ssize_t rows):
    cdef bytearray lengths = blank(8 * rows), places = blank(sizeof(char*) * rows)
    cdef uint64_t* sizes = <uint64_t*>start_of(lengths)
    cdef const char** cursors = <const char**>start_of(places)
    cdef Py_ssize_t row
    cdef Key key
    for row in range(rows):
        get_key(keys, numbers[row], &key)
        cursors[row], sizes[row] = key.text, key.word
    if kind_in(keys.first_style) == ENCODED:
        return decoded_column(cursors, sizes, rows)
    return "U", gathered(cursors, sizes, rows)


cdef inline object decoded_column(const char** cursors, uint64_t* sizes, Py_ssize_t rows):
    """Gather the values at the cursors, which move past them; None if they differ in type.

    It is None for floats and times too. `sizes` is room for a word a row.
    """
    cdef Py_ssize_t row
    cdef char marker = cursors[0][0]
    if marker == FLOAT or is_time(marker) or not all_at(cursors, rows, marker):
        return None
    if marker != OPEN:
        for row in range(rows):
            sizes[row] = contents_of(&cursors[row])
        offsets, data = gathered(cursors, sizes, rows)
        if marker == TEXT or marker == BYTES:
            return "U" if marker == TEXT else "Z", [offsets, data]
        return "l" if marker == INTEGER else "L" if marker == HUGE else "uuid", [data]
    fields = []
    step_over_markers(cursors, rows)
    while cursors[0][0] != CLOSE:
        field = decoded_column(cursors, sizes, rows)
        if field is None:
            return None
        fields.append(field)
    if not all_at(cursors, rows, CLOSE):
        return None
    step_over_markers(cursors, rows)
    return "+s", fields


cdef inline bint all_at(const char** cursors, Py_ssize_t rows, char marker) noexcept:
    cdef Py_ssize_t row
    for row in range(rows):
        if cursors[row][0] != marker:
            return False
    return True


cdef inline void step_over_markers(const char** cursors, Py_ssize_t rows) noexcept:
    cdef Py_ssize_t row
    for row in range(rows):
        cursors[row] += 1


cdef inline list gathered(const char** cursors, const uint64_t* sizes, Py_ssize_t rows):
    """Gather the strings at the cursors, which move past them, as offsets and bytes."""
    cdef Py_ssize_t row
    cdef bytearray offsets = blank(8 * (rows + 1))
    cdef uint64_t* offset = <uint64_t*>start_of(offsets)
    offset[0] = 0
    for row in range(rows):
        offset[row + 1] = offset[row] + sizes[row]
    cdef bytearray data = blank(offset[rows])
    for row in range(rows):
        memcpy(<char*>start_of(data) + offset[row], cursors[row], sizes[row])
        cursors[row] += sizes[row]
    return [offsets, data]
