"""From a table's pairs to their sets: all of them believed, or in order of their scores."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from ... import Clustering, Components, KeyedUnionFind, components
from ..._base.lazy import Array, np, pa, pc
from ..._clustering import cluster as clustering
from ..messages import StatusLine, joined, many, not_shown, quoted
from ..tables.cells import TEXT, CellArray, common_type
from ..tables.contents import Contents, Demands, read_contents
from ..tables.files import TableFiles
from ..tables.reader import TableReader
from .listed_keys import ListedKeys

_USUAL_THRESHOLD = 0.5  # `cluster`'s, for scores from 0 to 1
_STEPS_SHOWN = 20
_LOWER_IS_CLOSER = re.compile(
    r"dist(ance)?s?\b|dissimilarit|divergence|mismatch|\brmsd\b|\b[epq] ?val(ue)?s?\b"
)


class Cutoff(NamedTuple):
    """A bound on a column, which a row must meet to count."""

    column: str
    side: str  # "at least" or "at most"
    bound: float

    def is_met(self, numbers: Array) -> Array:
        return numbers >= self.bound if self.side == "at least" else numbers <= self.bound


class JoinOptions(NamedTuple):
    """What the options say of which rows join their keys."""

    score: str | None
    threshold: float | None
    neutral: float | None
    cutoffs: list[Cutoff]
    max_size: int | None
    one_to_one: bool
    two_sided: bool

    @property
    def measures(self) -> tuple[str, ...]:
        """The columns of numbers, each once, and the score first."""
        columns = [self.score, *(cutoff.column for cutoff in self.cutoffs)]
        return tuple(dict.fromkeys(column for column in columns if column is not None))

    @property
    def largest(self) -> int | None:
        # Every pair has a key of each side, so any third key would be a side's second.
        return min(self.max_size or 2, 2) if self.one_to_one else self.max_size


class SetColumns:
    """The library's result as columns, with a row for each key."""

    def __init__(self, found: Components, *, two_sided: bool) -> None:
        self.labels, self.sizes = found.labels, found.sizes
        self.keys = self.representatives = pa.array([], TEXT)
        self.sides = self.representative_sides = self.labels if two_sided else None
        if not len(found):  # The library would not know the type of composite keys.
            return
        batch = pa.RecordBatchReader.from_stream(found).read_next_batch()
        self.keys, self.representatives = batch["key"], batch["representative"]
        if two_sided:
            self.keys, self.sides = self.keys.field(0), self.keys.field(1).to_numpy()
            self.representative_sides = self.representatives.field(1).to_numpy()
            self.representatives = self.representatives.field(0)

    def keys_by_side(self) -> list[CellArray]:
        if self.sides is None:
            return [self.keys]
        return [self.keys.filter(self.sides == side) for side in (0, 1)]

    def are_alone(self) -> Array:
        """Mark the keys whose sets hold no other."""
        return np.asarray(self.sizes[self.labels] == 1)

    def as_pairs(self, kind: Any) -> tuple[Any, Any]:
        """Make pairs of this type that give these sets again, with the keys in this order."""
        firsts = _sided(self.representatives.cast(kind), self.representative_sides)
        return _sided(self.keys.cast(kind), self.sides), firsts


