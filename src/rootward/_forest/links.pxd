# Find and link, written once for every storage.
#
# Union by size with path splitting (Tarjan and van Leeuwen, 1984). A node is a 32-bit link and
# then an offset. A positive link is the parent plus one; otherwise the node is a root and its
# link is one minus its set's size. `value[x] = value[parent] + offset`, and a root's offset is
# all zero. So zeroed memory is a forest of single elements, and unused pages cost nothing.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from rootward._base.portable cimport unlikely
from rootward._values.arithmetic cimport (
    INT, RATIO, SETS, SMALL_MOD, AnyKind, Arithmetic, IntKind, Kind, SetsKind, SmallModKind, Tag,
    agree, combine, copy_value, difference, invert, kind_of, may_be_wide, set_identity, width_of,
)


cdef enum:
    CONFLICT = 0
    NEW = 1
    REDUNDANT = 2
    OVERFLOW = -1  # In place of a verdict or a root: too big for C. Nothing has changed.

cdef enum:
    APART = 0
    RELATED = 1

# The places in `Forest.scratch`, each of which holds one value.
cdef enum:
    CLAIM
    FIRST
    SECOND
    SHORTCUT
    SCRATCH_VALUES

# An accepted statement and the link that it made.
cdef struct LogEntry:
    int64_t row
    int32_t a, b, root, child, child_size, size

cdef struct Forest:
    char* nodes
    Arithmetic math
    Py_ssize_t node_size, count, capacity, n_sets
    int64_t rows
    bint frozen_paths  # A rollback needs the links as they were made, and so does rounding.
    bint logging
    LogEntry* log
    uint64_t* log_claims
    Py_ssize_t log_length, log_capacity
    uint64_t* scratch
    int32_t* ring  # See `next_in_ring`. NULL until the members of a set are asked for.


cdef inline Py_ssize_t node_size(Kind kind, Py_ssize_t width) noexcept nogil:
    return 4 if kind == SETS else 8 if kind == SMALL_MOD else 8 + 8 * width


cdef inline int32_t* node(Tag* tag, const Forest* forest, Py_ssize_t x) noexcept nogil:
    if may_be_wide(tag):
        return <int32_t*>(forest.nodes + x * forest.node_size)
    return <int32_t*>(forest.nodes + x * node_size(kind_of(tag, NULL), 1))


cdef inline const uint64_t* offset_in(
    Tag* tag, const Forest* forest, const int32_t* at, uint64_t* spare
) noexcept nogil:
    """Point to a node's offset: in place if it can be, and otherwise in two spare words."""
    cdef Kind kind = kind_of(tag, &forest.math)
    if kind == SMALL_MOD:
        spare[0] = <uint32_t>at[1]
    elif kind == RATIO and not (<const uint64_t*>at)[1]:
        set_identity(tag, &forest.math, spare)
    elif kind != SETS:
        return <const uint64_t*>at + 1
    return spare


cdef inline void set_offset(
    Tag* tag, const Forest* forest, int32_t* at, const uint64_t* offset
) noexcept nogil:
    cdef Kind kind = kind_of(tag, &forest.math)
    if kind == SMALL_MOD:
        at[1] = <int32_t><uint32_t>offset[0]
    elif kind != SETS:
        copy_value(tag, &forest.math, offset, <uint64_t*>at + 1)


cdef inline uint64_t* room(
    Tag* tag, const Forest* forest, int place, uint64_t* word
) noexcept nogil:
    """Choose room for a value. If that is one word, a local one can stay in a register."""
    return forest.scratch + place * forest.math.width if may_be_wide(tag) else word


cdef inline Py_ssize_t parent_or_self(int32_t link, Py_ssize_t x) noexcept nogil:
    """Give x's parent, or x for a root.

    It is by arithmetic, since a branch would often be mispredicted. A root's `parent` below is
    negative, so its sign bit makes a mask of all ones, which picks x.
    """
    cdef int64_t parent = <int64_t>link - 1
    return <Py_ssize_t>(parent ^ (parent ^ x) & -(<uint64_t>parent >> 63))


