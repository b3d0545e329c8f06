"""Keys, numbered by first appearance. Twin of index_py.

While the keys are all of one family in `packed.pxd`, they are packed. From the first that is not,
keys are held as objects, and truncating to before it makes the index a packed one again.
"""

cimport cython
from cpython.datetime cimport (
    PyDateTime_Check, PyDateTime_CheckExact, PyDelta_Check, PyDelta_CheckExact, datetime_tzinfo,
    import_datetime
)
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.object cimport Py_EQ, Py_TYPE, PyObject, PyObject_RichCompareBool
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.stdint cimport INT32_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport strncmp

from rootward._base.buffers cimport blank, read_int64, start_of, typed
from rootward._base.portable cimport small_int
from rootward._keys.blocks cimport (
    ADD, BLOCK, LEAVE, SET_ASIDE, Rows, Unknown, Workspace, add_new_keys, number_rows
)
from rootward._keys.encoding cimport DEEPEST
from rootward._keys.hash_table cimport (
    after, copy_table, fill, first_with, free_table, home, number_in, reserve_slots, reserve_words,
    tag_in, vacancy, vacate
)
from rootward._keys.objects cimport data_of, is_int, is_str, length_of, read_object, width_of
from rootward._keys.packed cimport (
    AS_BOOL, DATE, ENCODED, IN_NANOSECONDS, INSTANT, MAX_FORMS, NO_ROOM, UNKNOWN, copy_packed, fits,
    form_in, free_bytes, free_packed, get_key, holds_strings, look_up, pack, reserve_bytes,
    same_text, set_tag, unpack_newest, word_tag
)
from rootward._keys.sources cimport KeySource, holds_objects, open_sources
from rootward._keys.unpacking cimport as_arrow_buffers, as_object

from datetime import datetime, time, timedelta
from os import urandom

from rootward._base.errors import check_growth, reentered
from rootward._base.threads import even_shares, in_threads, threads_for
from rootward._keys.identity import identity, shown
from rootward._base.times import KINDS, ExactTime, TimeType, measure

import_datetime()

cdef enum:
    IDLE
    INSERTING
    DETACHED  # A loop is reading or writing the packed keys, perhaps without the GIL.

cdef enum:
    MOVED = -2  # in place of a number: a key's own code changed the index, so search again
    BYTES_A_KEY = 64  # of scratch. Longer keys only make a block end sooner.

# Random, so that no input can crowd the table. Numbers follow first appearance, so no result
# depends on them. The constants are odd multipliers that mix well: 2**64 over the golden ratio, and
# another.
cdef uint64_t[3] SEEDS
SEEDS = [int.from_bytes(urandom(8)) | 1, 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93]
SEEDS[1] ^= int.from_bytes(urandom(4)) << 8

cdef list FIRST_FORMS = [None, float, bool]  # Indexes share this list, so none may change it.


cdef bint may_hold_time(object key, int depth) noexcept:
    """Tell whether a key may differ from its `identity`, as one that holds a time may."""
    cdef Py_ssize_t place
    cdef PyObject* part
    if not isinstance(key, tuple):
        if PyDateTime_CheckExact(key):
            return datetime_tzinfo(key) is not None
        return (
            PyDateTime_Check(key)
            or (PyDelta_Check(key) and not PyDelta_CheckExact(key))
            or strncmp(Py_TYPE(key).tp_name, "numpy.", 6) == 0
        )
    for place in range(PyTuple_GET_SIZE(key)):
        part = PyTuple_GET_ITEM(key, place)
        if not (is_int(part) or is_str(part)):
            if depth == DEEPEST or may_hold_time(<object>part, depth + 1):
                return True
    return False


cdef bint are_ints_or_text(tuple keys, bint may_be_tuples) noexcept:
    """Tell whether each key is an int, a str or, if that is allowed, a tuple of those."""
    for key in keys:
        if type(key) is not int and type(key) is not str:
            if not (may_be_tuples and type(key) is tuple and are_ints_or_text(key, False)):
                return False
    return True


cdef inline object identity_of(KeyIndex index, object key):
    if index.verbatim or is_str(<PyObject*>key) or is_int(<PyObject*>key):
        return key
    return identity(key) if may_hold_time(key, 0) else key


