"""The scores and rules that a user gives to `cluster`, checked and turned into arrays."""

from collections.abc import KeysView, Set
from math import isfinite
from operator import index
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import MAX_ELEMENTS, at_row, brief, in_column
from .._base.lazy import Array
from .._columns import reading
from .._columns.queries import refuse_queries
from .._keys.columns import codes, key_column
from .._keys.known import KnownKeys

DEFAULT_THRESHOLD = 0.5  # where a probability turns from "differ" to "same"


class Rules(NamedTuple):
    """All arrays are int32. A rule that was not given is an empty one."""

    apart: Array  # a row for each pair of elements that must stay apart
    one_per: Array  # per element, the number of its value, or -1
    agree: Array  # the same
    max_size: int


def read_scores(score: Any, threshold: Any) -> tuple[Array | None, float]:
    """A private copy of the scores as float64, and the threshold."""
    if score is None:
        if threshold is not None:
            raise ValueError("a threshold needs a column of scores")
        return None, DEFAULT_THRESHOLD
    scores = reading.checked_floats(score, "score")
    if threshold is not None:
        if not isfinite(threshold):
            raise ValueError(f"the threshold must be finite, not {brief(threshold)}")
        return scores, float(threshold)
    if len(scores) and not 0 <= scores.min() <= scores.max() <= 1:
        row = int(((scores < 0) | (scores > 1)).argmax())
        problem = f"the score {scores[row]} lies outside 0..1, so a threshold must be given"
        raise at_row(row, ValueError(problem))
    return scores, DEFAULT_THRESHOLD


def check_beside_keys(keys: Any, **columns: Any) -> None:
    """Before anything is read: these columns must be able to line up with `keys`."""
    for name, column in columns.items():
        if column is not None:
            if keys is None:
                raise ValueError(f"`{name}` is a column beside `keys`, which was not given")
            if isinstance(keys, Set) and not isinstance(keys, KeysView):
                raise TypeError(f"a set has no order, so `{name}` cannot stand beside it as `keys`")
            refuse_queries((keys, column))


def checked_size(name: str, size: Any) -> int:
    """A limit on a number of elements. None is one that nothing reaches."""
    if size is None:
        return MAX_ELEMENTS
    if reading.strict_index(size) < 1:
        raise ValueError(f"{name} must be 1 or more, not {brief(size)}")
    return min(index(size), MAX_ELEMENTS)


def read_apart(known: KnownKeys, apart: Any) -> Array:
    if apart is None:
        return np.empty((0, 2), np.int32)
    # A list of two pairs would pass for two columns, so only a tuple will do.
    if not isinstance(apart, tuple) or len(apart) != 2:
        raise TypeError("`apart` must be a tuple of two columns of keys, as in apart=(x, y)")
    refuse_queries(apart)
    with in_column("apart"):
        x, y = known.numbers_of(*apart)
        if (is_same := x == y).any():
            row = int(is_same.argmax())
            (key,) = known.tolist(x[row : row + 1])
            raise at_row(row, ValueError(f"the key {brief(key)} cannot be apart from itself"))
    return np.stack([x, y], axis=1)


def read_values(known: KnownKeys, listed: Array, name: str, column: Any) -> Array:
    """Per element, the number of its value in a column that stands beside the `listed` keys."""
    if column is None:
        return np.empty(0, np.int32)
    with in_column(name):
        read = key_column(column)
        reading.check_lengths([listed, read])
        _, values = codes(read)
        rows = np.flatnonzero(values >= 0)
        value_of = np.full(len(known), -1, np.int32)
        value_of[listed[rows[::-1]]] = values[rows[::-1]]  # In reverse, so that the first stays.
        if (differs := value_of[listed[rows]] != values[rows]).any():
            row = int(rows[differs.argmax()])
            (key,) = known.tolist(listed[row : row + 1])
            raise at_row(row, ValueError(f"the key {brief(key)} is given a second value"))
    return value_of
