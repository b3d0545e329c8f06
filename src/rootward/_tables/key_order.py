"""The order of keys, which breaks ties between scored pairs.

Keys are ordered as in Python, except that text and bytes go by their length first, so that ids
order alike as numbers and as digits. Rows compete only within a component, so each component's keys
are ranked on their own. If they have no total order they all get one rank, and rows keep theirs.
"""

from itertools import count
from operator import lt
from typing import Any

from .._base.lazy import Array, np
from .._base.times import TimeType, measure
from .._keys.identity import identity
from .._keys.numbering import kind_of
from . import sorting
from .known import KnownKeys

_SIGN_BIT = 1 << 63


def key_ranks(keys: KnownKeys, component: Array, n_components: int) -> Array:
    """Per key, an int32 that orders it within its component. Those in component -1 are skipped."""
    members, sizes = sorting.grouped(component, np.ones(n_components, np.bool_))
    sizes = sizes[sizes > 0]
    ranks = np.zeros(len(keys), np.int32)
    packed, sorter = keys.packed(members), _SortByWords(sizes)
    if packed is not None and _sort_packed(sorter, *packed):
        ranks[members[sorter.order]] = np.arange(len(members), dtype=np.int32)
    else:
        ranks[members] = _ranks_of_objects(keys.tolist(members), sizes)
    return ranks


def overall_ranks(keys: KnownKeys, chosen: Array) -> Array:
    """Rank the keys with these numbers, as int64. If they have no total order, go kind by kind."""
    group = np.full(len(keys), -1, np.int32)
    group[chosen] = 0
    ranks = key_ranks(keys, group, 1)[chosen]
    if len(chosen) > 1 and not ranks.any():
        kind_of_key = list(map(kind_of, keys.tolist(chosen)))
        kinds, group[chosen] = np.unique(kind_of_key, return_inverse=True)
        ranks = key_ranks(keys, group, len(kinds))[chosen]
    return group[chosen].astype(np.int64) * len(keys) + ranks


def words_of_doubles(numbers: Array) -> Array:
    """A uint64 for each, which orders as the double does."""
    bits = (numbers + 0.0).view(np.int64)  # The sum turns -0.0 into 0.0.
    # Bits order as the size does. So the sign is flipped, and the rest too where it was negative.
    words: Array = bits.view(np.uint64) ^ ((bits >> 63).view(np.uint64) | np.uint64(_SIGN_BIT))
    return words


class _SortByWords:
    """A lexicographic sort of each group, which asks for more only of the keys still tied."""

    def __init__(self, sizes: Array) -> None:
        self.order = np.arange(sizes.sum(), dtype=np.int32)
        self.tied = self.order.copy()  # the keys that the next words are for
        self._places, self._sizes = self.order.copy(), sizes  # of those in `order`; of their runs

    def sort_by(self, words: Array) -> None:
        """Take a uint64 for each of `tied`."""
        sorting.sort_groups(self.tied, self._sizes, words)
        self.order[self._places] = self.tied
        starts_a_run = np.ones(len(words), np.bool_)
        starts_a_run[1:] = words[1:] != words[:-1]
        starts_a_run[self._sizes.cumsum() - self._sizes] = True
        sizes = np.diff(np.flatnonzero(starts_a_run), append=len(words)).astype(np.int64)
        is_tied = np.repeat(sizes > 1, sizes)
        self.tied, self._places = self.tied[is_tied], self._places[is_tied]
        self._sizes = sizes[sizes > 1]


def _sort_packed(sorter: _SortByWords, form: Any, contents: list[Any]) -> bool:
    """Sort keys as `KnownKeys.packed` gives them. False for a form that only Python can order."""
    if form == "+s":
        return all(_sort_packed(sorter, *field) for field in contents)
    if form in ("l", "L") or isinstance(form, TimeType):
        words = np.frombuffer(contents[0], np.uint64)[sorter.tied]
        sorter.sort_by(words ^ np.uint64(0 if form == "L" else _SIGN_BIT))
    elif form == "g":
        sorter.sort_by(words_of_doubles(np.frombuffer(contents[0], np.float64)[sorter.tied]))
    elif form == "uuid":
        for half in np.frombuffer(contents[0], ">u8").reshape(-1, 2).T:
            sorter.sort_by(half[sorter.tied].astype(np.uint64))
    elif form in ("U", "Z"):
        _sort_strings(sorter, np.frombuffer(contents[0], np.int64), contents[1], form == "U")
    else:
        return False
    return True


def _sort_strings(sorter: _SortByWords, offsets: Array, data: bytes, is_text: bool) -> None:
    """By length, and then eight bytes at a time. UTF-8 orders as its code points do."""
    lengths = np.diff(offsets)
    if is_text and not data.isascii():
        continuation_bytes = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 0b10)
        lengths -= np.diff(continuation_bytes.searchsorted(offsets))
    sorter.sort_by(lengths[sorter.tied].astype(np.uint64))
    strings = Strings(offsets, data)
    for done in count(0, 8):
        if strings.sizes[sorter.tied].max(initial=0) <= done:
            return
        sorter.sort_by(strings.words(sorter.tied, done))


class Strings:
    """Arrow's strings, read eight bytes at a time as numbers that order as those bytes do."""

    def __init__(self, offsets: Array, data: Any) -> None:
        self._starts, self.sizes = offsets[:-1], np.diff(offsets)
        padded = b"".join([data, bytes(8)])
        self._word_at = np.ndarray(len(padded) - 7, ">u8", padded, strides=(1,))
        self._first_bytes = np.array([2**64 - 2 ** (64 - 8 * size) for size in range(9)], np.uint64)

    def words(self, chosen: Array, done: int) -> Array:
        """What follows the first `done` bytes of the chosen strings, filled up with zeros."""
        sizes = self.sizes[chosen]
        places = self._starts[chosen] + np.minimum(sizes, done)
        words: Array = self._word_at[places].astype(np.uint64)
        words &= self._first_bytes[(sizes - done).clip(0, 8)]
        return words


def _ranks_of_objects(keys: list[Any], sizes: Array) -> list[int]:
    if not set(map(type, keys)) <= {int, float}:
        keys = list(map(_comparable, keys))
    ranks, start = [0] * len(keys), 0
    for stop in sizes.cumsum().tolist():
        for rank, place in enumerate(_in_order(keys, range(start, stop))):
            ranks[place] = rank
        start = stop
    return ranks


def _in_order(keys: list[Any], places: range) -> list[int]:
    """The places by their keys, or none if these have no total order."""
    try:
        order = sorted(places, key=keys.__getitem__)
        ascending = list(map(keys.__getitem__, order))
        # Sets can be compared, but only in part, so their sorted order would follow the input.
        return order if all(map(lt, ascending, ascending[1:])) else []
    except (TypeError, ValueError):  # A NumPy number beside a tuple gives an array of answers.
        return []


def _comparable(key: Any) -> Any:
    if isinstance(key, str | bytes):
        return len(key), key
    if isinstance(key, tuple):
        return list(map(_comparable, key))
    return key if type(key) is int else measure(identity(key)) or key
