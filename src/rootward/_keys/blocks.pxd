# Numbering the cells of columns, a block at a time.
#
# A look-up in a large index is two or three cache misses, each needing the one before. So a block
# takes each step for all of its keys, with no branch that waits for memory, and the misses overlap.
#
# The numbers of a row lie side by side, and only those that are still UNKNOWN are worked out. So
# whatever is quicker may go first, such as the window or a categorical's earlier rows.
#
# Threads share the reading, hashing and looking up, which change nothing, and set the new keys
# aside. One thread then adds those in order, so no number depends on the threads.

from libc.stdint cimport uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from rootward._base.portable cimport prefault, prefetch
from rootward._keys.hash_table cimport HashTable, first_with, home
from rootward._keys.packed cimport (
    UNKNOWN, Bytes, Key, Packed, Window, fits, holds_strings, in_window, is_string, look_up, pack,
    reserve_bytes, same_text, set_tag
)
from rootward._keys.sources cimport (
    KeySource, cell_address, gives_words, is_scattered, read_cell, read_word, value_address
)


cdef enum:
    BLOCK = 128  # keys
    STRETCH = 512  # rows, whose numbers stay in the cache between the window's pass and the blocks
    AHEAD = 16  # A slot is prefetched this many new keys ahead.

cdef enum Unknown:  # what becomes of a key that is not in the index
    LEAVE
    ADD
    SET_ASIDE

cdef struct NewKey:
    Key key  # without its text
    uint32_t cell

# One thread's memory.
cdef struct Workspace:
    Bytes scratch  # the strings of a block that had to be written
    Bytes new_keys  # each a `NewKey`
    Bytes new_text  # their strings, end to end

cdef struct Rows:
    const KeySource* sources
    uint32_t width
    int* numbers

# Some cells whose numbers are UNKNOWN, in order.
cdef struct Block:
    Py_ssize_t size
    uint32_t cells[BLOCK]  # their places among the numbers
    Key keys[BLOCK]
    int guesses[BLOCK]


cdef inline bint number_rows(
    Packed* keys, Rows rows, uint32_t start, uint32_t stop, Unknown unknown, Workspace* space
) noexcept nogil:
    """Number some rows. Stops, with False, at a cell that cannot be packed or is left UNKNOWN."""
    cdef Block block
    cdef uint32_t end, cell
    while start < stop:
        end = min(start + STRETCH, stop)
        if keys.window.size:
            look_in_window(keys.window, rows, start, end)
        cell = start * rows.width
        while cell < end * rows.width:
            cell = find_unknown(&block, rows, cell, end * rows.width)
            if not read_block(keys, &block, rows, &space.scratch):
                if block.size == 0:
                    return False
                cell = block.cells[block.size]  # Perhaps only the scratch was full.
            guess_numbers(keys, &block)
            if not settle_numbers(keys, &block, rows.numbers, unknown, space):
                return False
        start = end
    return True


cdef inline void look_in_window(
    Window window, Rows rows, uint32_t start, uint32_t stop
) noexcept nogil:
    cdef KeySource source  # A copy, which the compiler knows that no number overwrites.
    cdef Key key
    cdef uint64_t[STRETCH] offsets
    cdef size_t column, place, count = stop - start
    cdef int* numbers
    for column in range(rows.width):
        source, numbers = rows.sources[column], rows.numbers + start * rows.width + column
        if not gives_words(&source) or is_scattered(&source):
            continue
        for place in range(count):
            offsets[place] = window.size
            if read_word(&key, &source, start + place) and in_window(&window, &key):
                offsets[place] = key.word - window.first
                prefetch(&window.cells[offsets[place]])
        for place in range(count):
            numbers[place * rows.width] = window.cells[offsets[place]] - 1


cdef inline uint32_t find_unknown(
    Block* block, Rows rows, uint32_t cell, uint32_t stop
) noexcept nogil:
    """Choose the cells of the next block, and say where to go on."""
    cdef Py_ssize_t size = 0
    while cell < stop and size < BLOCK:
        block.cells[size] = cell
        size += rows.numbers[cell] == UNKNOWN
        cell += 1
    block.size = size
    return cell


cdef inline bint read_block(
    const Packed* keys, Block* block, Rows rows, Bytes* scratch
) noexcept nogil:
    """Read and hash the cells. False, with the block cut short, at one that cannot be read."""
    cdef const KeySource* sources[BLOCK]
    cdef uint32_t[BLOCK] row_of
    cdef Py_ssize_t place, size = block.size
    cdef bint has_codes = False, scattered = False
    cdef Key* key
    cdef const char* addresses[BLOCK]
    for place in range(rows.width):
        has_codes |= rows.sources[place].codes.start != NULL
        scattered |= is_scattered(&rows.sources[place])
    for place in range(size):
        row_of[place] = block.cells[place] // rows.width
        sources[place] = &rows.sources[block.cells[place] - row_of[place] * rows.width]
    if has_codes:
        for place in range(size):
            addresses[place] = cell_address(sources[place], row_of[place])
        touch(addresses, size, 0)
    if scattered:
        for place in range(size):
            addresses[place] = value_address(sources[place], row_of[place])
        touch(addresses, size, 64)
    scratch.size = 0
    for place in range(size):
        key = &block.keys[place]
        if not (read_cell(key, sources[place], row_of[place], scratch) and fits(keys, key)):
            block.size = place
            return False
        set_tag(keys, key)
        prefetch(start_of_search(keys, key))
    return True


