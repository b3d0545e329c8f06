"""What a column's type says about its keys, beyond their values."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from .._columns.chunks import ArrayChunk, Chunk, DecimalChunk, Fields, ListChunk
from .columns import KeyColumn

# For a composite key, each field's name and that field's own names; otherwise None.
FieldNames: TypeAlias = "tuple[tuple[str, FieldNames], ...] | None"

_NUMBERS, _TEXT = "numbers", "text"


def example_key(columns: Iterable[KeyColumn]) -> Any:
    """A key of the type of the first column that has a type of integers, text or their tuples."""
    examples = (_example(chunk) for column in columns for chunk in column.chunks[:1])
    return next((example for example in examples if example is not None), None)


def field_names(columns: Iterable[KeyColumn]) -> FieldNames:
    """The names in the first column whose fields have any."""
    return next(filter(None, (_names(chunk) for x in columns for chunk in x.chunks[:1])), None)


def check_can_match(name: str, keys: KeyColumn, ends: Sequence[KeyColumn]) -> None:
    """Refuse a column of text beside pairs of numbers, or the reverse. Fields count as well."""
    if len(keys) and all(map(len, ends)):
        clash = _clash(keys.chunks[0], [column.chunks[0] for column in ends])
        if clash:
            raise TypeError(
                f"`{name}` holds {clash[0]} where the pairs hold {clash[1]}, "
                "so none of its keys could be in a pair: convert one to the other's type"
            )


def _clash(keys: Chunk, ends: list[Chunk]) -> tuple[str, str] | None:
    if isinstance(keys, Fields):
        tuples = [x for x in ends if isinstance(x, Fields) and len(x.parts) == len(keys.parts)]
        if len(tuples) < len(ends):
            return None
        fields = zip(keys.parts, *(end.parts for end in tuples), strict=True)
        return next(filter(None, (_clash(field, others) for field, *others in fields)), None)
    held = _kind(keys)
    other = _TEXT if held == _NUMBERS else _NUMBERS
    return (held, other) if held and all(_kind(end) == other for end in ends) else None


def _kind(chunk: Chunk) -> str | None:
    if isinstance(chunk, ListChunk):  # as pandas before version 3 holds text
        kinds = set(map(type, chunk.values))
        return _TEXT if kinds == {str} else _NUMBERS if kinds == {int} else None
    if isinstance(chunk, DecimalChunk) or (
        isinstance(chunk, ArrayChunk) and chunk.array() is not None
    ):
        return _NUMBERS
    return {int: _NUMBERS, str: _TEXT}.get(type(_example(chunk)))


def _example(chunk: Chunk) -> Any:
    if isinstance(chunk, Fields):
        fields = tuple(map(_example, chunk.parts))
        return None if None in fields else fields
    layout = chunk.cut(0, 0).key_buffers()
    return layout and {"integers": 0, "text": ""}.get(layout.holds)


def _names(chunk: Chunk) -> FieldNames:
    if not isinstance(chunk, Fields) or chunk.names is None:
        return None
    names = list(chunk.names)
    if not all(isinstance(name, str) and name for name in names) or len(set(names)) < len(names):
        return None  # Arrow's readers need distinct names, in text.
    return tuple(zip(names, map(_names, chunk.parts), strict=True))
