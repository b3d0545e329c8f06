"""From a table's pairs to their sets: all of them believed, or in order of their scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import Components, KeyedUnionFind, cluster, components
from ..tables.columns import Column
from ..tables.contents import Contents, Demands, read_contents
from ..tables.files import TableFiles
from ..tables.table import BATCH_ROWS
from ..terminal import Progress
from ..wording import many
from .first_keys import FirstKeys
from .overruled import overruled_lines
from .sets import OutputColumns, library_keys

_USUAL_THRESHOLD = 0.5  # `cluster`'s, for scores from 0 to 1


@dataclass
class RuleOptions:
    threshold: float | None
    max_size: int | None
    one_to_one: bool

    @property
    def largest(self) -> int | None:
        # Every pair has a key of each side, so any third key would be a side's second.
        return min(self.max_size or 2, 2) if self.one_to_one else self.max_size


@dataclass
class Joined:
    sets: OutputColumns
    notes: list[str]
    condition: str = ""  # on which a row joins its keys


def join_all(files: TableFiles, first_keys: FirstKeys, progress: Progress) -> Joined:
    """Only the keys are kept, and not the rows."""
    found, links = KeyedUnionFind(), _LinkTableWatch(files)
    for table in files.tables():
        pairs = 0
        for batch in files.batches(table):
            found.union_many(*_pair(files, *batch.columns))
            links.see(*batch.columns)
            pairs += len(batch)
            progress.status = f"joined {files.rows + pairs:,} pairs"
        files.settle(table, pairs)
    sets, notes = _sets(files, found.components()), list(links.notes())
    del found
    if (first := first_keys.read([sets.keys])) is not None:
        sets = _sets(files, components(*sets.as_pairs(), keys=first))
    return Joined(sets, notes)


def join_by_rules(
    files: TableFiles, first_keys: FirstKeys, rules: RuleOptions, progress: Progress
) -> Joined:
    rows = read_contents(files, Demands())
    first, threshold = first_keys.read([rows.a, rows.b]), _threshold(rows, rules)
    progress.status = f"clustering {len(rows):,} pairs"
    a, b = _pair(files, rows.a, rows.b)
    found = cluster(a, b, rows.measure, threshold=threshold, keys=first, max_size=rules.largest)
    links = _LinkTableWatch(files)
    links.see(rows.a, rows.b)
    rule = "--one-to-one" if rules.one_to_one and rules.largest == 2 else "--max-size"
    notes = [
        *rows.notes(),
        *links.notes(),
        *overruled_lines(found, rows, threshold, rule, files.limit),
    ]
    condition = f" if {files.names[2]} reaches {threshold:g}" if threshold is not None else ""
    return Joined(_sets(files, found), notes, condition)


def _pair(files: TableFiles, a: Column, b: Column) -> tuple[Any, Any]:
    sides = (0, 1) if files.hints.two_sided else (None, None)
    return library_keys(a, sides[0]), library_keys(b, sides[1])


def _sets(files: TableFiles, found: Components) -> OutputColumns:
    return OutputColumns(found, two_sided=files.hints.two_sided, integer_keys=files.integer_keys)


def _threshold(rows: Contents, rules: RuleOptions) -> float | None:
    if rows.measure is None or rules.threshold is not None:
        return rules.threshold
    if len(outside := np.flatnonzero((rows.measure < 0) | (rows.measure > 1))):
        cause = f"the score {rows.measure[outside[0]]:g} is not from 0 to 1"
        advice = "give --threshold, the least score that means a match"
        raise rows.places.error(outside[0], f"{cause}; {advice}")
    return _USUAL_THRESHOLD


class _LinkTableWatch:
    """Notices columns that share keys, though neither holds one twice, as two lists of ids do."""

    def __init__(self, files: TableFiles) -> None:
        is_settled = files.hints.two_sided
        self._columns = [] if is_settled else [KeyedUnionFind(), KeyedUnionFind()]
        self._rows = 0

    def see(self, a: Column, b: Column) -> None:
        for start in range(0, len(a), BATCH_ROWS):  # The first few rows usually settle it.
            if not self._columns:
                return
            parts = [column.part(start, start + BATCH_ROWS) for column in (a, b)]
            self._rows += len(parts[0])
            for seen, part in zip(self._columns, parts, strict=True):
                seen.add_many(part.arrow())
            if min(map(len, self._columns)) < self._rows:
                self._columns = []

    def notes(self) -> Iterator[str]:
        if self._columns and self._rows > 1:
            a, b = self._columns
            a.add_many(list(b))
            if shared := 2 * self._rows - len(a):
                yield (
                    f"No key comes twice in a column, yet both columns hold {many(shared, 'key')}: "
                    "if each numbers its own records, give --two-sided."
                )
