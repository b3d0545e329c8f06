"""What a key is known by.

That is the key itself, except for times. Python takes the two 01:30s of an autumn night for one,
and NumPy and pandas hash a time by its unit, so a dict would both merge and split them.
"""

from __future__ import annotations

from datetime import UTC, datetime, timedelta, timezone
from operator import is_

from .._times import ExactTime, from_numpy, time_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLAIN = frozenset({int, str, float, bool, bytes, ExactTime})


def identity(key: Any) -> Any:
    """An object that is equal, in a dict's eyes, for all the forms of one key."""
    kind = type(key)
    if kind in PLAIN:
        return key
    if isinstance(key, tuple):
        if PLAIN.issuperset(map(type, key)) or _has_own_equality(kind):
            return key
        return _rebuilt(key, tuple(map(identity, key)))
    if isinstance(key, datetime | timedelta):
        return _time_identity(key)
    if kind.__module__ == "numpy" and hasattr(key, "dtype") and not hasattr(key, "__setitem__"):
        if key.dtype.kind in "iuU":
            return key.item() if key.dtype.kind != "U" else str.__str__(key)
        if key.dtype.kind in "mM" and key == key:
            return from_numpy(key)
    return key


def shown(key: Any, known_by: Any) -> Any:
    """How a key comes back, given its identity: as it was given, if it can stand in a dict."""
    if key is known_by or type(known_by) in (int, str):
        return known_by
    if isinstance(key, tuple):
        parts = tuple(map(shown, key, known_by))
        return _rebuilt(key, parts)
    return known_by if isinstance(key, datetime) and _is_ambiguous(key) else key


def _has_own_equality(kind: Any) -> bool:
    return kind.__eq__ is not tuple.__eq__


def _rebuilt(key: tuple[Any, ...], parts: tuple[Any, ...]) -> tuple[Any, ...]:
    if all(map(is_, key, parts)):
        return key
    return key._make(parts) if hasattr(key, "_make") else parts


def _time_identity(key: Any) -> Any:
    if hasattr(key, "asm8"):  # pandas's Timestamp, Timedelta or NaT
        if key != key:
            return key
        plain = from_numpy(key.asm8)
        if getattr(key, "tzinfo", None) is None:
            return plain
        if isinstance(plain, ExactTime):
            return time_of("instant", plain.nanoseconds)
        return plain.replace(tzinfo=UTC).astimezone(timezone(key.utcoffset()))
    if isinstance(key, datetime) and _is_ambiguous(key):
        return key.replace(tzinfo=timezone(key.utcoffset() or timedelta()), fold=0)
    return key


def _is_ambiguous(moment: datetime) -> bool:
    """Whether the clocks showed this time twice, or skipped it."""
    if moment.tzinfo is None or type(moment.tzinfo) is timezone:
        return False
    return moment.utcoffset() != moment.replace(fold=1 - moment.fold).utcoffset()
