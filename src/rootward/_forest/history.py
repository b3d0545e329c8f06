"""Explanations from the log of accepted statements.

The log gives the union tree as it would be without compression, which is O(log n) deep. The
newest link between two elements there is a statement of their chain, and splits it into two
shorter ones (Nieuwenhuis and Oliveras, 2005). So nothing is rebuilt after a merge or a rollback.
"""

from threading import RLock

from .. import _forest
from .forest_py import Entry


class History:
    def __init__(self) -> None:
        self._lock = RLock()
        self._entries: list[Entry] = []
        self._joined_by: dict[int, int] = {}  # a former root: the entry that gave it a parent

    def chain(
        self, forest: "_forest.offsets.OffsetForest", a: int, b: int
    ) -> list[tuple[Entry, bool]] | None:
        """The entries from `a` to `b`, each with whether it points that way; None if unrelated."""
        with self._lock:
            try:
                self._catch_up(forest)
            except BaseException:  # Stopped halfway, it starts afresh next time.
                self._entries, self._joined_by = [], {}
                raise
            return self._trace(a, b)

    def _catch_up(self, forest: "_forest.offsets.OffsetForest") -> None:
        news = forest._log_since(len(self._entries))
        if news is None:
            raise RuntimeError("explain() needs the statements: make the object with record=True")
        kept, fresh = news
        for entry in self._entries[kept:]:
            del self._joined_by[entry[5]]
        self._entries[kept:] = fresh
        self._joined_by.update((entry[5], place) for place, entry in enumerate(fresh, kept))

    def _trace(self, a: int, b: int) -> list[tuple[Entry, bool]] | None:
        entries, joined_by, never = self._entries, self._joined_by.get, len(self._entries)
        chain: list[tuple[Entry, bool]] = []
        pending: list[tuple[Entry, bool, int, int]] = []  # a step, and the stretch after it
        while True:
            while a != b:
                # Links get newer towards the root, so the last one climbed is the newest.
                x, y = a, b
                x_link, y_link = joined_by(x, never), joined_by(y, never)
                while x != y:
                    if from_a := x_link < y_link:
                        entry = entries[x_link]
                        x = entry[4]
                        x_link = joined_by(x, never)
                    elif y_link < never:
                        entry = entries[y_link]
                        y = entry[4]
                        y_link = joined_by(y, never)
                    else:
                        return None
                forward = from_a == self._child_side_is_a(entry)
                near, far = (entry[1], entry[2]) if forward else (entry[2], entry[1])
                pending.append((entry, forward, far, b))
                b = near
            if not pending:
                return chain
            entry, forward, a, b = pending.pop()
            chain.append((entry, forward))

    def _child_side_is_a(self, entry: Entry) -> bool:
        """Whether the statement's `a` lay in the set that was hung under the other."""
        _, x, _, _, root, child, _ = entry
        while x != root and x != child:
            x = self._entries[self._joined_by[x]][4]
        return x == child
