"""A private, checked copy of the columns given to `solve`, and the arithmetic on whole columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _forest
from .._columns import reading, results
from .._columns.reading import Cells
from .._columns.results import Array
from .._errors import Verdict, check_growth, no_such_element
from .._pickles import expect, export_links, stored_links
from .._values.law import INTEGERS, Law
from ..groups import Vector, law_of
from . import batches


@dataclass
class Statements:
    n: int
    a: Array
    b: Array
    d: Cells
    law: Law
    order: Array | None
    keys: list[Hashable] | None = None

    @classmethod
    def numbered(cls, n: int, a: Any, b: Any, d: Any, law: Law, order: Any) -> Statements:
        check_growth(0, n)
        a, b, d = batches.statement_columns(n, law, a, b, d)
        if len(a) and (min(a.min(), b.min()) < 0 or max(a.max(), b.max()) >= n):
            row = int(((a < 0) | (a >= n) | (b < 0) | (b >= n)).argmax())
            raise no_such_element(b[row] if 0 <= a[row] < n else a[row], n, row)
        a, b = a.astype(np.int32), b.astype(np.int32)
        return cls(n, a, b, _private(d), law, _permutation(order, len(a)))

    @classmethod
    def keyed(cls, a: Any, b: Any, d: Any, law: Law, order: Any) -> Statements:
        keys, (a, b, d) = batches.keyed_columns((a, b), law, d)
        a, b = a.astype(np.int32), b.astype(np.int32)
        return cls(len(keys), a, b, _private(d), law, _permutation(order, len(a)), keys)

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Statements:
        (n, a, b), keys = stored_links(state), state["keys"]
        expect(keys is None or len(set(keys)) == len(keys) == n, "the keys do not match")
        statements = cls.numbered(n, a, b, state["d"], law_of(state["group"]), state["order"])
        statements.keys = None if keys is None else list(keys)
        return statements

    def export(self) -> dict[str, Any]:
        return {
            **export_links(self.n, self.a, self.b),
            "d": self.d[:] if isinstance(self.d, list) else self.d.tolist(),
            "group": self.law.group,
            "order": None if self.order is None else self.order.tolist(),
            "keys": self.keys,
        }

    def name(self, element: int) -> Hashable:
        return element if self.keys is None else self.keys[element]

    def claim(self, row: int) -> Any:
        return self.law.element(self.d[row])

    def judge(self) -> tuple[Array, Array, Array]:
        """Verdicts, labels and values."""
        a, b, d = (self._in_order(column) for column in (self.a, self.b, self.d))
        forest = _forest.offsets.OffsetForest()

        def run(law: Law, claims: Cells) -> tuple[Array, Array]:
            forest._reset(self.n, law, False)
            verdicts = results.verdict_array(forest._relate_many(a, b, claims))
            return verdicts, results.value_array(law, forest._values())

        if type(self.law.group) is Vector:
            # A conflict changes no link, so every coordinate accepts the same statements.
            runs = [run(INTEGERS, _coordinate(column)) for column in d.T]
            verdicts = np.minimum.reduce([verdicts for verdicts, _ in runs])
            values = np.stack([values for _, values in runs], axis=1)
        else:
            verdicts, values = run(self.law, batches.kernel_claims(self.law, d))
        if self.order is not None:
            verdicts[self.order] = verdicts.copy()
        return verdicts, results.integer_array(forest._labels()), values

    def residuals(self, values: Array, verdicts: Array) -> Array:
        law = self.law
        if law.kind == "object" and type(law.group) is not Vector:
            return self._object_residuals(values, verdicts)
        claims = results.integer_array(self.d)
        if _near_overflow(claims) or _near_overflow(values) or law.modulus >= 2**62:
            claims, values = claims.astype(object), values.astype(object)
        if law.kind == "xor":
            return results.integer_array(claims ^ values[self.a] ^ values[self.b])
        residuals = claims + values[self.a] - values[self.b]
        return results.integer_array(residuals % law.modulus if law.modulus else residuals)

    def _object_residuals(self, values: Array, verdicts: Array) -> Array:
        law, known = self.law, batches.kernel_claims(self.law, values.tolist())
        residuals = [law.identity] * len(verdicts)
        for row in np.flatnonzero(verdicts != Verdict.NEW).tolist():
            a, b = self.a[row], self.b[row]
            undone = law.identity if a == b else law.combine(law.invert(known[b]), known[a])
            residuals[row] = law.combine(undone, self.claim(row))
        return results.value_array(law, residuals)

    def _in_order(self, column: Cells) -> Any:
        if self.order is None:
            return column
        if isinstance(column, list):
            return [column[row] for row in self.order.tolist()]
        return column[self.order]


def _private(claims: Cells) -> Cells:
    # Column by column, since a vector's coordinates are solved one at a time.
    return claims if isinstance(claims, list) else claims.copy(order="F")


def _coordinate(column: Array) -> Cells:
    return batches.word_claims(INTEGERS, column.tolist()) if column.dtype == object else column


def _near_overflow(numbers: Array) -> bool:
    return bool(numbers.min(initial=0) < -(2**61) or numbers.max(initial=0) > 2**61)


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
