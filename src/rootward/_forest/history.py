"""Explanations from the log of accepted statements.

The log gives the union tree as it would be without compression, which is O(log n) deep. The
newest link between two elements there is a statement of their chain, and splits it into two
shorter ones (Nieuwenhuis and Oliveras, 2005). So nothing is rebuilt after a merge or a rollback.
"""

from .engine_py import Engine

# A statement's row, its ends in the chain's order, its place in the log, and whether it was turned.
Link = tuple[int, int, int, int, bool]


def chain(engine: Engine, a: int, b: int) -> list[Link] | None:
    """The statements from `a` to `b`, or None if they are unrelated."""
    if not engine.record:
        raise RuntimeError("explain() needs the statements: make the object with record=True")
    if engine.find(a) != engine.find(b):
        return None
    joined_by = engine.joined_by
    links: list[Link] = []
    pending: list[tuple[Link, int]] = []  # a link, and the end of the stretch after it
    while True:
        while a != b:
            # Links get newer towards the root, so the last one climbed is the newest.
            x, y = a, b
            (x_link, above_x), (y_link, above_y) = joined_by(x), joined_by(y)
            while x != y:
                if from_a := x_link < y_link:
                    newest, x = x_link, above_x
                    x_link, above_x = joined_by(x)
                else:
                    newest, y = y_link, above_y
                    y_link, above_y = joined_by(y)
            row, start, end, root, child = engine.entry(newest)
            side = start
            while side != root and side != child:
                side = joined_by(side)[1]
            if turned := from_a != (side == child):
                start, end = end, start
            pending.append(((row, start, end, newest, turned), b))
            b = start
        if not pending:
            return links
        link, b = pending.pop()
        links.append(link)
        a = link[2]
