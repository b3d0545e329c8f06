"""The order of keys, which breaks ties between rows, and hands out stable ids.

Keys are ordered as in Python, except that text and bytes go by their length first, so that ids
order alike as numbers and as digits. Rows compete only within a component, so each component's keys
are ranked on their own. If they have no total order they all get one rank, and rows keep theirs.

Keys that the index holds in buffers are sorted with no Python object. Each becomes a sequence of
*words*, which are uint64 that order as the key does: a number is one word, a UUID two, and a
string its length and then its bytes, eight to a word. The groups are sorted by their first words,
and only the keys that are still tied by their next: a radix sort from the most significant end.
"""

from itertools import count
from operator import lt
from typing import Any

from .._base.lazy import Array, np
from .._base.times import TimeType, measure
from .._keys.identity import identity
from .._keys.numbering import kind_of
from . import sorting
from .known import FLOAT64, INT64, STRUCT, TEXT, UINT64, UUIDS, KnownKeys

_SIGN_BIT = 1 << 63


def key_ranks(keys: KnownKeys, component: Array, n_components: int) -> Array:
    """Rank each key within its component, as int32. Those in component -1 are skipped."""
    members, sizes = sorting.grouped(component, np.ones(n_components, np.bool_))
    sizes = sizes[sizes > 0]
    ranks = np.zeros(len(keys), np.int32)
    if packed := keys.packed(members):
        _sort_packed(sorter := _SortByWords(sizes), *packed)
        ranks[members[sorter.order]] = np.arange(len(members), dtype=np.int32)
    else:
        ranks[members] = _ranks_of_objects(keys.tolist(members), sizes)
    return ranks


def overall_ranks(keys: KnownKeys, chosen: Array) -> Array:
    """Rank the keys with these numbers, as int64. If they have no total order, go kind by kind."""
    if len(chosen) < 2:
        return np.zeros(len(chosen), np.int64)
    group = np.full(len(keys), -1, np.int32)
    group[chosen] = 0
    ranks = key_ranks(keys, group, 1)[chosen]
    if not ranks.any():
        kind_of_key = list(map(kind_of, keys.tolist(chosen)))
        kinds, group[chosen] = np.unique(kind_of_key, return_inverse=True)
        ranks = key_ranks(keys, group, len(kinds))[chosen]
    return group[chosen].astype(np.int64) * len(keys) + ranks


def words_of_doubles(numbers: Array) -> Array:
    """Turn each double into a uint64 that orders as it does."""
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
        """Sort the keys in `tied` by their next words, and keep in it those that still tie."""
        sorting.sort_groups(self.tied, self._sizes, words)
        self.order[self._places] = self.tied
        # Split each run where the words change. Only the runs of two or more are still tied.
        starts_a_run = np.ones(len(words), np.bool_)
        starts_a_run[1:] = words[1:] != words[:-1]
        starts_a_run[self._sizes.cumsum() - self._sizes] = True
        sizes = np.diff(np.flatnonzero(starts_a_run), append=len(words)).astype(np.int64)
        is_tied = np.repeat(sizes > 1, sizes)
        self.tied, self._places = self.tied[is_tied], self._places[is_tied]
        self._sizes = sizes[sizes > 1]


def _sort_packed(sorter: _SortByWords, form: Any, contents: list[Any]) -> None:
    """Sort keys as `KnownKeys.packed` gives them."""
    if form == STRUCT:
        for field in contents:
            _sort_packed(sorter, *field)
    elif form in (INT64, UINT64) or isinstance(form, TimeType):
        words = np.frombuffer(contents[0], np.uint64)[sorter.tied]
        # With its sign flipped, a signed integer orders as an unsigned one.
        sorter.sort_by(words ^ np.uint64(0 if form == UINT64 else _SIGN_BIT))
    elif form == FLOAT64:
        sorter.sort_by(words_of_doubles(np.frombuffer(contents[0], np.float64)[sorter.tied]))
    elif form == UUIDS:
        for half in np.frombuffer(contents[0], ">u8").reshape(-1, 2).T:
            sorter.sort_by(half[sorter.tied].astype(np.uint64))
    else:
        _sort_strings(sorter, np.frombuffer(contents[0], np.int64), contents[1], form == TEXT)


def _sort_strings(sorter: _SortByWords, offsets: Array, data: bytes, is_text: bool) -> None:
    """Sort strings by length, and then eight bytes at a time.

    UTF-8 orders as its code points do.
    """
    lengths = np.diff(offsets)
    if is_text and not data.isascii():
        # A character is one byte that starts it, and continuation bytes of the form 10xxxxxx.
        continuation_bytes = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 0b10)
        lengths -= np.diff(continuation_bytes.searchsorted(offsets))
    sorter.sort_by(lengths[sorter.tied].astype(np.uint64))
    strings = StringWords(offsets, data)
    for done in count(0, 8):
        if strings.sizes[sorter.tied].max(initial=0) <= done:
            return
        sorter.sort_by(strings.words(sorter.tied, done))


class StringWords:
    """Arrow's strings, read eight bytes at a time as numbers that order as those bytes do."""

    def __init__(self, offsets: Array, data: Any) -> None:
        self._starts, self.sizes = offsets[:-1], np.diff(offsets)
        padded = b"".join([data, bytes(8)])
        # Overlapping views: the big-endian word that starts at each byte.
        self._word_at = np.ndarray(len(padded) - 7, ">u8", padded, strides=(1,))
        # For each size up to 8, the mask that keeps so many of a word's first bytes.
        self._first_bytes = np.array([2**64 - 2 ** (64 - 8 * size) for size in range(9)], np.uint64)

    def words(self, chosen: Array, done: int) -> Array:
        """Read the eight bytes after the first `done` of each chosen string, padded with zeros."""
        sizes = self.sizes[chosen]
        places = self._starts[chosen] + np.minimum(sizes, done)
        words: Array = self._word_at[places].astype(np.uint64)
        words &= self._first_bytes[(sizes - done).clip(0, 8)]
        return words


def _ranks_of_objects(keys: list[Any], sizes: Array) -> list[int]:
    """Rank keys of any types within runs of these sizes, by Python's own sort."""
    if not set(map(type, keys)) <= {int, float}:
        keys = list(map(_comparable, keys))
    ranks, start = [0] * len(keys), 0
    for stop in sizes.cumsum().tolist():
        for rank, place in enumerate(_in_order(keys, range(start, stop))):
            ranks[place] = rank
        start = stop
    return ranks


def _in_order(keys: list[Any], places: range) -> list[int]:
    """Sort the places by their keys, or give none if these have no total order."""
    try:
        order = sorted(places, key=keys.__getitem__)
        ascending = list(map(keys.__getitem__, order))
        # Sets can be compared, but only in part, so their sorted order would follow the input.
        return order if all(map(lt, ascending, ascending[1:])) else []
    except (TypeError, ValueError):  # A NumPy number beside a tuple gives an array of answers.
        return []


def _comparable(key: Any) -> Any:
    """Make what Python orders as this key is ordered here."""
    if isinstance(key, str | bytes):
        return len(key), key
    if isinstance(key, tuple):
        return list(map(_comparable, key))
    return key if type(key) is int else measure(identity(key)) or key
