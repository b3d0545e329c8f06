# Group arithmetic, find and link, written once for every node type.
#
# Union by size with path splitting (Tarjan and van Leeuwen, 1984).
# A positive `link` is the parent plus one; otherwise the node is a root and `link` is one minus
# its set's size. `value[x] = value[parent] + offset`, and a root's offset is 0. So zeroed memory
# is a forest of single elements, and pages that are never used cost nothing.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from rootward._native.portable cimport unlikely


cdef enum Kind:
    SETS
    SMALL_MOD
    MOD
    INT
    XOR

cdef enum:
    CONFLICT = 0
    NEW = 1
    REDUNDANT = 2
    OVERFLOW = -1  # In place of a verdict or a root. Nothing has changed.

cdef struct SetNode:
    int32_t link

cdef struct SmallModNode:
    int32_t link
    uint32_t offset

cdef struct ModNode:
    int32_t link
    uint64_t offset

cdef struct IntNode:
    int32_t link
    uint64_t offset  # two's complement

cdef struct XorNode:
    int32_t link
    uint64_t offset

ctypedef fused Node:
    SetNode
    SmallModNode
    ModNode
    IntNode
    XorNode

# An accepted statement and the link that it made.
cdef struct Entry:
    int64_t row
    uint64_t d
    int32_t a, b, root, child, child_size

cdef struct Tree:
    char* nodes
    Kind kind
    uint64_t modulus
    Py_ssize_t node_size, count, capacity, n_sets
    int64_t rows
    bint frozen_paths  # while a checkpoint is open: a rollback needs the links as they were made
    bint logging
    Entry* log
    Py_ssize_t log_length, log_capacity


cdef inline bint add(
    Node* _tag, uint64_t modulus, uint64_t x, uint64_t y, uint64_t* result
) noexcept nogil:
    """Store x + y, and return whether it overflowed."""
    cdef uint64_t total = x + y
    if Node is SmallModNode or Node is ModNode:
        total = min(total, total - modulus)  # The second wraps around unless it is needed.
    elif Node is XorNode:
        total = x ^ y
    result[0] = total
    if Node is IntNode:
        return ((x ^ total) & (y ^ total)) >> 63
    else:
        return False


cdef inline bint subtract(
    Node* _tag, uint64_t modulus, uint64_t x, uint64_t y, uint64_t* result
) noexcept nogil:
    """Store x - y, and return whether it overflowed."""
    cdef uint64_t gap = x - y
    if Node is SmallModNode or Node is ModNode:
        gap = min(gap, gap + modulus)
    elif Node is XorNode:
        gap = x ^ y
    result[0] = gap
    if Node is IntNode:
        return ((x ^ y) & (x ^ gap)) >> 63
    else:
        return False


cdef inline Py_ssize_t parent_or_self(int32_t link, Py_ssize_t x) noexcept nogil:
    return <Py_ssize_t>link - 1 if link > 0 else x


cdef inline Py_ssize_t climb(
    Node* nodes, const Tree* tree, Py_ssize_t x, uint64_t* offset
) noexcept nogil:
    """The root of x, and x's offset from it.

    Roots and their children take the same branch: telling them apart is what the processor
    would most often mispredict.
    """
    cdef Py_ssize_t parent = parent_or_self(nodes[x].link, x)
    cdef uint64_t total = 0, shortcut = 0
    if Node is not SetNode:
        total = nodes[x].offset
    while nodes[parent].link > 0:
        if Node is not SetNode:
            if unlikely(
                add(nodes, tree.modulus, total, nodes[parent].offset, &total)
                | add(nodes, tree.modulus, nodes[x].offset, nodes[parent].offset, &shortcut)
            ):
                return OVERFLOW
        if not tree.frozen_paths:
            nodes[x].link = nodes[parent].link
            if Node is not SetNode:
                nodes[x].offset = shortcut
        x = parent
        parent = nodes[parent].link - 1
    offset[0] = total
    return parent


