"""The statements given to `solve`, as a private and checked copy, and what they come to.

This is the exact arithmetic on whole columns, which has the last word on every row of a repair.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex

from .._base.arrays import integer_array, verdict_array
from .._base.errors import Verdict, check_elements, checked_row
from .._base.lazy import Array, np
from .._base.pickles import export_links, stored_links
from .._base.threads import cached_property
from .._columns import reading
from .._forest import Core, batches, calls
from .._forest.explanations import Step
from .._forest.snapshots import stored_keys
from .._tables.known import KnownKeys, read_pairs
from .._values import bulk
from .._values.storage import Storage

_BLOCK = 1 << 16  # rows put in order at a time, so that no column is copied whole


@dataclass
class Statements:
    """A judged table, in input order. `d`, `values` and `residuals` are in stored form."""

    n: int
    a: Array
    b: Array
    d: Any
    storage: Storage
    order: Array | None
    keys: KnownKeys | None
    verdicts: Array
    labels: Array
    values: Any

    @classmethod
    def judged(cls, n: int, a: Any, b: Any, d: Any, storage: Storage, order: Any) -> Statements:
        """Read and judge a user's columns about the elements `0..n-1`."""
        storage, d = storage.suited_to(d)
        core = calls.new_core(n, storage)
        (a, b), d = batches.read_statements(core, storage, a, b, d)
        _check_range(n, a, b)
        return cls._judged_by(core, a.astype(np.int32), b.astype(np.int32), d, order, None)

    @classmethod
    def judged_by_key(
        cls, data: Any, a: Any, b: Any, d: Any, storage: Storage, order: Any
    ) -> Statements:
        """Read and judge a user's columns about keys, or their names in `data`."""

        def read_claims(column: Any) -> tuple[Storage, Any]:
            suited, column = storage.suited_to(column)
            return suited, suited.claims(column)

        pairs, (suited, d) = read_pairs(data, a, b, d, read=read_claims)
        reading.check_lengths([pairs.a, pairs.b, d])
        core = calls.new_core(len(pairs.keys), suited)
        return cls._judged_by(core, pairs.a, pairs.b, d, order, pairs.keys)

    @classmethod
    def _judged_by(
        cls, core: Core, a: Array, b: Array, d: Any, order: Any, keys: KnownKeys | None
    ) -> Statements:
        """Give a new core the checked columns, in the user's `order`."""
        d = core.engine.storage.owned_copy(d)
        order = None if order is None else permutation(order, len(a))
        return cls.held_by(core, a, b, d, order, keys, _judge(core, a, b, d, order))

    @classmethod
    def held_by(
        cls, core: Core, a: Array, b: Array, d: Any, order: Any, keys: Any, verdicts: Array
    ) -> Statements:
        """Take the sets and the values from the core that has judged these columns."""
        storage, values = core.engine.storage, _values(core)
        labels = integer_array(core.engine.labels())
        return cls(len(labels), a, b, d, storage, order, keys, verdicts, labels, values)

    @classmethod
    def restored(cls, state: dict[str, Any], storage: Storage) -> Statements:
        """Judge the statements of a pickle's state again."""
        (n, a, b), keys = stored_links(state), state["keys"]
        key_index = None if keys is None else stored_keys(keys, n)
        statements = cls.judged(n, a, b, state["d"], storage, state["order"])
        if key_index is not None:
            statements.keys = KnownKeys(key_index, state.get("example"), state.get("names"))
        return statements

    def export(self) -> dict[str, Any]:
        """Give the fields that `restored` reads."""
        return {
            **export_links(self.n, self.a, self.b),
            "d": list(map(self.storage.exact, self.storage.unpack(self.d))),
            "group": self.storage.group,
            "order": None if self.order is None else self.order.tolist(),
            **({"keys": None} if self.keys is None else self.keys.export()),
        }

    def key_list(self) -> list[Hashable] | None:
        return None if self.keys is None else self.keys.tolist()

    def names(self, elements: list[int]) -> list[Any]:
        """Return these elements as users know them: by their keys, if they have any."""
        return elements if self.keys is None else self.keys.tolist(np.array(elements))

    def statement(self, i: SupportsIndex) -> tuple[int, int, int]:
        """Check a row that a user named, and give it with its two elements."""
        row = checked_row(i, len(self.a), "statement")
        return row, int(self.a[row]), int(self.b[row])

    def steps(self, start: int, rows: list[int]) -> list[Step]:
        """Turn a chain of rows from the element `start` into the steps that users get."""
        storage, places = self.storage, np.array(rows, np.int64)
        path, claims = [start], []
        columns = self.a[places].tolist(), self.b[places].tolist()
        for a, b, d in zip(*columns, storage.unpack(taken(self.d, places)), strict=True):
            is_forward = a == path[-1]
            path.append(b if is_forward else a)
            claims.append(storage.decode(d if is_forward else storage.canonical(storage.invert(d))))
        names = self.names(path)
        return list(map(Step, rows, names, names[1:], claims))

    @cached_property
    def residuals(self) -> Any:
        """Per statement, `combine(invert(implied), claimed)`."""
        return self.residuals_where(self.closes_loop)

    @property
    def closes_loop(self) -> Array:
        """Per statement, whether earlier ones had related its ends. The others are a forest."""
        return np.asarray(self.verdicts != Verdict.NEW.value)

    def residuals_where(self, wanted: Array) -> Any:
        """Compute the residuals of the flagged rows, with the identity in the others."""
        return bulk.residuals(self.storage, self.values, self.a, self.b, self.d, wanted)

    def implied(self, rows: Array | slice) -> Array:
        """Work out the `d` that the values give these rows, as users get it."""
        a, b = self.a[rows], self.b[rows]
        nothing, everywhere = self.identities(len(a)), np.ones(len(a), np.bool_)
        # The residual of claiming nothing from b to a is what leads from a to b.
        stored = bulk.residuals(self.storage, self.values, b, a, nothing, everywhere)
        return self.storage.array(stored)

    def identities(self, count: int) -> Any:
        """Make a column of the identity, in the form that `values` has."""
        storage = self.storage
        words = None if isinstance(self.values, list) else storage.pack([storage.identity])
        return [storage.identity] * count if words is None else words.repeat(count, axis=0)

    def along_rows(self, table: Array) -> Array:
        """Subtract, for each statement, the table's row for `a` from that for `b`."""
        differences: Array = table.take(self.b, axis=0) - table.take(self.a, axis=0)
        return differences

    def rejudged(self, order: Array) -> Statements:
        """Judge the same statements in another order."""
        core = calls.new_core(self.n, self.storage)
        verdicts = _judge(core, self.a, self.b, self.d, order)
        return replace(self, verdicts=verdicts, values=_values(core))