@cython.final
@cython.no_gc_clear
cdef class KeyIndex:
    def __cinit__(self, *, bint verbatim=False):
        self.identities, self.objects, self.verbatim = [], [], verbatim
        self.first.seeds, self.forms = SEEDS, FIRST_FORMS

    def __dealloc__(self):
        free_packed(&self.first)
        free_table(&self.rest)
        free_table(&self.mirror)
        free_bytes(&self.scratch)

    def __len__(self):
        return self.count

    def get(self, key):
        return self.find(key)

    def number(self, key):
        return self.insert(key)

    def key(self, Py_ssize_t number):
        return self.key_at(number)

    cpdef list keys(self):
        cdef Py_ssize_t number
        return [self.key_at(number) for number in range(self.first.table.count)] + self.objects

    def truncate(self, Py_ssize_t count):
        self.cut(count)

    def copy(self):
        cdef KeyIndex twin = KeyIndex(verbatim=self.verbatim)
        if self.activity == DETACHED:
            raise reentered()
        twin.identities.extend(self.identities)
        twin.objects.extend(self.objects)
        if not (copy_packed(&twin.first, &self.first) and copy_table(&twin.rest, &self.rest)):
            raise MemoryError
        twin.count, twin.small_ints, twin.forms = self.count, self.small_ints, self.forms
        return twin

    def after_fork(self):
        if self.activity == DETACHED:
            self.activity = IDLE

    def number_objects(self, list keys, bint add):
        cdef Py_ssize_t place
        cdef tuple fixed = tuple(keys)
        numbers = blank(sizeof(int) * len(fixed))
        for place, key in enumerate(fixed):
            (<int*>start_of(numbers))[place] = self.insert(key) if add else self.find(key)
        return typed(numbers, "i")

    def number_plain(self, *columns, bint add=True):
        cdef Py_ssize_t row, place, number, width = len(columns), rows = len(columns[0])
        cdef list fixed = []  # Another thread may change a list.
        for column in columns:
            if type(column) is not list and type(column) is not tuple:
                return None
            keys = tuple(column)
            if len(keys) != rows or not are_ints_or_text(keys, True):
                return None
            fixed.append(keys)
        cdef list found = [blank(sizeof(int) * rows) for _ in columns]
        for row in range(rows):
            for place in range(width):
                key = (<tuple>fixed[place])[row]
                number = self.insert(key) if add else self.find(key)
                if number == UNKNOWN:
                    return None
                (<int*>start_of(found[place]))[row] = number
        return [typed(numbers, "i") for numbers in found]

    def number_in_place(self, pieces, int[::1] out, bint add):
        cdef Py_ssize_t width = len(pieces), count = out.shape[0] // width, column
        if self.verbatim or self.rest.count or not 0 < out.shape[0] <= INT32_MAX:
            return False
        cdef list layouts = [piece.keys_in_memory() for piece in pieces], held = []
        if None in layouts:
            return False
        cdef KeySource* sources = open_sources(layouts, count, held)
        for column in range(width if add else 0):
            form = self.form_number(layouts[column].form)
            if form < 0:
                return False
            sources[column].form = form
        cdef bint needs_gil = count < BLOCK or holds_objects(sources, width)
        threads = 1 if needs_gil else threads_for(width * count)
        cdef Rows rows = Rows(sources, width, &out[0])
        cdef list shares = [_Share(start, stop) for start, stop in even_shares(count, threads)]
        cdef _Share share
        for share in shares:
            share.keys, share.rows, share.needs_gil = &self.first, rows, needs_gil
            share.unknown = LEAVE if not add else ADD if threads == 1 else SET_ASIDE
        if self.activity == DETACHED or (add and self.activity):
            raise reentered()
        if self.activity or self.rest.count:
            return False
        self.activity = DETACHED
        try:
            in_threads(_Share.look_up, [(share,) for share in shares])
            return all(map(_Share.finish, shares))
        finally:
            self.activity, self.count = IDLE, self.first.table.count

    def packed(self, const int64_t[::1] numbers):
        cdef Py_ssize_t row
        if self.rest.count or self.count == 0 or self.activity or not len(numbers):
            return None
        for row in range(numbers.shape[0]):
            if not 0 <= numbers[row] < self.count:
                raise IndexError(f"no key has the number {numbers[row]}")
        self.activity = DETACHED  # A finaliser must not move the keys meanwhile.
        try:
            found = as_arrow_buffers(&self.first, &numbers[0], numbers.shape[0])
        finally:
            self.activity = IDLE
        return self.with_time_type(found[0], found[1]) if found and type(found[0]) is int else found

    cdef object with_time_type(self, int kind, list buffers):
        """Pair buffers of times with their `TimeType`.

        Gives None unless the first key shows the zone, which one that was pinned does not.
        """
        is_fine, place = divmod(kind - DATE, IN_NANOSECONDS)
        zone = getattr(self.forms[form_in(self.first.first_style)], "zone", None)
        if str(zone) not in ("None", "UTC", str(getattr(self.key_at(0), "tzinfo", None))):
            return None
        return TimeType("arrow", KINDS[place], "ns" if is_fine else "us", zone), buffers

    cdef int form_number(self, object form) except -2:
        """Give a form's place in `forms`, adding it if it is new; or -1 if there is no room."""
        if form not in self.forms:
            if len(self.forms) == MAX_FORMS:
                return -1
            self.forms = [*self.forms, form]
        return self.forms.index(form)

    cdef Py_ssize_t find(self, object key) except -2:
        cdef Key plain
        cdef Py_ssize_t number
        cdef Py_hash_t hashed = 0
        if self.activity == DETACHED:
            raise reentered()
        if self.verbatim:
            number = recognise(self, key)
            if number != UNKNOWN:
                return number
        elif self.first.table.count and self.read(key, &plain):
            number = look_up(&self.first, &plain)
            if number != UNKNOWN or self.rest.count == 0:
                return number
        return self.find_object(identity_of(self, key), &hashed)

    cdef Py_ssize_t insert(self, object key) except -1:
        cdef Key plain
        cdef Py_ssize_t number
        if self.activity:
            raise reentered()
        if self.rest.count == 0 and self.read(key, &plain) and fits(&self.first, &plain):
            number = pack(&self.first, &plain)
            if number == NO_ROOM:
                self.refuse()
            self.count = self.first.table.count
            return number
        self.activity = INSERTING
        try:
            return self.insert_object(key)
        finally:
            self.activity = IDLE

    cdef object key_at(self, Py_ssize_t number):
        cdef const Packed* keys = &self.first
        cdef Key plain
        if self.activity == DETACHED:
            raise reentered()
        if not 0 <= number < self.count:
            raise IndexError(f"no key has the number {number}")
        if number >= keys.table.count:
            with cython.boundscheck(True):
                return self.objects[number - keys.table.count]
        get_key(keys, number, &plain)
        key = as_object(&plain, self.forms[plain.form])
        if plain.form > AS_BOOL and plain.kind in (INSTANT, INSTANT + IN_NANOSECONDS, ENCODED):
            return shown(key, identity(key))
        return key

    cdef int cut(self, Py_ssize_t count) except -1:
        if self.activity:
            raise reentered()
        if count < 0:
            raise ValueError("the number of keys cannot be negative")
        if count >= self.count:
            return 0
        cdef Py_ssize_t kept = max(count - self.first.table.count, 0)
        if kept < self.rest.count:
            # Finalisers wait until the index is whole again.
            self.activity = INSERTING
            try:
                _dropped = self.identities[kept:], self.objects[kept:]
                del self.identities[kept:], self.objects[kept:]
            finally:
                self.activity = IDLE
        shorten(self, &self.rest, kept)
        self.small_ints = min(self.small_ints, kept)
        shorten(self, &self.mirror, count)
        while self.first.table.count > count:
            unpack_newest(&self.first)
        self.count = count
        self.version += 1
        self.truncations += 1
        return 0

    cdef inline bint read(self, object key, Key* plain) noexcept:
        self.scratch.size = 0
        if self.verbatim or not read_object(plain, <PyObject*>key, &self.scratch):
            return False
        set_tag(&self.first, plain)
        return True

    cdef Py_ssize_t find_object(self, object key, Py_hash_t* hashed) except -2:
        """Look up an identity, and leave its hash."""
        cdef Key plain, moment
        cdef Py_ssize_t number = MOVED
        hashed[0] = hash(key)
        cdef bint is_time = self.first.table.count and read_time(&moment, key)
        while number == MOVED:
            if self.activity == DETACHED:
                raise reentered()
            number = UNKNOWN
            if self.first.table.count and (holds_strings(&self.first) or type(key) is not tuple):
                if is_time:
                    set_tag(&self.first, &moment)
                    number = look_up(&self.first, &moment)
                elif self.read(key, &plain):
                    number = look_up(&self.first, &plain)
                else:
                    self.fill_mirror()
                    number = self.search(&self.mirror, key, hashed[0])
            if number == UNKNOWN:
                number = self.search(&self.rest, key, hashed[0])
        return number

    cdef inline Py_ssize_t search(self, HashTable* table, object key, Py_hash_t hashed) except -3:
        """Find a key's number, or give UNKNOWN, or MOVED if a comparison changed the index."""
        if table.count == 0:
            return UNKNOWN
        cdef uint32_t tag = tag_of(self, hashed)
        cdef size_t place = home(table, tag), version = self.version
        cdef Py_ssize_t number, count = self.count
        cdef bint equal
        while table.slots[place]:
            if tag_in(table.slots[place]) == tag:
                number = number_in(table.slots[place])
                if table == &self.rest:
                    with cython.boundscheck(True):
                        held = self.identities[number]
                    if held is key:
                        return self.first.table.count + number
                else:
                    held = identity_of(self, self.key_at(number))  # That may run other code.
                    if version != self.version or count != self.count:
                        return MOVED
                if table.words[number] == <uint64_t>hashed:
                    equal = PyObject_RichCompareBool(held, key, Py_EQ)
                    held = None
                    if version != self.version or count != self.count or self.activity == DETACHED:
                        return MOVED
                    if equal:
                        return number + (self.first.table.count if table == &self.rest else 0)
            place = after(table, place)
        return UNKNOWN

    cdef Py_ssize_t insert_object(self, object key) except -1:
        cdef Key plain
        cdef Py_hash_t hashed = 0
        cdef Py_ssize_t value = 0
        known_by = identity_of(self, key)
        cdef Py_ssize_t number = self.find_object(known_by, &hashed)
        if number != UNKNOWN:
            return number
        if known_by is not key:
            key = shown(key, known_by)
        if self.rest.count == 0 and self.read(key, &plain) and fits(&self.first, &plain):
            if pack(&self.first, &plain) == NO_ROOM:
                self.refuse()
        else:
            self.version += 1
            if self.count == INT32_MAX or not reserve(&self.rest, 1):
                self.refuse()
            self.identities.append(known_by)
            try:
                self.objects.append(key)
            except MemoryError:
                self.identities.pop()
                raise
            if self.small_ints == self.rest.count and small_int(known_by, &value) and value >= 0:
                self.small_ints += 1
            enter(self, &self.rest, hashed)
        self.count += 1
        return self.count - 1

    cdef int fill_mirror(self) except -1:
        cdef size_t version
        cdef Py_hash_t hashed
        while self.mirror.count < self.first.table.count:
            self.version += 1
            version = self.version
            hashed = hash(identity_of(self, self.key_at(self.mirror.count)))
            if version == self.version:  # Other code may have run meanwhile.
                if not reserve(&self.mirror, self.first.table.count - self.mirror.count):
                    raise MemoryError
                enter(self, &self.mirror, hashed)
        return 0

    cdef int refuse(self) except -1:
        check_growth(self.count, 1)
        raise MemoryError


