# Keys held with no Python object. They are all of one of two families:
#
# - numbers and times, each of which is one of the table's words;
# - strings of bytes: text as UTF-8, and bytes, UUIDs and tuples as `encoding.pxd` writes them.
#   These lie end to end in `text`, and a word says where one ends.
#
# A key is known by its kind and its word or string, of which each value has just one: 5.0 is the
# INTEGER 5. Its *form* says only how it comes back, as a place in the index's list of forms.
#
# Where most words lie in a narrow range, those are found by their place in a *window*, which is an
# array over that range, and have no slot in the hash table.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from rootward._base.portable cimport load_eight, multiply_high, prefault
from rootward._keys.hash_table cimport (
    HashTable, after, copy_table, duplicate, fill, free_table, home, most_filled, number_in,
    reserve_slots, reserve_words, size_for, tag_in, vacancy, vacate
)


cdef extern from "Python.h" nogil:
    void* PyMem_RawCalloc(size_t count, size_t size)


cdef enum:  # the kinds
    INTEGER = 0  # signed
    HUGE = 1  # an integer from 2**63 to 2**64 - 1
    FLOAT = 2  # the bits of a double that is neither of those
    DATE = 3  # The five of `times.KINDS` follow in its order, as counts of microseconds.
    DATETIME = 4
    INSTANT = 5
    DURATION = 6
    IN_NANOSECONDS = 5  # is added to the kind of a time that is no whole number of microseconds
    TEXT = 13
    ENCODED = 14

cdef enum:  # the forms that every index has
    AS_PYTHONS_OWN = 0
    AS_FLOAT = 1
    AS_BOOL = 2
    MAX_FORMS = 16  # A kind and a form share a byte, which is the key's style.

cdef enum:
    UNKNOWN = -1
    NO_ROOM = -2
    FEWEST_FOR_A_WINDOW = 32  # keys


cdef struct Bytes:
    char* start
    size_t size
    size_t capacity


cdef struct Window:
    int32_t* cells  # for each word from `first` on, its number plus one or zero; then a zero
    uint64_t first
    uint64_t size
    int kind
    Py_ssize_t next_try  # the count of keys before which no other window is sought


cdef struct Packed:
    HashTable table
    Window window
    Bytes text
    uint8_t first_style
    Bytes styles  # one for each key; or none, while all have the first's
    uint64_t seeds[3]


cdef struct Key:
    uint64_t word  # or the string's size
    const char* text
    uint32_t tag
    uint8_t kind
    uint8_t form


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


cdef inline bint copy_bytes(Bytes* target, const Bytes* source) noexcept nogil:
    if not reserve_bytes(target, source.size):
        return False
    if source.size:
        memcpy(target.start, source.start, source.size)
    target.size = source.size
    return True


cdef inline bint copy_packed(Packed* target, const Packed* source) noexcept nogil:
    """Fill an empty one. False if memory ran out."""
    if source.table.count == 0:
        return True
    target.first_style, target.window = source.first_style, source.window
    cdef size_t cells = source.window.size + 1 if source.window.size else 0
    target.window.cells = <int32_t*>duplicate(source.window.cells, cells * sizeof(int32_t))
    return (
        target.window.cells != NULL
        and copy_table(&target.table, &source.table)
        and copy_bytes(&target.text, &source.text)
        and copy_bytes(&target.styles, &source.styles)
    )


cdef inline void free_packed(Packed* keys) noexcept nogil:
    free_table(&keys.table)
    PyMem_RawFree(keys.window.cells)
    memset(&keys.window, 0, sizeof(Window))
    free_bytes(&keys.text)
    free_bytes(&keys.styles)


cdef inline uint64_t fold(uint64_t x, uint64_t y) noexcept nogil:
    """Mix the two halves of a 128-bit product. Both hashes are built on it, as wyhash is."""
    return x * y ^ multiply_high(x, y)


cdef inline uint32_t word_tag(const Packed* keys, uint64_t word) noexcept nogil:
    return <uint32_t>(fold(word ^ keys.seeds[0], keys.seeds[1]) * keys.seeds[2] >> 32)


cdef inline uint64_t load_short(const char* text, size_t size) noexcept nogil:
    """Load fewer than eight bytes as a word that, with their number, tells them apart."""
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


cdef inline void set_integer(Key* key, uint64_t word, bint is_signed) noexcept nogil:
    key.word, key.kind = word, INTEGER if is_signed or not word >> 63 else HUGE


cdef inline bint set_float(Key* key, double value) noexcept nogil:
    """Make a double into a key, which is an integer if it is whole. False for NaN."""
    cdef double limit = 9223372036854775808.0  # 2**63
    if -limit <= value < limit and <double><int64_t>value == value:
        key.word, key.kind = <uint64_t><int64_t>value, INTEGER
    elif limit <= value < 2 * limit:
        key.word, key.kind = <uint64_t>value, HUGE
    else:
        memcpy(&key.word, &value, 8)
        key.kind = FLOAT
    return value == value


