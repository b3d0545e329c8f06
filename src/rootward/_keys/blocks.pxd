# Numbering the cells of columns, a block at a time.
#
# A look-up in a large index is two or three cache misses, each needing the one before. So a block
# takes each step for all of its keys, with no branch that waits for memory, and the misses overlap.
#
# The numbers of a row lie side by side, and only those that are still UNKNOWN are worked out. So
# whatever is quicker may go first: the window, a categorical's earlier rows, or threads that only
# look up. New keys are then added in order by one thread, so no number depends on any of these.

from libc.stdint cimport uint32_t, uint64_t

from rootward._base.portable cimport prefetch
from rootward._keys.hash_table cimport HashTable, first_with, home
from rootward._keys.packed cimport (
    UNKNOWN, Bytes, Key, Packed, Window, fits, holds_strings, in_window, look_up, pack, same_text,
    set_tag
)
from rootward._keys.sources cimport (
    KeySource, gives_words, is_scattered, prefetch_cell, prefetch_value, read_cell, read_word
)


cdef enum:
    BLOCK = 256  # keys
    STRETCH = 1024  # rows, whose numbers stay in the cache between the window's pass and the blocks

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
    Packed* keys, Rows rows, uint32_t start, uint32_t stop, bint add, Bytes* scratch
) noexcept nogil:
    """False if a cell stays UNKNOWN. This stops at the first that cannot be packed.

    Without `add` it changes no key, so several threads can each take some of the rows.
    """
    cdef Block block
    cdef uint32_t end, cell
    cdef bint all_known = True
    while start < stop:
        end = min(start + STRETCH, stop)
        if keys.window.size:
            look_in_window(keys.window, rows, start, end)
        cell = start * rows.width
        while cell < end * rows.width:
            cell = find_unknown(&block, rows, cell, end * rows.width)
            if block.size == 0:
                break
            if not read_block(keys, &block, rows, scratch):
                if block.size == 0:
                    return False
                cell = block.cells[block.size]  # Perhaps only the scratch was full.
            guess_numbers(keys, &block)
            all_known &= settle_numbers(keys, &block, rows.numbers, add)
            if add and not all_known:
                return False
        start = end
    return all_known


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
    for place in range(rows.width):
        has_codes |= rows.sources[place].codes.start != NULL
        scattered |= is_scattered(&rows.sources[place])
    for place in range(size):
        row_of[place] = block.cells[place] // rows.width
        sources[place] = &rows.sources[block.cells[place] - row_of[place] * rows.width]
    for place in range(size if has_codes else 0):
        prefetch_cell(sources[place], row_of[place])
    for place in range(size if scattered else 0):
        prefetch_value(sources[place], row_of[place])
    scratch.size = 0
    for place in range(size):
        key = &block.keys[place]
        if not (read_cell(key, sources[place], row_of[place], scratch) and fits(keys, key)):
            block.size = place
            return False
        set_tag(keys, key)
        if keys.table.size:
            prefetch(&keys.table.slots[home(&keys.table, key.tag)])
    return True


cdef inline void guess_numbers(const Packed* keys, Block* block) noexcept nogil:
    """The numbers of nearly all the known keys in the hash table, and UNKNOWN for the others."""
    cdef const HashTable* table = &keys.table
    cdef Py_ssize_t place
    cdef volatile uint64_t _loaded  # Some processors drop a prefetch whose page is not at hand.
    if table.count == 0:
        for place in range(block.size):
            block.guesses[place] = UNKNOWN
        return
    for place in range(block.size):
        _loaded = table.slots[home(table, block.keys[place].tag)]
    for place in range(block.size):
        block.guesses[place] = <int>first_with(table, block.keys[place].tag)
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
    for place in range(block.size):
        _loaded = keys.text.start[starts[place]] ^ keys.text.start[ends[place]]
    for place in range(block.size):
        key = &block.keys[place]
        if block.guesses[place] != UNKNOWN and not (
            key.word == ends[place] - starts[place]
            and same_text(keys.text.start + starts[place], key.text, key.word)
        ):
            block.guesses[place] = UNKNOWN


cdef inline bint settle_numbers(Packed* keys, Block* block, int* numbers, bint add) noexcept nogil:
    """Write the numbers, with a full search where there is no guess. False if one is UNKNOWN."""
    cdef Py_ssize_t place, number, left = 0
    cdef int[BLOCK] unsettled
    cdef bint all_known = True
    cdef const Key* key
    for place in range(block.size):
        numbers[block.cells[place]], unsettled[left] = block.guesses[place], <int>place
        left += block.guesses[place] == UNKNOWN
    for place in range(left):
        key = &block.keys[unsettled[place]]
        number = pack(keys, key) if add and fits(keys, key) else look_up(keys, key)
        if number >= 0:
            numbers[block.cells[unsettled[place]]] = <int>number
        elif add:
            return False
        else:
            all_known = False
    return all_known