class Joiner:
    """Reads the pairs and finds their `sets`. The other methods then say what was done."""

    def __init__(
        self, files: TableFiles, listed: ListedKeys, rules: JoinOptions, progress: StatusLine
    ) -> None:
        self._files, self._listed, self._rules, self._progress = files, listed, rules, progress
        self._links = _LinkTableWatch(is_settled=rules.two_sided)
        self._cut = 0  # rows that missed a cutoff
        self._overruled: list[str] = []

    def sets(self) -> SetColumns:
        has_rules = self._rules.score is not None or self._rules.largest is not None
        sets, paired = self._join_by_rules() if has_rules else self._join_all()
        if self._listed.paths:
            self._listed.compare(sets.keys, sets.are_alone(), paired)
        return sets

    def condition(self) -> str:
        """Word the condition on which a row joins its keys."""
        rules = self._rules
        names = dict(zip(rules.measures, self._files.names[2:], strict=True))
        parts = [f"{names[it.column]} is {it.side} {it.bound:.15g}" for it in rules.cutoffs]
        if rules.score is not None:
            threshold = _USUAL_THRESHOLD if rules.threshold is None else rules.threshold
            parts.append(f"{names[rules.score]} reaches {threshold:g}")
        return f" if {joined(parts)}" if parts else ""

    def notes(self) -> Iterator[str]:
        yield from self._links.notes()
        if self._rules.cutoffs:
            yield f"{many(self._cut, 'row')} missed a cutoff, and joined nothing."
        yield from self._overruled

    def _batches(self) -> Iterator[tuple[Contents, Contents]]:
        """Yield each batch of rows, with those of them that meet the cutoffs."""
        rules, count = self._rules, 0
        for rows in read_contents(self._files, Demands(check_file=self._refuse_distances)):
            meets = np.ones(len(rows), np.bool_)
            for cutoff in rules.cutoffs:
                meets &= cutoff.is_met(rows.measures[rules.measures.index(cutoff.column)])
            self._cut += len(rows) - int(meets.sum())
            self._links.see(rows.a, rows.b)
            count += len(rows)
            self._progress.status = f"read {count:,} pairs"
            if len(rows):
                yield rows, rows.kept(meets)

    def _join_all(self) -> tuple[SetColumns, list[CellArray]]:
        """Join every row's keys, and keep no row. Returns the sets, and the pairs' lone keys."""
        found, kind = KeyedUnionFind(), None
        for rows, counted in self._batches():
            if kind not in (None, TEXT, rows.a.type):  # Integers gave way to other keys.
                earlier, found, kind = self._sets(found.components()), KeyedUnionFind(), TEXT
                found.union_many(*earlier.as_pairs(TEXT))
            kind = kind or rows.a.type
            if counted is not rows:
                found.add_many(self._keys_in_order(rows, kind))
            found.union_many(*self._pair(counted, kind))
        sets = self._sets(found.components())
        del found
        first, sides = self._listed.read([sets.keys])
        lone = []
        if len(first):
            lone = [sets.keys.filter(sets.are_alone())]
            kind = common_type([first, sets.keys])
            listed = _sided(first.cast(kind), sides)
            sets = self._sets(components(*sets.as_pairs(kind), keys=listed))
        return sets, lone

    def _join_by_rules(self) -> tuple[SetColumns, list[CellArray]]:
        """Hold all the rows, and `cluster` them. Returns the sets, and the keys of the pairs."""
        rules, batches = self._rules, list(self._batches())
        paired = [keys for rows, _ in batches for keys in (rows.a, rows.b)]
        first, sides = self._listed.read(paired)
        kind = common_type([first, *paired])
        keys = [_sided(first.cast(kind), sides)]
        if not batches:
            return self._sets(components([], [], keys=keys[0])), []
        if self._cut:
            keys += [self._keys_in_order(rows, kind) for rows, _ in batches]
        rows = Contents.joined([counted for _, counted in batches])
        del batches
        paired = paired if self._listed.paths else []  # It would keep the cut rows in memory.
        self._progress.status = f"clustering {len(rows):,} pairs"
        scores = None if rules.score is None else self._checked_scores(rows)
        options: dict[str, Any] = {"threshold": rules.threshold, "neutral": rules.neutral}
        options |= {"keys": pa.chunked_array(keys), "max_size": rules.largest}
        found = clustering.cluster(*self._pair(rows, kind), scores, **options)
        self._overruled = list(self._overruled_lines(found, rows))
        return self._sets(found), paired

    def _pair(self, rows: Contents, kind: Any) -> tuple[Any, Any]:
        a, b = (0, 1) if self._rules.two_sided else (None, None)
        return _sided(rows.a.cast(kind), a), _sided(rows.b.cast(kind), b)

    def _keys_in_order(self, rows: Contents, kind: Any) -> Any:
        """Interleave the two columns of a batch, so that keys come in order of first appearance."""
        order = np.arange(2 * len(rows)).reshape(2, -1).T.ravel()
        return pa.concat_arrays(self._pair(rows, kind)).take(order)

    def _sets(self, found: Components) -> SetColumns:
        return SetColumns(found, two_sided=self._rules.two_sided)

    def _refuse_distances(self, reader: TableReader) -> None:
        """Refuse a --score whose name says that a lower number is a closer pair."""
        name, threshold = self._rules.score or "", self._rules.threshold
        words = re.sub(r"[\W_0-9]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
        if reader.has_names and _LOWER_IS_CLOSER.search(words):
            cutoff = shlex.quote(f"{name}={'T' if threshold is None else f'{threshold:.15g}'}")
            cause = f"--score takes a higher number for a closer pair, and {quoted(name)} sounds"
            cause += f" like the opposite; give --at-most {cutoff} in place of it and any threshold"
            advice = f"or --score {reader.places[2] + 1} if higher is closer after all"
            raise reader.source.error(reader.header_line, f"{cause}, {advice}")

    def _checked_scores(self, rows: Contents) -> Array:
        """Give the scores, or refuse the first one outside 0 to 1 if there is no threshold."""
        scores = rows.measures[0]
        if self._rules.threshold is None and (outside := (scores < 0) | (scores > 1)).any():
            row = int(outside.argmax())
            cause = f"the score {scores[row]:g} is not from 0 to 1; give --threshold, the least"
            advice = "score that means a match, or use --at-most in its place if lower is closer"
            raise rows.places.error(row, f"{cause} {advice}")
        return scores

    def _overruled_lines(self, found: Clustering, rows: Contents) -> Iterator[str]:
        """List the overruled rows, or say why the scores decided nothing."""
        overruled, limit = clustering.most_confident_overruled(found), self._files.limit
        has_scores = self._rules.score is not None
        if not len(overruled):
            if has_scores and clustering.is_single_linkage(found):
                yield 'No row says "differ", so this is single linkage: give the low scores too.'
            elif clustering.has_no_match(found):
                yield 'No row says "same", so nothing was joined: check --threshold.'
            else:
                yield "No row was overruled."
            return
        order = ", most confident first" if has_scores and len(overruled) > 1 else ""
        yield f"{many(len(overruled), 'row')} overruled{order}:"
        for row in overruled[:limit].tolist():
            score = f", scored {rows.measures[0][row]:g}," if has_scores else ""
            keys = " and ".join(map(quoted, rows.ends(row)))
            yield f"    {rows.places.full(row)}: {keys}{score} {self._fate(found, rows, row)}"
        yield from not_shown(len(overruled) - limit)

    def _fate(self, found: Clustering, rows: Contents, row: int) -> str:
        """Word what became of an overruled row's keys, and which rows decided it."""
        reason, against = clustering.rows_against(found, row)
        lines = rows.places.listed(against, _STEPS_SHOWN)
        if reason == "same":
            return f"are joined by {lines}" if len(against) else "are one key"
        if reason == "differ":
            return f"are kept apart by {lines}"
        is_one_to_one = self._rules.one_to_one and self._rules.largest == 2
        option = "--one-to-one" if is_one_to_one else "--max-size"
        return f"are kept apart by {option}{f', after {lines}' if len(against) else ''}"


def _sided(keys: CellArray, sides: Array | int | None) -> Any:
    """Pair each key with its side, 0 for A and 1 for B, if there are sides."""
    if sides is None:
        return keys
    fields = [keys, np.full(len(keys), sides, np.int64)]
    return pc.make_struct(*fields, field_names=["key", "side"])


class _LinkTableWatch:
    """Notices columns that share keys, though neither holds one twice, as two lists of ids do."""

    def __init__(self, *, is_settled: bool) -> None:
        self._columns = [] if is_settled else [KeyedUnionFind(), KeyedUnionFind()]
        self._rows = 0

    def see(self, a: CellArray, b: CellArray) -> None:
        if self._columns:  # The first batch usually settles it.
            self._rows += len(a)
            for seen, keys in zip(self._columns, (a, b), strict=True):
                seen.add_many(keys.cast(TEXT))
            if min(map(len, self._columns)) < self._rows:
                self._columns = []

    def notes(self) -> Iterator[str]:
        if self._columns and self._rows > 1:
            a, b = self._columns
            a.add_many(list(b))
            if shared := 2 * self._rows - len(a):
                cause = "No key comes twice in a column, yet both columns hold"
                advice = "if each numbers its own records, give --two-sided"
                yield f"{cause} {many(shared, 'key')}: {advice}."