@cython.final
cdef class _Share:
    """The rows that one thread numbers. Its maker sets `keys`, `rows` and `unknown`."""

    cdef Packed* keys
    cdef Rows rows
    cdef uint32_t start, stop
    cdef Unknown unknown
    cdef Workspace space
    cdef bint needs_gil, reached_end

    def __cinit__(self, uint32_t start, uint32_t stop):
        self.start, self.stop = start, stop
        if not reserve_bytes(&self.space.scratch, min(2 * (stop - start), BLOCK) * BYTES_A_KEY):
            raise MemoryError

    def __dealloc__(self):
        free_bytes(&self.space.scratch)
        free_bytes(&self.space.new_keys)
        free_bytes(&self.space.new_text)

    def look_up(self):
        if self.needs_gil:
            self.run()
        else:
            with nogil:
                self.run()

    cdef void run(self) noexcept nogil:
        self.reached_end = number_rows(
            self.keys, self.rows, self.start, self.stop, self.unknown, &self.space
        )

    def finish(self):
        """Add the keys that were set aside, and say whether all the cells now have numbers."""
        cdef bint all_added = True
        if self.space.new_keys.size:
            with nogil:
                all_added = add_new_keys(self.keys, &self.space, self.rows.numbers)
        return all_added and self.reached_end


