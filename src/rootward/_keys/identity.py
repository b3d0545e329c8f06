"""What a key is known by.

That is the key itself, except for times. Python takes the two 01:30s of an autumn night for one,
and NumPy and pandas hash a time by its unit, so a dict would both merge and split them.
"""

from datetime import date, datetime, timedelta, timezone
from itertools import chain
from operator import attrgetter, is_
from typing import Any

from .._base.times import ExactTime, from_numpy, measure

PLAIN = frozenset({int, str, float, bool, bytes, date, timedelta, ExactTime})
_TIMES = datetime, timedelta


def identity(key: Any) -> Any:
    """Give an object that is equal, in a dict's eyes, for all the forms of one key."""
    kind = type(key)
    if kind in PLAIN:
        return key
    if isinstance(key, _TIMES):
        if hasattr(kind, "asm8"):
            return _from_pandas(key)
        return _pinned(key) if isinstance(key, datetime) else key
    if isinstance(key, tuple):
        if PLAIN.issuperset(map(type, key)) or _has_own_equality(kind):
            return key
        return _rebuilt(key, tuple(map(identity, key)))
    if kind.__module__ == "numpy" and kind.__name__ != "ndarray" and hasattr(key, "dtype"):
        code = key.dtype.kind
        if code in "mM":
            return from_numpy(key)
        if code in "iuU":
            return str.__str__(key) if code == "U" else int(key)
    return key


def are_plain(keys: list[Any]) -> bool:
    """Tell from their types alone that keys are each their own identity. False if unsure."""
    kinds = set(map(type, keys))
    if kinds == {datetime}:
        return not any(map(attrgetter("tzinfo"), keys))
    if kinds == {tuple}:
        kinds = set(map(type, chain.from_iterable(keys)))
    return not any(
        issubclass(kind, datetime | timedelta | tuple) or kind.__module__ == "numpy"
        for kind in kinds - PLAIN
    )


def shown(key: Any, known_by: Any) -> Any:
    """Choose how a key comes back, given its identity: as given, if it can stand in a dict."""
    if key is known_by or type(known_by) in (int, str):
        return known_by
    if isinstance(key, tuple):
        return _rebuilt(key, tuple(map(shown, key, known_by)))
    was_pinned = getattr(known_by, "tzinfo", None) not in (None, getattr(key, "tzinfo", None))
    return known_by if was_pinned else key


def _has_own_equality(kind: Any) -> bool:
    return kind.__eq__ is not tuple.__eq__


def _rebuilt(key: tuple[Any, ...], parts: tuple[Any, ...]) -> tuple[Any, ...]:
    if all(map(is_, key, parts)):
        return key
    return key._make(parts) if hasattr(key, "_make") else parts


def _pinned(moment: datetime) -> datetime:
    """Give a time a fixed offset in place of its zone, if the clocks repeated or skipped it."""
    if moment.tzinfo is None or type(moment.tzinfo) is timezone:
        return moment
    offset = moment.utcoffset()
    if offset is None or offset == moment.replace(fold=1 - moment.fold).utcoffset():
        return moment
    return moment.replace(tzinfo=timezone(offset), fold=0)


def _from_pandas(key: Any) -> Any:
    """Give the identity of a Timestamp, a Timedelta or NaT."""
    if not hasattr(key, "nanosecond"):
        return from_numpy(key.asm8)
    if key.nanosecond == 0 and 1 <= key.year <= 9999:
        return _pinned(key.to_pydatetime())
    kind = "datetime" if key.tzinfo is None else "instant"
    if key.nanosecond > 0:
        return ExactTime(kind, key.value)
    measured = measure(from_numpy(key.asm8))
    return key if measured is None else ExactTime(kind, measured[1])
