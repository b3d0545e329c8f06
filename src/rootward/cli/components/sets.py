"""Keys with their sides on the way into the library, and its result on the way out."""

from typing import Any

import nanoarrow  # type: ignore[import-untyped]
import numpy as np

from ... import Components
from ..tables.columns import Array, Column, Texts, Values, from_arrow, struct_of


def library_keys(keys: Column, sides: Array | int | None) -> Any:
    """With `sides`, 0 for A and 1 for B, a key is known by its side too."""
    if sides is None:
        return keys.arrow()
    return struct_of(key=keys, side=Values(np.full(len(keys), sides, np.int64)))


class OutputColumns:
    """The columns of the output, with a row for each key."""

    def __init__(self, found: Components, *, two_sided: bool, integer_keys: str | None) -> None:
        self.labels, self.sizes = found.labels, found.sizes
        self.sides: Array | None = None
        self.representative_sides: Array | None = None
        if not len(found):  # The library would not know the type of composite keys.
            none = Values(np.zeros(0, integer_keys)) if integer_keys else Texts.of([])
            self.keys = self.representatives = none
            self.sides = self.representative_sides = self.labels if two_sided else None
            return
        keys, _, representatives = nanoarrow.Array(found).iter_children()
        if two_sided:
            keys, self.sides = _without_sides(keys)
            representatives, self.representative_sides = _without_sides(representatives)
        self.keys, self.representatives = from_arrow(keys), from_arrow(representatives)

    def keys_by_side(self) -> list[Column]:
        if self.sides is None:
            return [self.keys]
        return [self.keys.kept(self.sides == side) for side in (0, 1)]

    def as_pairs(self) -> tuple[Any, Any]:
        """Pairs that give these sets again, with the keys in this order."""
        return (
            library_keys(self.keys, self.sides),
            library_keys(self.representatives, self.representative_sides),
        )


def _without_sides(keys: Any) -> tuple[Any, Array]:
    plain, sides = keys.iter_children()
    return plain, np.array(sides.to_pysequence())
