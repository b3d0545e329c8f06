"""What a `Clustering` holds: the rows, those overruled, and the case for or against each join."""

from collections.abc import Hashable
from typing import Any, NamedTuple, SupportsIndex

from .._base.arrays import flag_array
from .._base.errors import Unrelated, brief, checked_row
from .._base.lazy import Array, np
from .._base.pickles import expect, export_links, pack, stored_links, unpack
from .._base.threads import cached_property
from .._connected import connected
from .._forest import Core, Engine, calls, explanations
from .._forest.explanations import Step
from .._tables import sorting
from .._tables.known import KnownKeys
from .._tables.result_table import Choices, Keys, ResultTable
from .._values.storage import NOTHING
from .labelling import ByLabel, Labelling
from .rules import Cause
from .scored_pairs import EVEN_ODDS, ScoredPairs, lie_in_0_to_1

_CONFIRMED = -1  # in place of a row, for a pair of `together`
_Link = tuple[int, int, int]  # a row, and its two elements in the order of a chain


class _Merges(NamedTuple):
    """The pairs that joined two sets, in the order of their turns. They form a spanning forest."""

    rows: Array
    a: Array
    b: Array


class JudgedPairs(Labelling):
    """Scored pairs and their sets. `objections` has `(row, cause, x, y)` for each overruled row."""

    def __init__(self, pairs: ScoredPairs, objections: Array) -> None:
        self.pairs, self.objections = pairs, objections
        self.overruled = objections[:, 0].astype(np.int64)
        is_joined = pairs.says_same() & ~self._mask(self.overruled)
        super().__init__(pairs.keys, pairs.labels(is_joined))

    def export(self) -> dict[str, Any]:
        """Give the fields of a pickle.

        With the turns in it, a later order of trust changes nothing.
        """
        pairs = self.pairs
        return {
            **export_links(len(self.keys), pairs.a, pairs.b),
            **self.keys.export(),
            "scores": None if pairs.scores is None else pack("d", pairs.scores.astype(np.float64)),
            "threshold": pairs.threshold,
            "neutral": pairs.neutral,
            "together": pack("i", pairs.together.ravel()),
            "objections": pack("i", self.objections.ravel()),
            "turns": pack("i", self._turns),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "JudgedPairs":
        if state["format"] == 1:
            state = _from_format_1(state)
        keys = KnownKeys.restored(state)
        count, *ends = stored_links(state)
        a, b = np.array(ends, np.int32)
        scores = None if state["scores"] is None else np.array(unpack("d", state["scores"]))
        together = np.array(unpack("i", state["together"]), np.int32).reshape(-1, 2)
        objections = np.array(unpack("i", state["objections"]), np.int32).reshape(-1, 4)
        turns = np.array(unpack("i", state["turns"]), np.int32)
        rows, causes = objections[:, 0], objections[:, 1]
        expect(count == len(keys), "the keys do not match the elements")
        expect(scores is None or len(scores) == len(a), "the columns differ in length")
        for elements in a, b, together, objections[:, 2:]:
            expect(((elements >= 0) & (elements < count)).all(), "an element is out of range")
        expect((np.diff(rows, prepend=-1, append=len(a)) > 0).all(), "the rows are out of order")
        expect(((causes >= min(Cause)) & (causes < len(a))).all(), "a cause is unknown")
        expect(((turns >= 0) & (turns < len(a))).all(), "a row is out of range")
        threshold = float(state["threshold"])
        neutral = float(state["neutral"]) if "neutral" in state else _neutral_of(scores, threshold)
        pairs = ScoredPairs(keys, a, b, scores, threshold, neutral, together)
        judged = cls(pairs, objections)
        judged._turns = turns
        return judged

    def by_row(self) -> ResultTable:
        a, b, scores = self.pairs.a, self.pairs.b, self.pairs.scores
        merges = self._merges.rows
        return ResultTable(
            {
                "row": np.arange(len(a)),
                "a": Keys(self.keys, a),
                "b": Keys(self.keys, b),
                "score": Choices([None], np.zeros(len(a), np.int8)) if scores is None else scores,
                "together": self.labels[a] == self.labels[b],
                "overruled": self._mask(self.overruled),
                "merged": self._mask(merges[merges != _CONFIRMED]),
            }
        )

    def most_confident_overruled(self) -> Array:
        """List the overruled rows by descending confidence, and then ascending."""
        return self.overruled[np.argsort(-self.pairs.confidence(self.overruled), kind="stable")]

    def explain(self, x: Hashable, y: Hashable) -> list[Step]:
        start, goal = self.keys.number_of(x), self.keys.number_of(y)
        if self.labels[start] != self.labels[goal]:
            raise Unrelated(f"{brief(x)} and {brief(y)} are not in one set")
        return list(map(self._step, self._chain(start, goal)))

    def why(self, i: SupportsIndex) -> tuple[str, list[Step]]:
        row, cause, x, y = self._objection(i)
        a, b = int(self.pairs.a[row]), int(self.pairs.b[row])
        if cause == Cause.SAME:
            links = self._chain(a, b)
        elif cause == Cause.MAX_SIZE:
            links = self._outwards(a, row) + self._outwards(b, row)
        else:
            if self.labels[x] != self.labels[a]:
                x, y = y, x
            parting = [(cause, x, y)] if cause >= 0 else []
            links = self._chain(a, x) + parting + self._chain(y, b)
        return "differ" if cause >= 0 else Cause(cause).name.lower(), list(map(self._step, links))

    def rows_against(self, i: SupportsIndex) -> tuple[str, Array]:
        """Give the reason and the ascending rows of `why`, without a `Step` for each."""
        row, cause, x, y = self._objection(i)
        if cause == Cause.MAX_SIZE:
            places = np.concatenate([self._set_before(x, row), self._set_before(y, row)])
            rows = self._merges.rows[places]
            return "max_size", np.sort(rows[rows != _CONFIRMED])
        reason, steps = self.why(row)
        return reason, np.array(sorted(step.row for step in steps if step.row is not None), int)

    def _objection(self, i: SupportsIndex) -> list[int]:
        """Look up `(row, cause, x, y)` for a user's row, which must have been overruled."""
        row = checked_row(i, len(self.pairs.a))
        place = int(self.overruled.searchsorted(row))
        if place == len(self.overruled) or self.overruled[place] != row:
            raise ValueError(f"row {row} was not overruled")
        return list(self.objections[place].tolist())

    @cached_property
    def _turns(self) -> Array:
        """The matches that joined two sets or were overruled, in the order of trust.

        That order holds within each component, which is all that matters. Judging needed it only
        for the contested ones, so it is worked out here, for the first question that needs it.
        """
        pairs, says_same = self.pairs, self.pairs.says_same()
        component = pairs.labels(says_same)
        of_row = np.where(says_same, component[pairs.a], np.int32(-1))
        rows, sizes = sorting.grouped(of_row, np.ones(component.max(initial=-1) + 1, np.bool_))
        pairs.sort_by_trust(rows, sizes, says_same, pairs.ranks(component, sizes > 1))
        merges = self._merges_among(rows).rows
        is_decisive = self._mask(merges[merges != _CONFIRMED]) | self._mask(self.overruled)
        return rows[is_decisive[rows]]

    def _merges_among(self, matches: Array) -> _Merges:
        """Join `together`, and then those of these matches that were believed."""
        pairs, believed = self.pairs, matches[~self._mask(self.overruled)[matches]]
        rows = np.concatenate([np.full(len(pairs.together), _CONFIRMED, np.int32), believed])
        a = np.concatenate([pairs.together[:, 0], pairs.a[believed]])
        b = np.concatenate([pairs.together[:, 1], pairs.b[believed]])
        merged = flag_array(Engine(len(self.keys), NOTHING, False).union_rows(a, b))
        return _Merges(*(column[merged] for column in (rows, a, b)))

    @cached_property
    def _merges(self) -> _Merges:
        return self._merges_among(self._turns)

    @cached_property
    def _recorded_merges(self) -> Core:
        """A forest of the merges. Its chains are as they were when their ends met."""
        forest = calls.new_core(len(self.keys), NOTHING, record=True)
        forest.engine.union_rows(self._merges.a, self._merges.b)
        return forest

    @cached_property
    def _merges_by_set(self) -> ByLabel:
        return ByLabel(self.labels[self._merges.a], self.n_sets)

    @cached_property
    def _turn_of_row(self) -> Array:
        """Each row's place in `_turns`. The last cell puts `_CONFIRMED` before them all."""
        turn = np.full(len(self.pairs.a) + 1, -1, np.int32)
        turn[self._turns] = np.arange(len(self._turns))
        return turn

    def _chain(self, start: int, goal: int) -> list[_Link]:
        """Find the merges that lead from one element to another."""
        chain = self._recorded_merges.run(lambda core: explanations.chain(core.engine, start, goal))
        return [(int(self._merges.rows[place]), x, y) for place, x, y, *_ in chain or ()]

    def _set_before(self, element: int, row: int) -> Array:
        """Find which of `_merges` had made an element's set when `row` had its turn."""
        merges, label = self._merges, self.labels[element]
        places = self._merges_by_set.of(label)
        places = places[self._turn_of_row[merges.rows[places]] < self._turn_of_row[row]]
        # Only the final set's own keys are numbered and touched, so the cost is its size.
        members, number = self.members.of(label), np.empty(len(self.keys), np.int32)
        number[members] = np.arange(len(members))
        a, b = number[merges.a[places]], number[merges.b[places]]
        part = connected.of_pairs(len(members), a, b)
        within: Array = places.compress(part[a] == part[number[element]])
        return within

    def _outwards(self, start: int, row: int) -> list[_Link]:
        """List the merges of `_set_before`, in the order of a search from the element."""
        places = self._set_before(start, row)
        neighbours: dict[int, list[_Link]] = {}
        for merge, x, y in zip(*(column[places].tolist() for column in self._merges), strict=True):
            neighbours.setdefault(x, []).append((merge, x, y))
            neighbours.setdefault(y, []).append((merge, y, x))
        links = [(row, start, start)]
        for _, came_from, x in links:  # A breadth-first search: the list grows meanwhile.
            links += [link for link in neighbours.get(x, ()) if link[2] != came_from]
        return links[1:]

    def _mask(self, rows: Array) -> Array:
        """Flag these rows among all the rows."""
        is_chosen = np.zeros(len(self.pairs.a), np.bool_)
        is_chosen[rows] = True
        return is_chosen

    def _step(self, link: _Link) -> Step:
        row, *ends = link
        a, b = self.keys.tolist(np.array(ends))
        if row == _CONFIRMED:
            return Step(None, a, b, None)
        return Step(row, a, b, None if self.pairs.scores is None else float(self.pairs.scores[row]))


def _neutral_of(scores: Array | None, threshold: float) -> float:
    """Find the neutral score of a state that holds none: formats 1 and 2 went by the range."""
    are_probabilities = scores is not None and 0 <= threshold <= 1 and lie_in_0_to_1(scores)
    return EVEN_ODDS if are_probabilities else threshold


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """Add the fields that format 1 lacks.

    Its matches went by their distance from the threshold, and then by row.
    """
    turns = np.arange(len(unpack("i", state["a"])))
    if state["scores"] is not None:
        scores, threshold = np.array(unpack("d", state["scores"])), float(state["threshold"])
        matches = np.flatnonzero(scores >= threshold)
        with np.errstate(over="ignore"):
            turns = matches[np.argsort(threshold - scores[matches], kind="stable")]
    return {**state, "together": b"", "turns": pack("i", turns.astype(np.int32))}
