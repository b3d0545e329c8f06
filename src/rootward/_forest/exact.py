"""The forest's arithmetic on Python's own values.

The pure engine does all of it this way, and the compiled one whatever is too big for its words.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from .._base.errors import NO_DEFAULT, Contradiction, Verdict
from .._values.storage import Storage


class AnyEngine(Protocol):
    """What this module needs of an engine. `engine_py` says what each member does."""

    storage: Storage
    count: int
    rows: int

    def locate(self, x: int) -> tuple[int, Any]: ...
    def link(self, a: int, b: int, d: Any, root: int, child: int, offset: Any) -> bool: ...
    def size(self, root: int) -> int: ...
    def parent(self, x: int) -> int: ...
    def offset(self, x: int) -> Any: ...
    def joined(self) -> list[int]: ...


CONFLICT, NEW, REDUNDANT = Verdict


def relate(engine: AnyEngine, a: int, b: int, d: Any, required: bool = False) -> Verdict | None:
    """Apply a statement, and give its verdict; or None if the engine cannot store the link."""
    storage = engine.storage
    root, offset_a = engine.locate(a)
    child, offset_b = engine.locate(b)
    if root == child:
        implied = _between(storage, a, b, offset_a, offset_b)
        agrees = storage.agree(d, implied)
        if required and not agrees:
            raise Contradiction(storage.decode(d), storage.decode(implied))
        verdict = REDUNDANT if agrees else CONFLICT
        engine.rows += 1
        return verdict
    offset = storage.combine(storage.combine(offset_a, d), storage.invert(offset_b))
    if engine.size(child) > engine.size(root):
        root, child, offset = child, root, storage.invert(offset)
    return NEW if engine.link(a, b, d, root, child, storage.canonical(offset)) else None


def implied(engine: AnyEngine, a: int, b: int) -> Any:
    """Find the stored value from `a` to `b`, or NO_DEFAULT if they are unrelated."""
    root_a, offset_a = engine.locate(a)
    root_b, offset_b = engine.locate(b)
    return _between(engine.storage, a, b, offset_a, offset_b) if root_a == root_b else NO_DEFAULT


def diffs(engine: AnyEngine, a: Sequence[int], b: Sequence[int]) -> tuple[Any, bytearray]:
    found = [implied(engine, x, y) for x, y in zip(a, b, strict=True)]
    identity = engine.storage.identity
    related = bytearray(d is not NO_DEFAULT for d in found)
    return [identity if d is NO_DEFAULT else d for d in found], related


def values(engine: AnyEngine) -> Any:
    storage = engine.storage
    root_values: dict[int, Any] = {}
    found = []
    for root, offset in map(engine.locate, range(engine.count)):
        if root in root_values:
            found.append(storage.combine(root_values[root], offset))
        else:
            root_values[root] = storage.invert(offset)
            found.append(storage.identity)
    return list(map(storage.canonical, found))


def flattened(engine: AnyEngine) -> tuple[Sequence[int], Sequence[int], Any]:
    joined, storage = engine.joined(), engine.storage
    if storage.is_associative:
        located = list(map(engine.locate, joined))
    else:  # The links as they were made, so that a copy rounds alike. Small subtrees come first.
        subtree_sizes = Counter(x for start in joined for x in _path(engine, start))
        joined.sort(key=subtree_sizes.__getitem__)
        located = [(engine.parent(x), engine.offset(x)) for x in joined]
    offsets = [storage.canonical(offset) for _, offset in located]
    return array("i", [root for root, _ in located]), array("i", joined), offsets


def walk(engine: AnyEngine, x: int) -> tuple[int, Any]:
    """Find the root of `x` and its offset, as `locate` does, but change no link."""
    root, *below = reversed(list(_path(engine, x)))
    total = engine.offset(below.pop()) if below else engine.storage.identity
    while below:
        total = engine.storage.combine(engine.offset(below.pop()), total)
    return root, total


def _path(engine: AnyEngine, x: int) -> Iterator[int]:
    yield x
    while (parent := engine.parent(x)) != x:
        yield (x := parent)


def _between(storage: Storage, a: int, b: int, offset_a: Any, offset_b: Any) -> Any:
    if a == b:  # In floats, x * (1 / x) need not be 1.
        return storage.identity
    return storage.canonical(storage.combine(storage.invert(offset_a), offset_b))
