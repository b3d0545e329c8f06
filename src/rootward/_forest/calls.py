"""Calls in their general form: any engine, numbered or keyed. Each is for `Core.run`.

The public classes answer the common cases themselves, for speed, and come here with the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from .._base.errors import NO_DEFAULT, VERDICTS, Verdict, check_elements, reentered, unrelated
from .._base.missing import NEVER_MISSING, check_key
from .._keys import KeyIndex
from .._values.storage import NOTHING, Storage
from . import Core, engine_py, exact

_Result = TypeVar("_Result")


def new_core(n: int, storage: Storage, record: bool = False, keys: KeyIndex | None = None) -> Core:
    """Make a core that no public object holds."""
    core = Core(NOTHING, keys)
    core.start(n, storage, record)
    return core


def add(core: Core, count: int) -> int:
    core.check_may_change()
    core.engine.grow(count)
    return core.engine.count - count


def find(core: Core, a: Any) -> Any:
    return name(core, core.engine.find(elements(core, a, a)[0]))


def connected(core: Core, a: Any, b: Any) -> bool:
    x, y = elements(core, a, b)
    return core.engine.find(x) == core.engine.find(y)


def size(core: Core, a: Any) -> int:
    return core.engine.size(core.engine.find(elements(core, a, a)[0]))


def sets(core: Core) -> list[list[Any]]:
    return core.engine.sets(None if core.keys is None else core.keys.keys())


def roots(core: Core) -> list[Any]:
    return names(core, core.engine.roots())


def members(core: Core, a: Any) -> list[Any]:
    found = core.engine.members(elements(core, a, a)[0])
    found.sort()
    return names(core, found)


def union(core: Core, a: Any, b: Any) -> bool:
    return changing(core, lambda: core.engine.union(*_elements_or_new(core, a, b)))


def merge(core: Core, a: Any, b: Any) -> tuple[Any, Any] | None:
    def merging() -> tuple[Any, Any] | None:
        engine, (x, y) = core.engine, _elements_or_new(core, a, b)
        kept, absorbed = engine.find(x), engine.find(y)
        if not engine.union(x, y):
            return None
        if engine.parent(kept) != kept:
            kept, absorbed = absorbed, kept
        return name(core, kept), name(core, absorbed)

    return changing(core, merging)


def relate(core: Core, a: Any, b: Any, storage: Storage, d: Any, required: bool) -> Verdict:
    check_storage(core, storage)
    return changing(core, lambda: judge(core, *_elements_or_new(core, a, b), d, required))


def judge(core: Core, x: int, y: int, d: Any, required: bool) -> Verdict:
    """Apply one statement. If its link is too big for C, a pure engine takes over."""
    while (verdict := core.engine.relate(x, y, d, required)) is None:
        core.engine = engine_py.successor(core.engine)
    return VERDICTS[verdict]


def judge_rows(core: Core, a: Any, b: Any, claims: Any, *, rows: Any = None) -> bytearray:
    """Apply statements, and give their verdicts.

    An error from the group's arithmetic leaves the rows before it applied. `rows` are the numbers
    by which the user knows them, if those are not their places.
    """
    verdicts, done, first_row = bytearray(len(a)), 0, core.engine.rows
    try:
        while (done := core.engine.relate_rows(a, b, claims, verdicts, done)) < len(a):
            core.engine = engine_py.successor(core.engine)
    except Exception as error:
        if core.engine.storage.fallible and not hasattr(error, "row"):
            place = min(core.engine.rows - first_row, len(a) - 1)
            error.add_note(f"in row {place if rows is None else rows[place]}")
        raise
    return verdicts


def check(core: Core, a: Any, b: Any, storage: Storage, d: Any) -> Verdict:
    check_storage(core, storage)
    if core.keys is None or _is_known(core, a, b):
        x, y = elements(core, a, b)
        implied = exact.implied(core.engine, x, y)
    else:
        new_keys = KeyIndex()
        implied = storage.identity if new_keys.number(a) == new_keys.number(b) else NO_DEFAULT
    if implied is NO_DEFAULT:
        return Verdict.NEW
    return Verdict.REDUNDANT if storage.agree(d, implied) else Verdict.CONFLICT


def diff(core: Core, a: Any, b: Any, default: Any) -> Any:
    if default is not NO_DEFAULT and core.keys is not None and not _is_known(core, a, b):
        return default
    x, y = elements(core, a, b)
    implied = exact.implied(core.engine, x, y)
    if implied is not NO_DEFAULT:
        return core.engine.storage.decode(implied)
    if default is NO_DEFAULT:
        raise unrelated(a, b)
    return default


def add_key(core: Core, key: Any) -> None:
    changing(core, lambda: _elements_or_new(core, key, key))


def elements(core: Core, a: Any, b: Any) -> tuple[int, int]:
    """Check two elements, or look up two known keys."""
    if core.keys is None:
        count = core.engine.count
        if not (0 <= a < count and 0 <= b < count):
            check_elements(count, a, b)
        return a, b
    x = core.keys.get(a)
    y = x if b is a else core.keys.get(b)
    if x < 0 or y < 0:
        raise KeyError(a if x < 0 else b)
    return x, y


def name(core: Core, element: int) -> Any:
    """Give an element as users know it: its key, if it has one."""
    return element if core.keys is None else core.keys.key(element)


def names(core: Core, elements: Iterable[int]) -> list[Any]:
    return list(elements if core.keys is None else map(core.keys.key, elements))


def changing(core: Core, change: Callable[[], _Result]) -> _Result:
    """Make a change. If it fails, new keys go again, unless a statement has linked them."""
    core.check_may_change()
    count = core.engine.count
    try:
        return change()
    except BaseException:
        if core.keys is not None:
            core.engine.shrink(count)
            core.keys.truncate(core.engine.count)
        raise


def check_storage(core: Core, storage: Storage) -> None:
    if storage is not core.engine.storage:  # `__init__` was called while the values were read.
        raise reentered()


def _elements_or_new(core: Core, a: Any, b: Any) -> tuple[int, int]:
    if core.keys is None:
        return elements(core, a, b)
    if type(a) not in NEVER_MISSING or type(b) not in NEVER_MISSING:
        check_key(a)
        check_key(b)
    pair = core.keys.number(a), core.keys.number(b)
    if extra := len(core.keys) - core.engine.count:
        core.engine.grow(extra)
    return pair


def _is_known(core: Core, a: Any, b: Any) -> bool:
    assert core.keys is not None
    return core.keys.get(a) >= 0 and (b is a or core.keys.get(b) >= 0)
