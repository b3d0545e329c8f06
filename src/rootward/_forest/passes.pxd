# Loops over whole columns, run without the GIL. Each works from `batch.done` up to `stop`.
#
# Another thread may rewrite a column at any time, so each cell is checked as it is read.

from libc.stdint cimport int32_t, uint8_t, uint64_t

from rootward._forest.links cimport (
    FIRST, OVERFLOW, Forest, find, implied, link_of, locate, node, relate, relate_scattered, room,
)
from rootward._base.buffers cimport IntColumn, cell
from rootward._base.portable cimport prefetch, prefetch_outer, unlikely
from rootward._values.arithmetic cimport (
    FIXED, INT, MOD, SETS, SMALL_MOD, VECTOR, XOR, AnyKind, FixedKind, IntKind, ModKind, SetsKind,
    SmallModKind, Tag, VectorKind, XorKind, combine, invert, may_be_wide, reduced, set_identity,
    width_of,
)


cdef enum Status:
    FINE
    BAD_ELEMENT
    OVERFLOWED

cdef enum:
    BLOCK = 1024  # rows taken at a time
    CACHED = 1 << 19  # bytes of nodes that are close enough without prefetching
    UNCACHED = 1 << 25  # and those so far away that waiting for them would clog the inner cache
    LOOKAHEAD = 32  # parents are prefetched this many rows ahead, and nodes twice as many

# A pass's columns, and room for its results. Each pass uses only some of the fields.
cdef struct Batch:
    IntColumn a, b, d
    const uint64_t* claims  # in place of `d`, for values that may be several words
    Py_ssize_t rows, done  # how many there are, and how many are finished
    Py_ssize_t written  # results so far, where a row may give none
    uint8_t* flags
    uint64_t* numbers
    int32_t* roots
    int32_t* elements