cdef bint read_time(Key* key, object known_by) except -1:
    """Read the identity of a time that `read_object` leaves, such as one with a zone."""
    cdef int64_t count = 0
    held = type(known_by)
    is_time = held is datetime or held is ExactTime or held is time or held is timedelta
    measured = measure(known_by) if is_time else None
    if measured is None:
        return False
    kind, nanoseconds = measured
    is_fine = nanoseconds % 1000 != 0
    if not read_int64(nanoseconds if is_fine else nanoseconds // 1000, &count):
        return False
    key.word, key.kind = <uint64_t>count, DATE + KINDS.index(kind) + IN_NANOSECONDS * is_fine
    return True


cdef inline uint32_t tag_of(KeyIndex index, uint64_t hashed) noexcept:
    """Mix a Python hash into a tag. No two of 32 bits share one, as each step can be undone."""
    if hashed >> 32:
        return word_tag(&index.first, hashed)
    cdef uint32_t mixed = <uint32_t>(hashed * index.first.seeds[0] + index.first.seeds[1])
    mixed = (mixed ^ mixed >> 16) * <uint32_t>index.first.seeds[1]
    return (mixed ^ mixed >> 15) * <uint32_t>index.first.seeds[2]


cdef inline Py_ssize_t recognise(KeyIndex index, object key) except -2:
    """Find a known str or small int without Python's general comparison; else UNKNOWN."""
    cdef const HashTable* table = &index.rest
    cdef Py_ssize_t value = 0, other = 0, number
    cdef bint is_text = is_str(<PyObject*>key)
    if is_text:
        value = hash(key)
    elif not small_int(key, &value):
        return UNKNOWN
    if table.count == 0 or table.count != PyList_GET_SIZE(index.identities):
        return UNKNOWN
    number = first_with(table, tag_of(index, value))
    if number == UNKNOWN:
        return UNKNOWN
    if index.small_ints == table.count and not is_text and value >= 0:
        return number  # Fetching the key to compare it would miss the cache twice more.
    cdef PyObject* held = PyList_GET_ITEM(index.identities, number)
    if held == <PyObject*>key:
        return number
    if is_text:
        return number if is_str(held) and same_str(held, <PyObject*>key) else UNKNOWN
    return number if small_int(<object>held, &other) and other == value else UNKNOWN


cdef inline bint same_str(PyObject* x, PyObject* y) noexcept:
    return (
        length_of(x) == length_of(y)
        and width_of(x) == width_of(y)
        and same_text(<const char*>data_of(x), <const char*>data_of(y), length_of(x) * width_of(x))
    )


cdef inline bint reserve(HashTable* table, Py_ssize_t extra) noexcept:
    return reserve_words(table, extra) and reserve_slots(table, extra)


cdef inline void enter(KeyIndex index, HashTable* table, Py_hash_t hashed) noexcept:
    cdef uint32_t tag = tag_of(index, hashed)
    fill(table, vacancy(table, tag), tag, table.count)
    table.words[table.count] = hashed
    table.count += 1


cdef void shorten(KeyIndex index, HashTable* table, Py_ssize_t count) noexcept:
    while table.count > count:
        table.count -= 1
        vacate(table, tag_of(index, table.words[table.count]), table.count)
