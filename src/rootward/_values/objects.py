"""Any Python object, with the group's own methods as its arithmetic: custom groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .. import _columns
from .storage import Storage

if TYPE_CHECKING:
    from .._base.lazy import Array
    from .._columns.reading import Cells


class Objects(Storage):
    fallible = True
    takes_tables = True

    def __init__(self, group: Any, *, is_associative: bool, base: Storage | None) -> None:
        """`base` serves the built-in group that this one extends, and still checks its values."""
        super().__init__(group)
        self.identity = group.identity
        self.combine, self.invert, self.agree = group.combine, group.invert, group.equal
        self.is_associative = is_associative
        self.base = base

    def encode(self, value: Any) -> Any:
        return self.base.checked(value) if self.base else value

    def encode_column(self, values: Cells) -> Any:
        if not isinstance(values, list) and values.ndim > 1:
            values = list(values.copy())  # The values may be arrays themselves.
        claims = []
        for value in _columns.reading.as_list(values):
            _columns.reading.check_present(value)
            claims.append(self.encode(value))
        return claims

    def array(self, column: list[Any]) -> Array:
        import numpy as np

        results = _columns.results
        if self.base and isinstance(self.identity, tuple):
            lanes = [lane for value in column for lane in value]
            flat = (
                np.array(lanes, np.float64) if self.base.tolerance else results.integer_array(lanes)
            )
            return flat.reshape(len(column), len(self.identity))
        kinds = set(map(type, column)) | {type(self.identity)}
        if kinds == {int}:
            return results.integer_array(column)
        return np.array(column, np.float64) if kinds == {float} else results.object_array(column)
