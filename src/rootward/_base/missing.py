"""What counts as a missing value among Python's objects: None, NaN, NaT and their kin.

A missing value is no key, since two records that both lack an address do not share one. Types are
known by name, so that a single call imports neither NumPy nor pandas.
"""

from functools import lru_cache
from typing import Any

MISSING_TYPES = frozenset({"NoneType", "NAType", "NaTType", "MaskedConstant"})
NEVER_MISSING = frozenset({int, str})

# The bases of the types that have a value which differs from itself.
_WITH_NAN = frozenset({"float", "complex", "Decimal", "inexact", "datetime64", "timedelta64"})


@lru_cache
def may_be_missing(kind: type) -> bool:
    """Tell whether a value of this type can be missing, or hold one that is."""
    has_nan = any(base.__name__ in _WITH_NAN for base in kind.__mro__)
    return has_nan or kind.__name__ in MISSING_TYPES or issubclass(kind, tuple)


def is_missing(key: Any) -> bool:
    """Tell whether a key is a missing value, or a tuple with one at any depth."""
    kind: Any = type(key)
    if not may_be_missing(kind):
        return False
    if isinstance(key, tuple):
        return not NEVER_MISSING.issuperset(map(type, key)) and any(map(is_missing, key))
    if kind.__name__ in MISSING_TYPES:
        return True
    # Comparing a Decimal's signalling NaN would raise.
    return bool(key.is_nan() if hasattr(kind, "is_nan") else key != key)


def check_key(key: Any) -> None:
    if is_missing(key):
        part = "a field of the key" if isinstance(key, tuple) else "the key"
        raise TypeError(f"{part} is missing")
