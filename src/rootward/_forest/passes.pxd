# Loops over whole columns, run without the GIL. Each works from `batch.done` up to `stop`.
#
# Another thread may rewrite a column at any time, so each cell is checked as it is read.

from libc.stdint cimport int32_t, uint8_t, uint64_t

from rootward._forest.links cimport (
    FIRST, OVERFLOW, Tree, find, implied, link_of, locate, node, parent_or_self, relate, room,
)
from rootward._native.buffers cimport Column, cell
from rootward._native.portable cimport prefetch, unlikely
from rootward._values.arithmetic cimport (
    INT, MOD, SETS, SMALL_MOD, XOR, AnyKind, IntKind, ModKind, SetsKind, SmallModKind, Tag,
    XorKind, combine, invert, reduced, set_identity, width_of,
)


cdef enum Status:
    FINE
    BAD_ELEMENT
    OVERFLOWED

cdef enum:
    BLOCK = 1024  # rows copied to the stack at a time
    LOOKAHEAD = 16  # parents are prefetched this many rows ahead, and nodes twice as many

cdef struct Batch:
    Column a, b, d
    const uint64_t* claims  # in place of `d`, for values that may be several words
    Py_ssize_t rows, done, written
    uint8_t* flags
    uint64_t* numbers
    int32_t* roots
    int32_t* elements