cdef inline int relate(
    Node* nodes, Tree* tree, Py_ssize_t a, Py_ssize_t b, uint64_t d
) noexcept nogil:
    """Apply `value[b] = value[a] + d`. While logging, the log must have room for one entry."""
    cdef uint64_t offset_a = 0, offset_b = 0, offset = 0, inverse = 0
    cdef Py_ssize_t root = climb(nodes, tree, a, &offset_a)
    cdef Py_ssize_t child = climb(nodes, tree, b, &offset_b)
    if Node is IntNode:
        if unlikely((root | child) < 0):
            return OVERFLOW

    # Where the statement puts b, measured from a's root.
    cdef bint overflowed = add(nodes, tree.modulus, offset_a, d, &offset)
    if root == child:
        tree.rows += 1
        return REDUNDANT * ((offset == offset_b) & (not overflowed))

    cdef int32_t root_link = nodes[root].link, child_link = nodes[child].link
    cdef bint turned = child_link < root_link
    overflowed |= subtract(nodes, tree.modulus, offset, offset_b, &offset)
    overflowed |= subtract(nodes, tree.modulus, 0, offset, &inverse) & turned
    if unlikely(overflowed):
        return OVERFLOW
    if turned:
        root, child, offset = child, root, inverse
    if unlikely(tree.logging):
        tree.log[tree.log_length] = Entry(
            tree.rows, d, <int32_t>a, <int32_t>b, <int32_t>root, <int32_t>child,
            1 - nodes[child].link,
        )
        tree.log_length += 1
    nodes[root].link = root_link + child_link - 1
    nodes[child].link = <int32_t>root + 1
    if Node is not SetNode:
        nodes[child].offset = offset
    tree.n_sets -= 1
    tree.rows += 1
    return NEW


# The rest picks the node type at run time, for callers that are not specialised.

cdef inline int32_t* link_of(const Tree* tree, Py_ssize_t x) noexcept nogil:
    return <int32_t*>(tree.nodes + x * tree.node_size)


cdef inline uint64_t offset_of(const Tree* tree, Py_ssize_t x) noexcept nogil:
    if tree.kind == SMALL_MOD:
        return (<SmallModNode*>tree.nodes)[x].offset
    return (<IntNode*>tree.nodes)[x].offset


cdef inline Py_ssize_t find(const Tree* tree, Py_ssize_t x) noexcept nogil:
    """The root alone. This leaves offsets unread, so it cannot overflow."""
    cdef uint64_t unused
    if tree.kind == SETS:
        return climb(<SetNode*>tree.nodes, tree, x, &unused)
    x = parent_or_self(link_of(tree, x)[0], x)
    while link_of(tree, x)[0] > 0:
        x = link_of(tree, x)[0] - 1
    return x


cdef inline Py_ssize_t size_of(const Tree* tree, Py_ssize_t root) noexcept nogil:
    return 1 - <Py_ssize_t>link_of(tree, root)[0]


cdef inline bint join(Tree* tree, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return relate(<SetNode*>tree.nodes, tree, a, b, 0) == NEW


cdef inline Py_ssize_t locate(const Tree* tree, Py_ssize_t x, uint64_t* offset) noexcept nogil:
    if tree.kind == SMALL_MOD:
        return climb(<SmallModNode*>tree.nodes, tree, x, offset)
    if tree.kind == INT:
        return climb(<IntNode*>tree.nodes, tree, x, offset)
    if tree.kind == MOD:
        return climb(<ModNode*>tree.nodes, tree, x, offset)
    if tree.kind == XOR:
        return climb(<XorNode*>tree.nodes, tree, x, offset)
    return climb(<SetNode*>tree.nodes, tree, x, offset)


cdef inline int relate_any(Tree* tree, Py_ssize_t a, Py_ssize_t b, uint64_t d) noexcept nogil:
    if tree.kind == SMALL_MOD:
        return relate(<SmallModNode*>tree.nodes, tree, a, b, d)
    if tree.kind == INT:
        return relate(<IntNode*>tree.nodes, tree, a, b, d)
    if tree.kind == MOD:
        return relate(<ModNode*>tree.nodes, tree, a, b, d)
    return relate(<XorNode*>tree.nodes, tree, a, b, d)


cdef inline bint subtract_any(
    const Tree* tree, uint64_t x, uint64_t y, uint64_t* result
) noexcept nogil:
    if tree.kind == INT:
        return subtract(<IntNode*>NULL, 0, x, y, result)
    if tree.kind == XOR:
        return subtract(<XorNode*>NULL, 0, x, y, result)
    return subtract(<ModNode*>NULL, tree.modulus, x, y, result)


cdef inline uint64_t reduced(int64_t d, uint64_t modulus) noexcept nogil:
    if <uint64_t>d < modulus:
        return d
    d %= <int64_t>modulus
    return d + <int64_t>modulus if d < 0 else d


cdef inline void unlink(Tree* tree, const Entry* entry) noexcept nogil:
    link_of(tree, entry.root)[0] += entry.child_size
    link_of(tree, entry.child)[0] = 1 - entry.child_size
    if tree.kind == SMALL_MOD:
        (<SmallModNode*>tree.nodes)[entry.child].offset = 0
    elif tree.kind != SETS:
        (<IntNode*>tree.nodes)[entry.child].offset = 0
    tree.n_sets += 1