cdef inline Py_ssize_t locate(
    Tag* tag, const Forest* forest, Py_ssize_t x, uint64_t* total
) noexcept nogil:
    """Find the root of x, and store x's offset from it.

    Roots and their children take the same branch: telling them apart is what the processor
    would most often mispredict.
    """
    cdef uint64_t spare[4]
    cdef uint64_t word = 0
    cdef uint64_t* shortcut = room(tag, forest, SHORTCUT, &word)
    cdef const uint64_t* step
    cdef int32_t* here = node(tag, forest, x)
    cdef Py_ssize_t parent = parent_or_self(here[0], x)
    cdef int32_t* above = node(tag, forest, parent)
    copy_value(tag, &forest.math, offset_in(tag, forest, here, spare), total)
    while above[0] > 0:
        step = offset_in(tag, forest, above, spare)
        if unlikely(combine(tag, &forest.math, step, total, total)):
            return OVERFLOW
        if not forest.frozen_paths:
            if unlikely(
                combine(tag, &forest.math, step, offset_in(tag, forest, here, spare + 2), shortcut)
            ):
                return OVERFLOW
            here[0] = above[0]
            set_offset(tag, forest, here, shortcut)
        parent = above[0] - 1
        here, above = above, node(tag, forest, parent)
    return parent


cdef inline Py_ssize_t next_in_ring(const Forest* forest, Py_ssize_t x) noexcept nogil:
    """Give the member after x in the circular list of its set.

    The ring holds that member xor x, so that here too zeroed memory means single elements.
    """
    return forest.ring[x] ^ x


cdef inline void splice(const Forest* forest, Py_ssize_t x, Py_ssize_t y) noexcept nogil:
    """Exchange two members' successors. That joins their rings, and doing it again parts them."""
    cdef Py_ssize_t after_x = next_in_ring(forest, x), after_y = next_in_ring(forest, y)
    forest.ring[x], forest.ring[y] = <int32_t>(after_y ^ x), <int32_t>(after_x ^ y)


cdef inline void link(
    Tag* tag, Forest* forest, Py_ssize_t a, Py_ssize_t b, const uint64_t* d,
    Py_ssize_t root, Py_ssize_t child, const uint64_t* offset,
) noexcept nogil:
    """Hang one root under another, for a statement. While logging, the log must have room."""
    cdef int32_t* upper = node(tag, forest, root)
    cdef int32_t* lower = node(tag, forest, child)
    cdef int32_t merged = upper[0] + lower[0] - 1
    if unlikely(forest.logging):
        forest.log[forest.log_length] = LogEntry(
            forest.rows, <int32_t>a, <int32_t>b, <int32_t>root, <int32_t>child,
            1 - lower[0], 1 - merged,
        )
        copy_value(
            tag, &forest.math, d,
            forest.log_claims + forest.log_length * width_of(tag, &forest.math),
        )
        forest.log_length += 1
    if unlikely(forest.ring != NULL):
        splice(forest, root, child)
    upper[0], lower[0] = merged, <int32_t>root + 1
    set_offset(tag, forest, lower, offset)
    forest.n_sets -= 1
    forest.rows += 1


cdef inline int relate(
    Tag* tag, Forest* forest, Py_ssize_t a, Py_ssize_t b, const uint64_t* d
) noexcept nogil:
    """Apply `value[b] = value[a] + d`, and return the verdict."""
    return find_and_link(tag, forest, a, b, d, False)


cdef inline int relate_scattered(
    Tag* tag, Forest* forest, Py_ssize_t a, Py_ssize_t b, const uint64_t* d
) noexcept nogil:
    """Apply a statement among rows in no order, in a one-word group that cannot overflow."""
    return find_and_link(tag, forest, a, b, d, True)