ctypedef Status (*Pass)(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil


cdef inline bint copy_elements(
    const Tree* tree, const Column* source, Py_ssize_t start, Py_ssize_t count, int32_t* target
) noexcept nogil:
    """Copy `count` cells, and return whether all were elements."""
    cdef Column column = source[0]
    cdef uint64_t last = tree.count - 1, element, signs = 0
    cdef Py_ssize_t i
    for i in range(count):
        element = cell(&column, start + i)
        signs |= element | (last - element)
        target[i] = <int32_t>element
    return not signs >> 63


cdef inline bint read_pair(
    const Tree* tree, const Batch* batch, Py_ssize_t* a, Py_ssize_t* b
) noexcept nogil:
    cdef uint64_t x = cell(&batch.a, batch.done), y = cell(&batch.b, batch.done)
    a[0], b[0] = <Py_ssize_t>x, <Py_ssize_t>y
    return x < <uint64_t>tree.count and y < <uint64_t>tree.count


cdef inline void prefetch_ahead(
    const Tree* tree, const Column* column, Py_ssize_t row
) noexcept nogil:
    cdef uint64_t x = cell(column, min(row + LOOKAHEAD, column.rows - 1))
    if x < <uint64_t>tree.count:
        prefetch(link_of(tree, <Py_ssize_t>x))


cdef inline Status check_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef int32_t scratch[BLOCK]
    cdef Py_ssize_t count, a, b
    while batch.done < stop:
        count = min(BLOCK, stop - batch.done)
        if not (
            copy_elements(tree, &batch.a, batch.done, count, scratch)
            and copy_elements(tree, &batch.b, batch.done, count, scratch)
        ):
            while batch.done < stop - 1 and read_pair(tree, batch, &a, &b):
                batch.done += 1
            return BAD_ELEMENT
        batch.done += count
    return FINE


cdef inline Status relate_blocks(
    Tag* tag, Tree* shared, Batch* batch, Py_ssize_t stop
) noexcept nogil:
    cdef Tree tree = shared[0]  # A local copy can live in registers.
    cdef Column claims = batch.d
    cdef int32_t a[BLOCK + 2 * LOOKAHEAD]
    cdef int32_t b[BLOCK + 2 * LOOKAHEAD]
    cdef uint64_t word = 0
    cdef const uint64_t* d = &word
    cdef uint8_t* verdicts
    cdef Py_ssize_t i, start, count, known
    cdef int verdict
    cdef Status status = FINE
    while batch.done < stop and status == FINE:
        start = batch.done
        count = min(BLOCK, stop - start)
        known = min(count + 2 * LOOKAHEAD, batch.rows - start)
        if not (
            copy_elements(shared, &batch.a, start, known, a)
            and copy_elements(shared, &batch.b, start, known, b)
        ):
            status = BAD_ELEMENT
            break
        for i in range(known, count + 2 * LOOKAHEAD):
            a[i] = b[i] = 0
        verdicts = batch.flags + start
        for i in range(count):
            prefetch(node(tag, &tree, a[i + 2 * LOOKAHEAD]))
            prefetch(node(tag, &tree, b[i + 2 * LOOKAHEAD]))
            prefetch(node(tag, &tree, parent_or_self(node(tag, &tree, a[i + LOOKAHEAD])[0], 0)))
            prefetch(node(tag, &tree, parent_or_self(node(tag, &tree, b[i + LOOKAHEAD])[0], 0)))
            if Tag is AnyKind:
                d = batch.claims + (start + i) * tree.math.width
            elif Tag is SmallModKind or Tag is ModKind:
                word = reduced(cell(&claims, start + i), tree.math.modulus)
            elif Tag is not SetsKind:
                word = cell(&claims, start + i)
            verdict = relate(tag, &tree, a[i], b[i], d)
            if unlikely(verdict == OVERFLOW):
                status, count = OVERFLOWED, i
                break
            verdicts[i] = verdict & 1 if Tag is SetsKind else verdict
        batch.done += count
    shared[0] = tree
    return status


cdef inline Status relate_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if tree.math.kind == SETS:
        return relate_blocks(<SetsKind*>NULL, tree, batch, stop)
    if tree.math.kind == SMALL_MOD:
        return relate_blocks(<SmallModKind*>NULL, tree, batch, stop)
    if tree.math.kind == INT:
        return relate_blocks(<IntKind*>NULL, tree, batch, stop)
    if tree.math.kind == MOD:
        return relate_blocks(<ModKind*>NULL, tree, batch, stop)
    if tree.math.kind == XOR:
        return relate_blocks(<XorKind*>NULL, tree, batch, stop)
    return relate_blocks(<AnyKind*>NULL, tree, batch, stop)


cdef inline Status find_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, same
    while batch.done < stop:
        if not read_pair(tree, batch, &a, &same):
            return BAD_ELEMENT
        prefetch_ahead(tree, &batch.a, batch.done)
        batch.numbers[batch.done] = find(tree, a)
        batch.done += 1
    return FINE


cdef inline Status connected_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, b
    while batch.done < stop:
        if not read_pair(tree, batch, &a, &b):
            return BAD_ELEMENT
        prefetch_ahead(tree, &batch.a, batch.done)
        prefetch_ahead(tree, &batch.b, batch.done)
        batch.flags[batch.done] = find(tree, a) == find(tree, b)
        batch.done += 1
    return FINE


cdef inline Status diffs_in(Tag* tag, Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t a, b, width = width_of(tag, &tree.math)
    cdef int related
    while batch.done < stop:
        if not read_pair(tree, batch, &a, &b):
            return BAD_ELEMENT
        prefetch_ahead(tree, &batch.a, batch.done)
        prefetch_ahead(tree, &batch.b, batch.done)
        related = implied(tag, tree, a, b, batch.numbers + batch.done * width)
        if related == OVERFLOW:
            return OVERFLOWED
        batch.flags[batch.done] = related
        batch.done += 1
    return FINE


cdef inline Status diff_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if tree.math.kind == INT:
        return diffs_in(<IntKind*>NULL, tree, batch, stop)
    if tree.math.kind == SMALL_MOD:
        return diffs_in(<SmallModKind*>NULL, tree, batch, stop)
    return diffs_in(<AnyKind*>NULL, tree, batch, stop)


cdef inline Status label_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    """`flags` starts zeroed, and marks the roots whose slot in `numbers` holds their label."""
    cdef uint64_t* labels = batch.numbers
    cdef uint8_t* seen = batch.flags
    cdef Py_ssize_t x, root
    for x in range(batch.done, stop):
        root = find(tree, x)
        if not seen[root]:
            seen[root] = True
            labels[root] = batch.written
            batch.written += 1
        labels[x] = labels[root]
    batch.done = stop
    return FINE


cdef inline Status values_in(Tag* tag, Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    """`flags` starts zeroed, and marks the roots whose slot in `numbers` holds their value."""
    cdef uint64_t word = 0
    cdef uint64_t* offset = room(tag, tree, FIRST, &word)
    cdef uint64_t* values = batch.numbers
    cdef uint8_t* seen = batch.flags
    cdef Py_ssize_t x, root, width = width_of(tag, &tree.math)
    for x in range(batch.done, stop):
        root = locate(tag, tree, x, offset)
        if root == OVERFLOW:
            return OVERFLOWED
        if not seen[root]:
            seen[root] = True
            if invert(tag, &tree.math, offset, values + root * width):
                return OVERFLOWED
            set_identity(tag, &tree.math, values + x * width)
        elif combine(tag, &tree.math, values + root * width, offset, values + x * width):
            return OVERFLOWED
    batch.done = stop
    return FINE


cdef inline Status value_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    if tree.math.kind == INT:
        return values_in(<IntKind*>NULL, tree, batch, stop)
    if tree.math.kind == SMALL_MOD:
        return values_in(<SmallModKind*>NULL, tree, batch, stop)
    return values_in(<AnyKind*>NULL, tree, batch, stop)


cdef inline Status flatten_rows(Tree* tree, Batch* batch, Py_ssize_t stop) noexcept nogil:
    """One statement from its root to each element that has a parent."""
    cdef Py_ssize_t x, root
    for x in range(batch.done, stop):
        if link_of(tree, x)[0] > 0:
            root = locate(<AnyKind*>NULL, tree, x, batch.numbers + batch.written * tree.math.width)
            if root == OVERFLOW:
                return OVERFLOWED
            batch.roots[batch.written] = <int32_t>root
            batch.elements[batch.written] = <int32_t>x
            batch.written += 1
    batch.done = stop
    return FINE