ctypedef Status (*Pass)(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil


cdef inline uint64_t read_once(const volatile uint64_t* address) noexcept nogil:
    return address[0]


cdef inline const uint64_t* as_words(
    const IntColumn* source, Py_ssize_t start, Py_ssize_t count, uint64_t* spare
) noexcept nogil:
    """Give cells as words that lie side by side: in place if they do, and otherwise copied."""
    cdef IntColumn column = source[0]
    cdef Py_ssize_t i
    if column.stride == 8 and not column.narrow:
        return <const uint64_t*>column.data + start
    if column.stride == 4 and column.narrow:  # A loop of its own, which is vectorised.
        for i in range(count):
            spare[i] = (<const int32_t*>column.data)[start + i]
    else:
        for i in range(count):
            spare[i] = cell(&column, start + i)
    return spare


cdef inline bint are_elements(
    const Forest* forest, const IntColumn* column, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    cdef uint64_t spare[BLOCK]
    cdef const uint64_t* cells = as_words(column, start, count, spare)
    cdef uint64_t last = forest.count - 1, signs = 0
    cdef Py_ssize_t i
    for i in range(count):
        signs |= cells[i] | (last - cells[i])  # negative if it is below 0 or above the last
    return not signs >> 63


cdef inline bint read_pair(
    const Forest* forest, const Batch* batch, Py_ssize_t* a, Py_ssize_t* b
) noexcept nogil:
    cdef uint64_t x = cell(&batch.a, batch.done), y = cell(&batch.b, batch.done)
    a[0], b[0] = <Py_ssize_t>x, <Py_ssize_t>y
    return x < <uint64_t>forest.count and y < <uint64_t>forest.count


cdef inline void prefetch_ahead(
    const Forest* forest, const IntColumn* column, Py_ssize_t row
) noexcept nogil:
    cdef uint64_t x = cell(column, min(row + LOOKAHEAD, column.rows - 1))
    if x < <uint64_t>forest.count:
        prefetch(link_of(forest, <Py_ssize_t>x))


cdef inline Status check_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t count, a, b
    while batch.done < stop:
        count = min(BLOCK, stop - batch.done)
        if not (
            are_elements(forest, &batch.a, batch.done, count)
            and are_elements(forest, &batch.b, batch.done, count)
        ):
            while batch.done < stop - 1 and read_pair(forest, batch, &a, &b):
                batch.done += 1
            return BAD_ELEMENT
        batch.done += count
    return FINE


cdef inline void prefetch_for(Tag* tag, const Forest* forest, const uint64_t* cells) noexcept nogil:
    """Prefetch the node of a later row, and the parent of a nearer row's."""
    cdef uint64_t last = forest.count - 1
    cdef Py_ssize_t near = <Py_ssize_t>min(read_once(cells + LOOKAHEAD), last)
    cdef const int32_t* later = node(tag, forest, <Py_ssize_t>min(cells[2 * LOOKAHEAD], last))
    if forest.count * forest.node_size > UNCACHED:
        prefetch_outer(later)
    else:
        prefetch(later)
    prefetch(node(tag, forest, max(node(tag, forest, near)[0], 1) - 1))
    if may_be_wide(tag):  # Such a node may end in the next line of the cache.
        prefetch(node(tag, forest, near + 1) - 1)


cdef inline Status relate_in(
    Tag* tag, Forest* shared, Batch* batch, Py_ssize_t stop
) noexcept nogil:
    cdef Forest forest = shared[0]  # A local copy can live in registers.
    cdef uint64_t spare[3][BLOCK + 2 * LOOKAHEAD]
    cdef uint64_t x, y, word = 0
    cdef const uint64_t* claims = NULL
    cdef const uint64_t* d = &word
    cdef Py_ssize_t i, start, count, known, prefetched
    cdef int verdict
    cdef Status status = FINE
    while batch.done < stop and status == FINE:
        start = batch.done
        count = min(BLOCK, stop - start)
        known = min(count + 2 * LOOKAHEAD, batch.rows - start)
        prefetched = known - 2 * LOOKAHEAD if forest.count * forest.node_size > CACHED else 0
        a = as_words(&batch.a, start, known, spare[0])
        b = as_words(&batch.b, start, known, spare[1])
        if may_be_wide(tag):
            claims = batch.claims + start * forest.math.width
        elif Tag is not SetsKind:
            claims = as_words(&batch.d, start, count, spare[2])
        verdicts = batch.flags + start
        for i in range(count):
            x, y = read_once(a + i), read_once(b + i)
            if unlikely(max(x, y) >= <uint64_t>forest.count):
                status, count = BAD_ELEMENT, i
                break
            if i < prefetched:
                prefetch_for(tag, &forest, a + i)
                prefetch_for(tag, &forest, b + i)
            if may_be_wide(tag):
                d = claims + i * forest.math.width
            elif Tag is SmallModKind or Tag is ModKind:
                word = reduced(claims[i], forest.math.modulus)
            elif Tag is not SetsKind:
                word = claims[i]
            verdict = relate(tag, &forest, <Py_ssize_t>x, <Py_ssize_t>y, d)
            if unlikely(verdict == OVERFLOW):
                status, count = OVERFLOWED, i
                break
            verdicts[i] = verdict & 1 if Tag is SetsKind else verdict
        batch.done += count
    shared[0] = forest
    return status


cdef inline Status relate_cached(
    Tag* tag, Forest* shared, Batch* batch, Py_ssize_t stop
) noexcept nogil:
    """Apply rows in a group that cannot overflow, by a leaner loop if the nodes fit the cache.

    There, a row costs little but its branches and its bookkeeping. So this loop has no prefetching
    and no log or ring, and takes whole blocks of scattered rows. The rest go to `relate_in`.
    """
    if shared.logging or shared.ring != NULL or shared.count * shared.node_size > CACHED:
        return relate_in(tag, shared, batch, stop)
    cdef Forest forest = shared[0]
    cdef uint64_t spare[3][BLOCK]
    cdef uint64_t x, y, claim = 0
    cdef const uint64_t* claims = NULL
    cdef Py_ssize_t i, start, done = BLOCK
    cdef int verdict
    forest.logging = forest.frozen_paths = False  # They are, but now the compiler knows it.
    forest.ring = NULL
    while done == BLOCK and stop - batch.done >= BLOCK:
        start = batch.done
        a = as_words(&batch.a, start, BLOCK, spare[0])
        b = as_words(&batch.b, start, BLOCK, spare[1])
        if is_orderly(a) and is_orderly(b):
            break
        if Tag is not SetsKind:
            claims = as_words(&batch.d, start, BLOCK, spare[2])
        verdicts = batch.flags + start
        for i in range(BLOCK):
            x, y = read_once(a + i), read_once(b + i)
            if unlikely(max(x, y) >= <uint64_t>forest.count):
                done = i
                break
            if Tag is SmallModKind or Tag is ModKind:
                claim = reduced(claims[i], forest.math.modulus)
            elif Tag is not SetsKind:
                claim = claims[i]
            verdict = relate_scattered(tag, &forest, <Py_ssize_t>x, <Py_ssize_t>y, &claim)
            verdicts[i] = verdict & 1 if Tag is SetsKind else verdict
        batch.done += done
    shared.n_sets, shared.rows = forest.n_sets, forest.rows
    return relate_in(tag, shared, batch, stop)


cdef inline bint is_orderly(const uint64_t* cells) noexcept nogil:
    """Tell whether the first few cells are close together, as in a chain or a grid."""
    cdef Py_ssize_t i
    # The branches of such rows repeat, and so are predicted.
    cdef uint64_t near = 8  # Random elements are almost never this close, three times running.
    for i in range(1, 4):
        if cells[i] - cells[0] + near > 2 * near:  # Unsigned, a negative difference is large too.
            return False
    return True


cdef inline Status relate_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if forest.math.kind == SETS:
        return relate_cached(<SetsKind*>NULL, forest, batch, stop)
    if forest.math.kind == SMALL_MOD:
        return relate_cached(<SmallModKind*>NULL, forest, batch, stop)
    if forest.math.kind == MOD:
        return relate_cached(<ModKind*>NULL, forest, batch, stop)
    if forest.math.kind == XOR:
        return relate_cached(<XorKind*>NULL, forest, batch, stop)
    if forest.math.kind == INT:
        return relate_in(<IntKind*>NULL, forest, batch, stop)
    if forest.math.kind == VECTOR:
        return relate_in(<VectorKind*>NULL, forest, batch, stop)
    if forest.math.kind == FIXED:
        return relate_in(<FixedKind*>NULL, forest, batch, stop)
    return relate_in(<AnyKind*>NULL, forest, batch, stop)


cdef inline Status find_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, same
    while batch.done < stop:
        if not read_pair(forest, batch, &a, &same):
            return BAD_ELEMENT
        prefetch_ahead(forest, &batch.a, batch.done)
        batch.numbers[batch.done] = find(forest, a)
        batch.done += 1
    return FINE


cdef inline Status connected_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, b
    while batch.done < stop:
        if not read_pair(forest, batch, &a, &b):
            return BAD_ELEMENT
        prefetch_ahead(forest, &batch.a, batch.done)
        prefetch_ahead(forest, &batch.b, batch.done)
        batch.flags[batch.done] = find(forest, a) == find(forest, b)
        batch.done += 1
    return FINE


cdef inline Status diffs_in(Tag* tag, Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, b, width = width_of(tag, &forest.math)
    cdef int related
    cdef Forest local = forest[0]
    while batch.done < stop:
        if not read_pair(forest, batch, &a, &b):
            return BAD_ELEMENT
        prefetch_ahead(forest, &batch.a, batch.done)
        prefetch_ahead(forest, &batch.b, batch.done)
        related = implied(tag, &local, a, b, batch.numbers + batch.done * width)
        if related == OVERFLOW:
            return OVERFLOWED
        batch.flags[batch.done] = related
        batch.done += 1
    return FINE


cdef inline Status diff_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if forest.math.kind == INT:
        return diffs_in(<IntKind*>NULL, forest, batch, stop)
    if forest.math.kind == SMALL_MOD:
        return diffs_in(<SmallModKind*>NULL, forest, batch, stop)
    return diffs_in(<AnyKind*>NULL, forest, batch, stop)


cdef inline Status label_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    """Number each element's set.

    `flags` starts zeroed, and marks the roots whose slot in `numbers` holds their label.
    """
    cdef uint64_t* labels = batch.numbers
    cdef uint8_t* seen = batch.flags
    cdef Py_ssize_t x, root
    for x in range(batch.done, stop):
        root = find(forest, x)
        if not seen[root]:
            seen[root] = True
            labels[root] = batch.written
            batch.written += 1
        labels[x] = labels[root]
    batch.done = stop
    return FINE


cdef inline Status values_in(
    Tag* tag, Forest* forest, Batch* batch, Py_ssize_t stop
) noexcept nogil:
    """Give each element a value, with the identity for the first of each set.

    `flags` starts zeroed, and marks the roots whose slot in `numbers` holds their value.
    """
    cdef uint64_t word = 0
    cdef uint64_t* offset = room(tag, forest, FIRST, &word)
    cdef uint64_t* values = batch.numbers
    cdef uint8_t* seen = batch.flags
    cdef Py_ssize_t x, root, width = width_of(tag, &forest.math)
    for x in range(batch.done, stop):
        root = locate(tag, forest, x, offset)
        if root == OVERFLOW:
            return OVERFLOWED
        if not seen[root]:
            seen[root] = True
            if invert(tag, &forest.math, offset, values + root * width):
                return OVERFLOWED
            set_identity(tag, &forest.math, values + x * width)
        elif combine(tag, &forest.math, values + root * width, offset, values + x * width):
            return OVERFLOWED
    batch.done = stop
    return FINE


cdef inline Status value_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if forest.math.kind == INT:
        return values_in(<IntKind*>NULL, forest, batch, stop)
    if forest.math.kind == SMALL_MOD:
        return values_in(<SmallModKind*>NULL, forest, batch, stop)
    return values_in(<AnyKind*>NULL, forest, batch, stop)


cdef inline Status flatten_rows(Forest* forest, Batch* batch, Py_ssize_t stop) noexcept nogil:
    """Write one statement from its root to each element that has a parent."""
    cdef Py_ssize_t x, root
    for x in range(batch.done, stop):
        if link_of(forest, x)[0] > 0:
            root = locate(
                <AnyKind*>NULL, forest, x, batch.numbers + batch.written * forest.math.width
            )
            if root == OVERFLOW:
                return OVERFLOWED
            batch.roots[batch.written] = <int32_t>root
            batch.elements[batch.written] = <int32_t>x
            batch.written += 1
    batch.done = stop
    return FINE
