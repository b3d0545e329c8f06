# Numbering the cells of columns, a block at a time.
#
# A look-up in a large index is two or three cache misses, each needing the one before. So a block
# takes each step for all of its keys, with no branch that waits for memory, and the misses overlap.
#
# On several threads, a piece of a column takes two passes. The threads look its keys up, which
# changes nothing. Then one thread adds the new keys in order, so the numbers are the same as ever.

from libc.stdint cimport uint64_t

from rootward._keys.packed cimport (
    UNKNOWN, Bytes, Key, Packed, fits, is_string, look_up, pack, same_text, set_tag
)
from rootward._keys.sources cimport INTEGERS, KeySource, prefetch_cell, read_cell
from rootward._keys.table cimport HashTable, home, number_in, tag_in
from rootward._base.portable cimport prefetch


cdef enum:
    BLOCK = 256


cdef inline Py_ssize_t number_cells(
    Packed* keys,
    const KeySource* sources,
    Py_ssize_t width,
    int* out,
    Py_ssize_t cells,
    bint add,
    Bytes* scratch,
) noexcept nogil:
    """Stops at a cell that is unknown or cannot be packed, and returns how many came before."""
    cdef Key[BLOCK] block
    cdef Py_ssize_t done = 0, size, place, number
    while done < cells:
        size = read_block(keys, block, sources, width, done, min(cells - done, BLOCK), scratch)
        if size == 0:
            break
        guess_numbers(keys, block, size, out + done)
        for place in range(size):
            if not fits(keys.kind, block[place].kind):
                return done
            if out[done] == UNKNOWN:
                number = pack(keys, &block[place]) if add else look_up(keys, &block[place])
                if number < 0:
                    return done
                out[done] = <int>number
            done += 1
    return done


cdef inline Py_ssize_t read_block(
    const Packed* keys,
    Key* block,
    const KeySource* sources,
    Py_ssize_t width,
    Py_ssize_t first,
    Py_ssize_t size,
    Bytes* scratch,
) noexcept nogil:
    """Read and hash up to `size` cells, and return how many."""
    cdef Py_ssize_t place, row, column
    for column in range(width):
        if sources[column].layout != INTEGERS or sources[column].codes.start != NULL:
            for row in range(first // width, (first + size) // width):
                prefetch_cell(&sources[column], row)
    row, column = first // width, first % width
    scratch.size = 0
    for place in range(size):
        if not read_key(keys, &block[place], &sources[column], row, scratch):
            return place
        column += 1
        if column == width:
            row, column = row + 1, 0
    return size


cdef inline void guess_numbers(
    const Packed* keys, const Key* block, Py_ssize_t size, int* numbers
) noexcept nogil:
    """The numbers of the keys that lie at or next to their home, and UNKNOWN for the others."""
    cdef const HashTable* table = &keys.table
    cdef uint64_t[BLOCK] at_home, beside
    cdef Py_ssize_t place
    cdef size_t start
    cdef uint64_t slot
    if table.count == 0:
        for place in range(size):
            numbers[place] = UNKNOWN
        return
    for place in range(size):
        start = home(table, block[place].tag)
        at_home[place], beside[place] = table.slots[start], table.slots[(start + 1) & table.mask]
    for place in range(size):
        slot = at_home[place] if tag_in(at_home[place]) == block[place].tag else beside[place]
        numbers[place] = <int>number_in(slot if tag_in(slot) == block[place].tag else 0)
    if is_string(keys.kind):
        confirm_texts(keys, block, size, numbers)
    else:
        confirm_integers(table, block, size, numbers)


cdef inline void confirm_integers(
    const HashTable* table, const Key* block, Py_ssize_t size, int* numbers
) noexcept nogil:
    cdef uint64_t[BLOCK] words
    cdef Py_ssize_t place
    for place in range(size):
        words[place] = table.words[max(numbers[place], 0)]
    for place in range(size):
        numbers[place] |= -<int>(words[place] != block[place].word)


cdef inline void confirm_texts(
    const Packed* keys, const Key* block, Py_ssize_t size, int* numbers
) noexcept nogil:
    cdef uint64_t[BLOCK] starts, ends
    cdef Py_ssize_t place, number
    cdef volatile char _loaded  # Some processors drop a prefetch whose page is not at hand.
    for place in range(size):
        number = max(numbers[place], 0)
        starts[place] = keys.table.words[number - (number > 0)] * (number > 0)
        ends[place] = keys.table.words[number]
    for place in range(size):
        _loaded = keys.text.start[starts[place]] ^ keys.text.start[ends[place]]
    for place in range(size):
        if numbers[place] != UNKNOWN and not (
            block[place].kind == keys.kind
            and block[place].word == ends[place] - starts[place]
            and same_text(keys.text.start + starts[place], block[place].text, block[place].word)
        ):
            numbers[place] = UNKNOWN


cdef inline void look_up_cells(
    const Packed* keys,
    const KeySource* sources,
    Py_ssize_t width,
    int* out,
    Py_ssize_t start,
    Py_ssize_t stop,
    Bytes* scratch,
) noexcept nogil:
    """Number the cells whose keys are known, and leave UNKNOWN for the others.

    This changes no key, so several threads can each take some of the cells.
    """
    cdef Key[BLOCK] block
    cdef Py_ssize_t size, place
    while start < stop:
        size = read_block(keys, block, sources, width, start, min(stop - start, BLOCK), scratch)
        if size == 0:
            break
        guess_numbers(keys, block, size, out + start)
        for place in range(size):
            if out[start] == UNKNOWN or not fits(keys.kind, block[place].kind):
                out[start] = <int>look_up(keys, &block[place])
            start += 1
    for place in range(start, stop):
        out[place] = UNKNOWN


cdef inline Py_ssize_t number_unknown_cells(
    Packed* keys,
    const KeySource* sources,
    Py_ssize_t width,
    int* out,
    Py_ssize_t cells,
    bint add,
    Bytes* scratch,
) noexcept nogil:
    """`number_cells`, for the cells that `look_up_cells` left. They are taken in order."""
    cdef Key[BLOCK] block
    cdef Py_ssize_t[BLOCK] places
    cdef Py_ssize_t cell = 0, wanted, size, place, number
    while cell < cells:
        wanted = 0
        while cell < cells and wanted < BLOCK:
            places[wanted] = cell
            wanted += out[cell] == UNKNOWN
            cell += 1
        scratch.size = size = 0
        while size < wanted and read_key(
            keys, &block[size], &sources[places[size] % width], places[size] // width, scratch
        ):
            size += 1
        for place in range(size):
            if not fits(keys.kind, block[place].kind):
                return places[place]
            number = pack(keys, &block[place]) if add else look_up(keys, &block[place])
            if number < 0:
                return places[place]
            out[places[place]] = <int>number
        if size < wanted:  # The scratch was full, or else this cell cannot be packed.
            if size == 0:
                return places[0]
            cell = places[size]
    return cells


cdef inline bint read_key(
    const Packed* keys, Key* key, const KeySource* source, Py_ssize_t row, Bytes* scratch
) noexcept nogil:
    """Read and hash a cell, and start to load its slot."""
    if not read_cell(key, source, row, scratch):
        return False
    set_tag(keys, key)
    if keys.table.count:
        prefetch(&keys.table.slots[home(&keys.table, key.tag)])
    return True
