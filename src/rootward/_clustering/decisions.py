"""What a `Clustering` holds: the rows, those overruled, and the case against each of them."""

from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np

from .._base.errors import checked_row
from .._base.lazy import Array
from .._base.pickles import expect, export_links, pack, stored_links, unpack
from .._forest import calls, explanations
from .._forest.core_py import Core
from .._forest.explanations import Step
from .._keys.known import KnownKeys
from .._results.table import Choices, Keys, ResultTable
from .._values.storage import NOTHING
from . import causes
from .labelling import ByLabel, Labelling
from .watershed import ScoredPairs

Link = tuple[int, int, int]  # a row, and its two elements in the order of a chain


class Decisions(Labelling):
    """`objections` has a row `(row, cause, x, y)` for each overruled row, in ascending order."""

    def __init__(self, keys: KnownKeys, pairs: ScoredPairs, objections: Array) -> None:
        self.pairs, self.objections = pairs, objections
        self.overruled = objections[:, 0].astype(np.int64)
        super().__init__(keys, pairs.labels(self._believed_matches()).astype(np.int64))

    def export(self) -> dict[str, Any]:
        """The fields of a pickle."""
        pairs = self.pairs
        return {
            **export_links(pairs.count, pairs.a, pairs.b),
            **self.keys.export(),
            "scores": None if pairs.scores is None else pack("d", pairs.scores),
            "threshold": pairs.threshold,
            "objections": pack("i", self.objections.ravel()),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Decisions":
        keys = KnownKeys.restored(state)
        count, *ends = stored_links(state)
        a, b = np.array(ends, np.int32)
        scores = None if state["scores"] is None else np.array(unpack("d", state["scores"]))
        objections = np.array(unpack("i", state["objections"]), np.int32).reshape(-1, 4)
        rows, found = objections[:, 0], objections[:, 1]
        expect(count == len(keys), "the keys do not match the elements")
        expect(scores is None or len(scores) == len(a), "the columns differ in length")
        for elements in a, b, objections[:, 2:]:
            expect(((elements >= 0) & (elements < count)).all(), "an element is out of range")
        expect((np.diff(rows, prepend=-1, append=len(a)) > 0).all(), "the rows are out of order")
        expect(((found >= min(causes.NAMES)) & (found < len(a))).all(), "a cause is unknown")
        return cls(keys, ScoredPairs(count, a, b, scores, float(state["threshold"])), objections)

    def by_row(self) -> ResultTable:
        a, b, scores = self.pairs.a, self.pairs.b, self.pairs.scores
        is_overruled = np.zeros(len(a), np.bool_)
        is_overruled[self.overruled] = True
        return ResultTable(
            {
                "row": np.arange(len(a)),
                "a": Keys(self.keys, a),
                "b": Keys(self.keys, b),
                "score": Choices([None], np.zeros(len(a), np.int8)) if scores is None else scores,
                "together": self.labels[a] == self.labels[b],
                "overruled": is_overruled,
            }
        )

    def most_trusted_first(self, rows: Array) -> Array:
        """For ascending rows."""
        order = rows.astype(np.int32)
        self.pairs.sort_by_trust(order, np.array([len(order)], np.int64))
        return order

    def why(self, i: SupportsIndex) -> tuple[str, list[Step]]:
        row = checked_row(i, len(self.pairs.a))
        place = int(self.overruled.searchsorted(row))
        if place == len(self.overruled) or self.overruled[place] != row:
            raise ValueError(f"row {row} was not overruled")
        _, cause, x, y = self.objections[place].tolist()
        a, b = self._ends(row)
        if cause == causes.SAME:
            links = self._chain(a, b)
        elif cause == causes.MAX_SIZE:
            links = self._set_before(row, a) + self._set_before(row, b)
        else:
            if self.labels[x] != self.labels[a]:
                x, y = y, x
            parting = [(cause, x, y)] if cause >= 0 else []
            links = self._chain(a, x) + parting + self._chain(y, b)
        return causes.NAMES.get(cause, "differ"), list(map(self._step, links))

    def _believed_matches(self) -> Array:
        """A mask of the rows that say "same" and were believed."""
        believed = self.pairs.says_same()
        believed[self.overruled] = False
        return believed

    @cached_property
    def _merges(self) -> tuple[Array, Core]:
        """The rows that merged two sets, in the order of trust, and a forest that recorded them.

        They form a spanning forest. The chain between two keys is the same in it as when they were
        first joined, so it holds only rows that were believed by then.
        """
        order = self.most_trusted_first(np.flatnonzero(self._believed_matches()))
        a, b = self.pairs.a, self.pairs.b
        merged = calls.new_core(self.pairs.count, NOTHING).engine.union_rows(a[order], b[order])
        rows = order[np.frombuffer(merged, np.bool_)]
        forest = calls.new_core(self.pairs.count, NOTHING, record=True)
        forest.engine.union_rows(a[rows], b[rows])
        return rows, forest

    @cached_property
    def _merges_by_set(self) -> ByLabel:
        rows, _ = self._merges
        return ByLabel(self.labels[self.pairs.a[rows]], self.n_sets)

    def _chain(self, start: int, goal: int) -> list[Link]:
        rows, forest = self._merges
        chain = forest.run(lambda core: explanations.chain(core.engine, start, goal))
        return [(int(rows[place]), x, y) for place, x, y, *_ in chain or ()]

    def _set_before(self, row: int, start: int) -> list[Link]:
        """The rows that had made an element's set when `row` had its turn, from there outwards."""
        rows, _ = self._merges
        neighbours: dict[int, list[tuple[int, int]]] = {}
        for merge in rows[self._merges_by_set.of(self.labels[start])].tolist():
            if self._rank(merge) < self._rank(row):
                x, y = self._ends(merge)
                neighbours.setdefault(x, []).append((merge, y))
                neighbours.setdefault(y, []).append((merge, x))
        links = [(row, start, start)]
        for came_by, _, x in links:  # A breadth-first search: the list grows meanwhile.
            links += [(merge, x, y) for merge, y in neighbours.get(x, ()) if merge != came_by]
        return links[1:]

    def _rank(self, row: int) -> tuple[float, int]:
        """For a row that says "same". The lower, the more trusted."""
        score = self._score(row)
        return 0 if score is None else self.pairs.threshold - score, row

    def _ends(self, row: int) -> tuple[int, int]:
        return int(self.pairs.a[row]), int(self.pairs.b[row])

    def _score(self, row: int) -> float | None:
        return None if self.pairs.scores is None else float(self.pairs.scores[row])

    def _step(self, link: Link) -> Step:
        row, *ends = link
        a, b = self.keys.tolist(np.array(ends))
        return Step(row, a, b, self._score(row))