cdef inline void set_nanoseconds(Key* key, int kind, int64_t count) noexcept nogil:
    if count % 1000:
        key.word, key.kind = <uint64_t>count, kind + IN_NANOSECONDS
    else:
        key.word, key.kind = <uint64_t>(count // 1000), kind


cdef inline void set_string(Key* key, const char* text, size_t size, int kind) noexcept nogil:
    key.word, key.text, key.kind = size, text, kind


cdef inline bint is_string(int kind) noexcept nogil:
    return kind >= TEXT


cdef inline bint is_time(int kind) noexcept nogil:
    return DATE <= kind < TEXT


cdef inline void set_tag(const Packed* keys, Key* key) noexcept nogil:
    """Hash a key. Two that differ only in kind never share a tag, so no probe compares kinds."""
    if is_string(key.kind):
        key.tag = text_tag(keys, key.text, key.word) + key.kind
    else:
        key.tag = word_tag(keys, key.word) + key.kind


cdef inline uint8_t style_of(const Packed* keys, Py_ssize_t number) noexcept nogil:
    return <uint8_t>keys.styles.start[number] if keys.styles.size else keys.first_style


cdef inline int kind_in(uint8_t style) noexcept nogil:
    return style // MAX_FORMS


cdef inline int form_in(uint8_t style) noexcept nogil:
    return style % MAX_FORMS


cdef inline bint holds_strings(const Packed* keys) noexcept nogil:
    return is_string(kind_in(keys.first_style))


cdef inline bint fits(const Packed* keys, const Key* key) noexcept nogil:
    """Tell whether a key is of the same family as these."""
    return holds_strings(keys) == is_string(key.kind) or keys.table.count == 0


cdef inline size_t text_start(const Packed* keys, Py_ssize_t number) noexcept nogil:
    return keys.table.words[number - 1] if number else 0


cdef inline void get_key(const Packed* keys, Py_ssize_t number, Key* key) noexcept nogil:
    """Fetch the key that has this number, all but its tag."""
    cdef uint8_t style = style_of(keys, number)
    key.word, key.kind, key.form = keys.table.words[number], kind_in(style), form_in(style)
    if is_string(key.kind):
        key.text = keys.text.start + text_start(keys, number)
        key.word -= text_start(keys, number)


cdef inline bint in_window(const Window* window, const Key* key) noexcept nogil:
    return key.word - window.first < window.size and key.kind == window.kind


cdef inline Py_ssize_t probe(const Packed* keys, const Key* key, size_t* vacant) noexcept nogil:
    """Find the number of a key that fits; else UNKNOWN, and the place for its slot."""
    if in_window(&keys.window, key):
        return keys.window.cells[key.word - keys.window.first] - 1
    if keys.table.size == 0:
        return UNKNOWN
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
        place = after(&keys.table, place)
        slot = keys.table.slots[place]
    vacant[0] = place
    return UNKNOWN


cdef inline Py_ssize_t look_up(const Packed* keys, const Key* key) noexcept nogil:
    cdef size_t vacant = 0
    return probe(keys, key, &vacant) if fits(keys, key) else UNKNOWN


cdef inline Py_ssize_t pack(Packed* keys, const Key* key) noexcept nogil:
    """Give a key's number, adding it if it is new; NO_ROOM if it does not fit, or memory is out."""
    cdef size_t vacant = 0
    if not fits(keys, key):
        return NO_ROOM
    cdef Py_ssize_t number = probe(keys, key, &vacant)
    if number != UNKNOWN:
        return number
    if keys.table.vacancies == 0 and not in_window(&keys.window, key):
        if not (move_window(keys) or reserve_slots(&keys.table, 1)):
            return NO_ROOM
        probe(keys, key, &vacant)
    number = append(keys, key)
    if number == NO_ROOM:
        return NO_ROOM
    if in_window(&keys.window, key):
        keys.window.cells[key.word - keys.window.first] = <int32_t>number + 1
    else:
        fill(&keys.table, vacant, key.tag, number)
    return number


cdef inline Py_ssize_t append(Packed* keys, const Key* key) noexcept nogil:
    """Store a new key, and give its number or NO_ROOM. Nothing leads to it yet."""
    cdef Py_ssize_t number = keys.table.count
    cdef uint8_t style = key.kind * MAX_FORMS + key.form
    if number == INT32_MAX or not reserve_words(&keys.table, 1):
        return NO_ROOM
    if is_string(key.kind) and not reserve_bytes(&keys.text, key.word):
        return NO_ROOM
    if number == 0:
        keys.first_style = style
    elif keys.styles.size or style != keys.first_style:
        if not reserve_bytes(&keys.styles, number + 1 - keys.styles.size):
            return NO_ROOM
        if keys.styles.size == 0:
            memset(keys.styles.start, keys.first_style, number)
        keys.styles.start[number], keys.styles.size = <char>style, number + 1
    if is_string(key.kind):
        memcpy(keys.text.start + keys.text.size, key.text, key.word)
        keys.text.size += key.word
    keys.table.words[number] = keys.text.size if is_string(key.kind) else key.word
    keys.table.count += 1
    return number


cdef inline void unpack_newest(Packed* keys) noexcept nogil:
    cdef Py_ssize_t number = keys.table.count - 1
    cdef Key key
    get_key(keys, number, &key)
    if in_window(&keys.window, &key):
        keys.window.cells[key.word - keys.window.first] = 0
    else:
        set_tag(keys, &key)
        vacate(&keys.table, key.tag, number)
    if is_string(key.kind):
        keys.text.size -= key.word
    keys.table.count, keys.styles.size = number, min(keys.styles.size, <size_t>number)


cdef inline bint move_window(Packed* keys) noexcept nogil:
    """Try a new window in place of growing the hash table, if it takes no more memory.

    Each try reads all the keys, so it waits until there are a quarter more than at the last.
    """
    cdef Py_ssize_t count = keys.table.count
    if holds_strings(keys) or count < max(keys.window.next_try, <Py_ssize_t>FEWEST_FOR_A_WINDOW):
        return False
    keys.window.next_try = count + count // 4
    cdef Window found = keys.window
    cdef uint64_t budget = 2 * size_for(count + 1)  # A cell is half as large as a slot.
    cdef Py_ssize_t strays = count - find_range(keys, budget, &found)
    cdef size_t slots = size_for(strays + 1)
    if 2 * strays > count or found.size + 2 * slots > budget or covers(&keys.window, &found):
        return False
    # Ids often go on as they began, so the range may double in either direction.
    cdef uint64_t margin = min((budget - 2 * slots - found.size) // 2, found.size)
    found.first, found.size = found.first - margin, found.size + 2 * margin
    return lay_out(keys, found, margin, slots)


cdef inline bint covers(const Window* outer, const Window* inner) noexcept nogil:
    cdef uint64_t start = inner.first - outer.first
    return outer.kind == inner.kind and start < outer.size and start + inner.size <= outer.size


cdef inline Py_ssize_t find_range(const Packed* keys, uint64_t reach, Window* found) noexcept nogil:
    """Find the range of the words within `reach` of a typical one, and count them."""
    cdef const uint64_t* words = keys.table.words
    cdef Py_ssize_t number, count = keys.table.count, inside = 0
    # If the middle key is a stray, then these two others are probably near each other.
    cdef Py_ssize_t typical = count // 4
    if words[typical] - words[count - 1] + reach > 2 * reach:
        typical = count // 2
    cdef uint64_t start = words[typical] - reach, lowest = reach, highest = reach, offset
    found.kind = kind_in(style_of(keys, typical))
    for number in range(count):
        offset = words[number] - start
        if offset <= 2 * reach and kind_in(style_of(keys, number)) == found.kind:
            lowest, highest, inside = min(lowest, offset), max(highest, offset), inside + 1
    found.first, found.size = start + lowest, highest - lowest + 1
    return inside


cdef inline bint lay_out(Packed* keys, Window window, size_t margin, size_t slots) noexcept nogil:
    """Enter all the keys afresh, in this window and this many slots. False if memory ran out."""
    cdef HashTable* table = &keys.table
    cdef Py_ssize_t number
    cdef Key key
    # The system gives these no memory until they are used, and by then the old ones are freed.
    window.cells = <int32_t*>PyMem_RawCalloc(window.size + 1, sizeof(int32_t))
    cdef uint64_t* empty = <uint64_t*>PyMem_RawCalloc(slots, sizeof(uint64_t))
    if window.cells == NULL or empty == NULL:
        PyMem_RawFree(window.cells)
        PyMem_RawFree(empty)
        return False
    PyMem_RawFree(keys.window.cells)
    PyMem_RawFree(table.slots)
    keys.window, table.slots, table.size, table.vacancies = window, empty, slots, most_filled(slots)
    prefault(window.cells + margin, (window.size - 2 * margin) * sizeof(int32_t))
    for number in range(table.count):
        get_key(keys, number, &key)
        if in_window(&window, &key):
            window.cells[key.word - window.first] = <int32_t>number + 1
        else:
            set_tag(keys, &key)
            fill(table, vacancy(table, key.tag), key.tag, number)
    return True
