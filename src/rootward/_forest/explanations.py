"""Explanations from the log of accepted statements.

The log gives the union tree as it would be without compression, which is O(log n) deep. The
newest link between two elements there is a statement of their chain, and splits it into two
shorter ones (Nieuwenhuis and Oliveras, 2005). So nothing is rebuilt after a merge or a rollback.
"""

from typing import Any, NamedTuple

from .._base.errors import unrelated
from . import Core, Engine, calls

# A statement's row, its ends in the chain's order, its place in the log, and whether it was turned.
Link = tuple[int, int, int, int, bool]


class Step(NamedTuple):
    """One statement of a chain, turned to point along it: `value[b] = value[a] + d`.

    Attributes
    ----------
    row : int
        The statement's number, from 0. None for a pair of ``together`` in a `Clustering`.
    a, b : int or key
    d : a value of the group
        None for plain sets. In a `Clustering`, the row's score.

    Examples
    --------
    >>> from rootward import solve
    >>> solve(2, [1, 0], [0, 1], [5, 5]).explain(1)
    [Step(row=0, a=0, b=1, d=-5)]
    """

    row: int | Any  # So few steps have None that a type checker should not ask about it.
    a: Any
    b: Any
    d: Any


Step.__module__ = "rootward"  # A named tuple's body cannot set it.


def explain(core: Core, a: Any, b: Any) -> list[Step]:
    """List the accepted statements from `a` to `b`, as users get them. It is for `Core.run`."""
    engine = core.engine
    links = chain(engine, *calls.elements(core, a, b))
    if links is None:
        raise unrelated(a, b)
    storage, steps = engine.storage, []
    for row, x, y, place, turned in links:
        d = engine.claim(place)
        d = storage.decode(storage.canonical(storage.invert(d)) if turned else d)
        steps.append(Step(row, calls.name(core, x), calls.name(core, y), d))
    return steps


def chain(engine: Engine, a: int, b: int) -> list[Link] | None:
    """Find the logged statements from `a` to `b`, or None if they are unrelated."""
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