cdef inline void touch(const char** addresses, Py_ssize_t count, size_t beyond) noexcept nogil:
    """Load a byte at each address, and prefetch one that far beyond it, which need not exist."""
    cdef Py_ssize_t place
    cdef volatile char _loaded  # Some processors drop a prefetch whose page is not at hand.
    for place in range(count):
        _loaded = addresses[place][0]
        prefetch(<const char*>(<uintptr_t>addresses[place] + beyond))


cdef inline const void* start_of_search(const Packed* keys, const Key* key) noexcept nogil:
    """Give the address at which the search for a key starts.

    The caller prefetches it, since gcc drops the call of a function that does nothing else.
    """
    if in_window(&keys.window, key):
        return &keys.window.cells[key.word - keys.window.first]
    return &keys.table.slots[home(&keys.table, key.tag)] if keys.table.size else NULL


cdef inline void guess_numbers(const Packed* keys, Block* block) noexcept nogil:
    """Find the numbers of nearly all the known keys in the hash table; the rest are UNKNOWN."""
    cdef const HashTable* table = &keys.table
    cdef Py_ssize_t place
    cdef volatile uint64_t _loaded  # as in `touch`
    if table.count == 0:
        for place in range(block.size):
            block.guesses[place] = UNKNOWN
        return
    for place in range(block.size):
        _loaded = table.slots[home(table, block.keys[place].tag)]
    for place in range(block.size):
        block.guesses[place] = <int>first_with(table, block.keys[place].tag)
        prefetch(&table.words[max(block.guesses[place], 0)])
    if holds_strings(keys):
        confirm_strings(keys, block)
    else:
        confirm_words(table, block)


cdef inline void confirm_words(const HashTable* table, Block* block) noexcept nogil:
    cdef uint64_t[BLOCK] words
    cdef Py_ssize_t place
    for place in range(block.size):
        words[place] = table.words[max(block.guesses[place], 0)]
    for place in range(block.size):
        block.guesses[place] |= -<int>(words[place] != block.keys[place].word)


cdef inline void confirm_strings(const Packed* keys, Block* block) noexcept nogil:
    cdef uint64_t[BLOCK] starts, ends
    cdef Py_ssize_t place, number
    cdef volatile char _loaded
    cdef const Key* key
    for place in range(block.size):
        number = max(block.guesses[place], 0)
        starts[place] = keys.table.words[number - (number > 0)] * (number > 0)
        ends[place] = keys.table.words[number]
        prefetch(keys.text.start + starts[place])
    for place in range(block.size):
        _loaded = keys.text.start[starts[place]] ^ keys.text.start[ends[place]]
    for place in range(block.size):
        key = &block.keys[place]
        if block.guesses[place] != UNKNOWN and not (
            key.word == ends[place] - starts[place]
            and same_text(keys.text.start + starts[place], key.text, key.word)
        ):
            block.guesses[place] = UNKNOWN


cdef inline bint settle_numbers(
    Packed* keys, Block* block, int* numbers, Unknown unknown, Workspace* space
) noexcept nogil:
    """Write the numbers, with a full search where there is no guess."""
    cdef Py_ssize_t place, number, left = 0
    cdef int[BLOCK] unsettled
    cdef const Key* key
    cdef uint32_t cell
    for place in range(block.size):
        numbers[block.cells[place]], unsettled[left] = block.guesses[place], <int>place
        left += block.guesses[place] == UNKNOWN
    for place in range(left):
        key, cell = &block.keys[unsettled[place]], block.cells[unsettled[place]]
        if unknown == SET_ASIDE:
            if not set_aside(space, key, cell):
                return False
            continue
        number = pack(keys, key) if unknown == ADD else look_up(keys, key)
        if number < 0:
            return False
        numbers[cell] = <int>number
    return True


cdef inline bint set_aside(Workspace* space, const Key* key, uint32_t cell) noexcept nogil:
    cdef size_t size = key.word if is_string(key.kind) else 0
    if not reserve_bytes(&space.new_keys, sizeof(NewKey)):
        return False
    if not reserve_bytes(&space.new_text, size):
        return False
    (<NewKey*>(space.new_keys.start + space.new_keys.size))[0] = NewKey(key[0], cell)
    space.new_keys.size += sizeof(NewKey)
    if size:
        memcpy(space.new_text.start + space.new_text.size, key.text, size)
        space.new_text.size += size
    return True


cdef inline bint add_new_keys(Packed* keys, const Workspace* space, int* numbers) noexcept nogil:
    """Number the cells that were set aside. Stops, with False, at one that cannot be packed."""
    cdef NewKey* new = <NewKey*>space.new_keys.start
    cdef const char* text = space.new_text.start
    cdef Py_ssize_t place, number, count = space.new_keys.size // sizeof(NewKey)
    if space.new_text.size and reserve_bytes(&keys.text, space.new_text.size):
        prefault(keys.text.start + keys.text.size, space.new_text.size)
    for place in range(count):
        prefetch(start_of_search(keys, &new[min(place + AHEAD, count - 1)].key))
        if is_string(new[place].key.kind):
            new[place].key.text = text
            text += new[place].key.word
        number = pack(keys, &new[place].key)
        if number < 0:
            return False
        numbers[new[place].cell] = <int>number
    return True
