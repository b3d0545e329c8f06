"""The statements given to `solve`, as a private and checked copy, and what they come to."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _keys, _values
from .._columns import reading
from .._columns.results import Array, integer_array, verdict_array
from .._errors import check_elements
from .._pickles import export_links, stored_links
from .._verdicts import Verdict
from ..groups import storage_of
from . import batches, calls
from .snapshots import stored_keys

if TYPE_CHECKING:
    from .._keys.index_py import KeyIndex
    from .._values.storage import Storage
    from .core_py import Core

_BLOCK = 1 << 16  # rows put in order at a time, so that no column is copied whole


@dataclass
class Statements:
    """Rows are in input order. `d`, `values` and `residuals` are columns of stored values."""

    n: int
    a: Array
    b: Array
    d: Any
    storage: Storage
    order: Array | None
    keys: KeyIndex | None
    verdicts: Array
    labels: Array
    values: Any

    def __post_init__(self) -> None:
        self._lock = RLock()  # The keys have none of their own.

    @classmethod
    def judged(
        cls, n: int | None, a: Any, b: Any, d: Any, storage: Storage, order: Any
    ) -> Statements:
        """With no `n`, the columns `a` and `b` hold keys."""
        storage, d = storage.suited_to(d)
        core = calls.new_core(n or 0, storage, keys=_keys.index.KeyIndex() if n is None else None)
        ends, d = batches.read_statements(core, storage, a, b, d)
        if n is not None:
            _check_range(n, *ends)
        a, b = (column.astype(np.int32) for column in batches.with_new_keys(core, ends))
        d, order = storage.kept(d), _permutation(order, len(a))
        verdicts, values = judge(core, a, b, d, order)
        labels = integer_array(core.engine.labels())
        return cls(len(labels), a, b, d, storage, order, core.keys, verdicts, labels, values)

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Statements:
        (n, a, b), keys = stored_links(state), state["keys"]
        index = None if keys is None else stored_keys(keys, n)
        statements = cls.judged(n, a, b, state["d"], storage_of(state["group"]), state["order"])
        statements.keys = index
        return statements

    def export(self) -> dict[str, Any]:
        return {
            **export_links(self.n, self.a, self.b),
            "d": list(map(self.storage.exact, self.storage.unpack(self.d))),
            "group": self.storage.group,
            "order": None if self.order is None else self.order.tolist(),
            "keys": self.key_list(),
        }

    def key_list(self) -> list[Hashable] | None:
        with self._lock:
            return None if self.keys is None else self.keys.keys()

    def name(self, element: int) -> Hashable:
        with self._lock:
            return element if self.keys is None else self.keys.key(element)

    def claim(self, row: int, *, turned: bool = False) -> Any:
        """A statement's `d` as users get it, or its inverse."""
        storage, d = self.storage, self.storage.at(self.d, row)
        return storage.decode(storage.canonical(storage.invert(d)) if turned else d)

    @cached_property
    def residuals(self) -> Any:
        """Per statement, `combine(invert(implied), claimed)`."""
        loops = self.verdicts != Verdict.NEW.value
        return _values.columns.residuals(self.storage, self.values, self.a, self.b, self.d, loops)


def judge(core: Core, a: Array, b: Array, d: Any, order: Array | None) -> tuple[Array, Any]:
    """Give a new core the statements, in that order. Returns the verdicts and the values."""
    if order is None:
        verdicts = verdict_array(calls.judge_rows(core, a, b, d))
    else:
        verdicts = np.empty(len(a), np.uint8)
        for start in range(0, len(order), _BLOCK):
            rows = order[start : start + _BLOCK]
            judged = calls.judge_rows(core, a[rows], b[rows], taken(d, rows), rows=rows)
            verdicts[rows] = verdict_array(judged)
    values = core.engine.values()
    return verdicts, values if isinstance(values, list) else core.engine.storage.table(values)


def _check_range(n: int, a: Array, b: Array) -> None:
    if len(a) and (min(a.min(), b.min()) < 0 or max(a.max(), b.max()) >= n):
        row = int(((a < 0) | (a >= n) | (b < 0) | (b >= n)).argmax())
        check_elements(n, int(a[row]), int(b[row]), row)


def taken(column: Any, order: Array | None) -> Any:
    if order is None:
        return column
    return [column[row] for row in order.tolist()] if isinstance(column, list) else column[order]


def _permutation(order: Any, rows: int) -> Array | None:
    if order is None:
        return None
    places = reading.integers(reading.cells(order), reading.strict_index).copy()
    seen = np.zeros(rows, np.bool_)
    if len(places) == rows and (not rows or 0 <= places.min() <= places.max() < rows):
        seen[places] = True
    if len(places) != rows or not seen.all():
        raise ValueError(f"order must be a permutation: each of the {rows} rows exactly once")
    return places
