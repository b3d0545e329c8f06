"""What a column's type says about its keys, beyond their values."""

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any, TypeAlias
from uuid import UUID

from .._columns.chunks import Chunk, Fields
from .._times import measure
from .columns import KeyColumn
from .identity import identity

# For a composite key, each field's name and that field's own names; otherwise None.
FieldNames: TypeAlias = "tuple[tuple[str, FieldNames], ...] | None"

_KINDS = {Number: "numbers", str: "text", bytes: "bytes", UUID: "UUIDs"}
_TIMES = {
    "date": "dates",
    "datetime": "timestamps with no zone",
    "instant": "timestamps with a zone",
    "duration": "durations",
    "time": "times of day",
}


def example_key(columns: Iterable[KeyColumn]) -> Any:
    """A key of the type of the first column that has a type of integers, text or their tuples."""
    examples = (_example(chunk) for column in columns for chunk in column.chunks[:1])
    return next((example for example in examples if example is not None), None)


def field_names(columns: Iterable[KeyColumn]) -> FieldNames:
    """The names in the first column whose fields have any."""
    return next(filter(None, (_names(chunk) for x in columns for chunk in x.chunks[:1])), None)


def check_can_match(name: str, key: Any, others: Sequence[Any]) -> None:
    """For a column of which no key is in a pair: refuse it if its type is the reason.

    `key` is one of its keys, and `others` are keys of the pairs.
    """
    held, kinds = _kind(key), list(map(_kind, others))
    may_equal_anything = any("objects" in kind for kind in (held, *kinds))  # even in one field
    if held not in kinds and not may_equal_anything:
        raise TypeError(
            f"`{name}` holds {held} where the pairs hold {kinds[0]}, "
            "so none of its keys could be in a pair: convert one to the other's type"
        )


def _kind(key: Any) -> str:
    """Keys of different kinds are never equal, except that "objects" may equal anything."""
    if isinstance(key, tuple):
        return f"({', '.join(map(_kind, key))})"
    if time := measure(identity(key)):
        return _TIMES[time[0]]
    return next((kind for base, kind in _KINDS.items() if isinstance(key, base)), "objects")


def _example(chunk: Chunk) -> Any:
    if isinstance(chunk, Fields):
        fields = tuple(map(_example, chunk.parts))
        return None if None in fields else fields
    layout = chunk.cut(0, 0).key_buffers()
    if layout is None or layout.form is not None:
        return None
    return 0 if layout.name == "integers" else "" if layout.holds == "text" else None


def _names(chunk: Chunk) -> FieldNames:
    if not isinstance(chunk, Fields) or chunk.names is None:
        return None
    names = list(chunk.names)
    if not all(isinstance(name, str) and name for name in names) or len(set(names)) < len(names):
        return None  # Arrow's readers need distinct names, in text.
    return tuple(zip(names, map(_names, chunk.parts), strict=True))
