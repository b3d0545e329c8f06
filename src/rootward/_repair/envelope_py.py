"""The highest shifts, none above the present ones, under which all the rows of a graph hold.

Rows with bounds are difference constraints, so this is a problem of shortest paths, and it has no
solution exactly if some loop has negative length. The method is Bellman and Ford's, with Tarjan's
subtree disassembly (1981): when an element falls, those that it had dragged down leave the tree of
shortest paths, since each is about to fall again. That spares their scans, and finds a negative
loop the moment that it closes. It is quadratic at worst, and takes a few passes in practice.
"""

from collections import deque

from .._base.lazy import Array

DETACHED = -1  # the depth of an element that is in no tree


def lower(
    graph: tuple[Array, Array],
    errors: Array,
    shifts: Array,
    low: float,
    high: float,
    starts: Array,
    labels: Array,
    refuted: Array,
) -> None:
    """Lower `shifts` in place until `-low <= errors[r] + shifts[b] - shifts[a] <= high`.

    `starts` lists, once each, the ends of the rows that do not hold yet. A set with a negative loop
    is flagged in `refuted`, by its label, and its shifts then mean nothing.
    """
    first, (ends, rows) = graph[0].tolist(), graph[1].T.tolist()
    error, shift, label, n = errors.tolist(), shifts.tolist(), labels.tolist(), len(shifts)
    # Each tree is a ring in preorder, so a subtree is the deeper elements that follow its top.
    depth, after, before = [0] * n, list(range(n)), list(range(n))
    queue, queued, is_refuted = deque(starts.tolist()), bytearray(n), refuted.data
    for x in queue:
        queued[x] = True
    while queue:
        x = queue.popleft()
        queued[x] = False
        if depth[x] == DETACHED or is_refuted[label[x]]:
            continue
        for arc in range(first[x], first[x + 1]):
            y, row = ends[arc], rows[arc]
            ceiling = shift[x] + (high - error[row] if row >= 0 else low + error[~row])
            if depth[y] == DETACHED:
                if not ceiling <= shift[y]:  # Rounding may have absorbed the fall that it awaits.
                    continue
            elif not ceiling < shift[y]:
                continue
            else:
                beyond = after[y]
                while depth[beyond] > depth[y]:
                    depth[beyond], beyond = DETACHED, after[beyond]
                after[before[y]], before[beyond] = beyond, before[y]
                if depth[x] == DETACHED:  # `y` had dragged `x` down, and `x` now drags `y`.
                    is_refuted[label[x]] = True
                    break
            shift[y], depth[y] = ceiling, depth[x] + 1
            before[y], after[y] = x, after[x]
            before[after[x]] = y
            after[x] = y
            if not queued[y]:
                queued[y] = True
                queue.append(y)
    shifts[:] = shift