cdef inline int find_and_link(
    Tag* tag, Forest* forest, Py_ssize_t a, Py_ssize_t b, const uint64_t* d, bint is_scattered
) noexcept nogil:
    cdef Py_ssize_t swap, traded
    cdef uint64_t word_a = 0, word_b = 0
    cdef uint64_t* first = room(tag, forest, FIRST, &word_a)
    cdef uint64_t* second = room(tag, forest, SECOND, &word_b)
    cdef Py_ssize_t root = locate(tag, forest, a, first)
    cdef Py_ssize_t child = locate(tag, forest, b, second)
    if Tag is IntKind or may_be_wide(tag):
        if unlikely((root | child) < 0):
            return OVERFLOW
    if root == child:
        if unlikely(difference(tag, &forest.math, first, second, first)):
            return OVERFLOW
        forest.rows += 1
        return REDUNDANT * agree(tag, &forest.math, d, first)

    cdef bint overflowed = combine(tag, &forest.math, first, d, first)
    overflowed |= difference(tag, &forest.math, second, first, first)
    # The larger set's root stays root. Among scattered rows a branch on that is often mispredicted.
    # In a chain it never is, and choosing by arithmetic would make each row wait for the last.
    if is_scattered:
        # A mask of all ones, or 0.
        swap = -<Py_ssize_t>(node(tag, forest, child)[0] < node(tag, forest, root)[0])
        invert(tag, &forest.math, first, second)
        first[0] ^= (first[0] ^ second[0]) & swap
        traded = (root ^ child) & swap
        root, child = root ^ traded, child ^ traded
    elif node(tag, forest, child)[0] < node(tag, forest, root)[0]:
        overflowed |= invert(tag, &forest.math, first, first)
        root, child = child, root
    if unlikely(overflowed):
        return OVERFLOW
    link(tag, forest, a, b, d, root, child, first)
    return NEW


cdef inline int relate_one(Forest* forest, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """Apply a statement whose value is in the scratch place `CLAIM`."""
    if forest.math.kind == INT:
        return relate(<IntKind*>NULL, forest, a, b, forest.scratch)
    if forest.math.kind == SMALL_MOD:
        return relate(<SmallModKind*>NULL, forest, a, b, forest.scratch)
    return relate(<AnyKind*>NULL, forest, a, b, forest.scratch)


cdef inline bint join(Forest* forest, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return relate(<SetsKind*>NULL, forest, a, b, NULL) == NEW


cdef inline int implied(
    Tag* tag, const Forest* forest, Py_ssize_t a, Py_ssize_t b, uint64_t* result
) noexcept nogil:
    """Store the d from a to b, or the identity. Returns APART, RELATED or OVERFLOW."""
    cdef uint64_t word_a = 0, word_b = 0
    cdef uint64_t* first = room(tag, forest, FIRST, &word_a)
    cdef uint64_t* second = room(tag, forest, SECOND, &word_b)
    cdef Py_ssize_t root = locate(tag, forest, a, first), other = locate(tag, forest, b, second)
    if unlikely((root | other) < 0):
        return OVERFLOW
    if root != other or a == b:
        set_identity(tag, &forest.math, result)
    elif unlikely(difference(tag, &forest.math, first, second, result)):
        return OVERFLOW
    return root == other


cdef inline int32_t* link_of(const Forest* forest, Py_ssize_t x) noexcept nogil:
    return node(<AnyKind*>NULL, forest, x)


cdef inline Py_ssize_t find(const Forest* forest, Py_ssize_t x) noexcept nogil:
    """Find the root of x. This leaves offsets unread, so it cannot overflow."""
    cdef uint64_t unused = 0
    if forest.math.kind == SETS:
        return locate(<SetsKind*>NULL, forest, x, &unused)
    x = parent_or_self(link_of(forest, x)[0], x)
    while link_of(forest, x)[0] > 0:
        x = link_of(forest, x)[0] - 1
    return x


cdef inline Py_ssize_t size_of(const Forest* forest, Py_ssize_t root) noexcept nogil:
    return 1 - <Py_ssize_t>link_of(forest, root)[0]


cdef inline void unlink(Forest* forest, const LogEntry* entry) noexcept nogil:
    """Undo the newest link that has not been undone."""
    memset(link_of(forest, entry.child), 0, forest.node_size)
    link_of(forest, entry.child)[0] = 1 - entry.child_size
    link_of(forest, entry.root)[0] += entry.child_size
    forest.n_sets += 1
    if forest.ring != NULL:
        splice(forest, entry.root, entry.child)