def _judge(core: Core, a: Array, b: Array, d: Any, order: Array | None) -> Array:
    """Give a new core the statements, in that order, and return the verdicts."""
    if order is None:
        return verdict_array(calls.judge_rows(core, a, b, d))
    verdicts = np.empty(len(a), np.uint8)
    for start in range(0, len(order), _BLOCK):
        rows = order[start : start + _BLOCK]
        judged = calls.judge_rows(core, a[rows], b[rows], taken(d, rows), rows=rows)
        verdicts[rows] = verdict_array(judged)
    return verdicts


def _values(core: Core) -> Any:
    """Read each element's value, as a column in stored form."""
    values = core.engine.values()
    return values if isinstance(values, list) else core.engine.storage.table(values)


def _check_range(n: int, a: Array, b: Array) -> None:
    """Raise `IndexError` for the first row with an element outside `0..n-1`."""
    if len(a) and (min(a.min(), b.min()) < 0 or max(a.max(), b.max()) >= n):
        row = int(((a < 0) | (a >= n) | (b < 0) | (b >= n)).argmax())
        check_elements(n, int(a[row]), int(b[row]), row)


def taken(column: Any, order: Array | None) -> Any:
    """Take these rows of a list or an array, or all of it for None."""
    if order is None:
        return column
    return [column[row] for row in order.tolist()] if isinstance(column, list) else column[order]


def permutation(order: Any, rows: int) -> Array:
    """Read a column that must hold each row's number once, as a new array."""
    places = reading.integers(reading.cells(order), reading.strict_index).copy()
    seen = np.zeros(rows, np.bool_)
    if len(places) == rows and (not rows or 0 <= places.min() <= places.max() < rows):
        seen[places] = True
    if len(places) != rows or not seen.all():
        raise ValueError(f"order must be a permutation: each of the {rows} rows exactly once")
    return places
