"""What happens inside one partition.

A round joins a partition's rows into local sets, and picks each set's leader by a salted hash. It
links the set's other survivors to the leader, and asks which key represents the leader. Both go
to the partition of their `key`. A key that led nowhere does not survive the next round, so the
problem shrinks. Answers come back the way the questions went, one for each local set.

A partition sends one row for a key at most, so neither a hub nor a giant set piles up anywhere.
Nothing depends on the order of rows: a task that Dask runs again gives the same rows.
"""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from .. import _keys
from .._base.lazy import Array
from .._base.threads import one_thread
from .._clustering.labelling import labels_from_pairs
from .._keys.columns import key_column, numbers
from .keys import Keys, as_arrow, as_pandas, read_keys
from .parcels import opened

Rows: TypeAlias = Any  # a pandas frame of `key`, `other`, `role` and the address `to`

# The roles of rows that go on to the next round, and what `other` is:
LINK = 0  # the leader of `key`
ASK_LINKED = 1  # the least key known to be with `key`, which some link names as its leader
ASK = 2  # the same, where no link from this partition does
# The roles of rows that stay for the way back:
WAITING = 3  # the leader whose answer holds for `key` too
SETTLED = 4  # the representative of `key`

# Keys that stay in the lead gather more, which saves up to 5% of the rows where pairs close loops.
# On a chain they cost 7% more, and without a new salt now and then, ever more rounds.
_ROUNDS_OF_A_SALT = 4


def first_round(pairs: Any, key_type: Any, own_type: Any, partition_info: Any = None) -> Rows:
    """The links and questions for a partition of the user's pairs."""
    a, b = read_keys(pairs, key_type, own_type, partition_info["number"])
    if not len(a):
        return no_rows(key_type)
    keys, sets, _ = _joined(a, b)
    return as_pandas(_announce(keys, sets, _least(keys, sets, sets.max() + 1), salt=0)[1])


def next_round(parcels: Any, key_type: Any, number: int, is_last: bool) -> Rows:
    """The rows to send on and the rows to keep, for all that was sent to this partition's keys."""
    if not len(parcels):
        return no_rows(key_type)
    rows, senders = opened(parcels, _table(*_no_keys(key_type), LINK, 0).schema)
    key, other = (rows[name].combine_chunks() for name in ("key", "other"))
    role = rows["role"].to_numpy()
    keys, sets, (own, partners) = _joined(key, pc.if_else(role == LINK, other, key))
    least = _least(other, sets[own], sets.max() + 1)

    # Only a leader can be linked to from another partition. A set without one is complete.
    survivors = _distinct(partners[:0] if is_last else partners[role != ASK], len(keys))
    salt = number // _ROUNDS_OF_A_SALT
    leader, onward = _announce(keys.take(survivors), sets[survivors], least, salt)

    to: Array | int
    if number == 1:  # Each of the user's keys is in just one partition now, and needs an answer.
        askers, to = _distinct(own, len(keys)), 0
    else:
        asks = np.flatnonzero(role != LINK)
        askers, to = own[asks], senders[asks]
    sets = sets[askers]
    state = np.where(leader.is_valid().to_numpy(zero_copy_only=False), WAITING, SETTLED)
    kept = _table(keys.take(askers), pc.coalesce(leader, least).take(sets), state[sets], to)
    return as_pandas(pa.concat_tables([onward, kept]))


def count(rows: Rows) -> Any:
    """How many rows go on, and how many stay."""
    onward = len(onward_rows(rows))
    return pd.DataFrame({"onward": [onward], "kept": [len(rows) - onward]})


def onward_rows(rows: Rows) -> Rows:
    """They come first."""
    return rows.iloc[: np.count_nonzero(rows["role"].to_numpy() < WAITING)]


def kept_rows(rows: Rows) -> Rows:
    """A copy, so that the onward rows can go."""
    return rows.take(np.arange(len(onward_rows(rows)), len(rows))).reset_index(drop=True)


@one_thread()
def answer(kept: Rows, parcels: Any, key_type: Any) -> Any:
    """`key`, `representative` and `to` for the kept rows, given the same for their leaders."""
    found = _column(kept, "other", key_type)
    is_waiting = kept["role"].to_numpy() == WAITING
    if is_waiting.any():
        answers, _ = opened(parcels, _answers(*_no_keys(key_type), 0).schema)
        leaders = _keys.index.KeyIndex()  # No answer comes twice, so each is numbered by its row.
        numbers(leaders, [key_column(answers["key"].combine_chunks())], add=True)
        try:
            (places,) = numbers(leaders, [key_column(pc.filter(found, is_waiting))], add=False)
        except KeyError:
            raise RuntimeError(
                "a partition of the frame gave other rows when Dask read it again"
            ) from None
        told = answers["representative"].combine_chunks().take(places)
        found = pc.replace_with_mask(found, pa.array(is_waiting), told)
    return as_pandas(_answers(_column(kept, "key", key_type), found, kept["to"].to_numpy()))


def result(answers: Any, own_type: Any) -> Any:
    """A partition of what the user gets."""
    found = answers[["key", "representative"]]
    return found if own_type is None else found.astype(own_type)


def no_rows(key_type: Any) -> Rows:
    return as_pandas(_table(*_no_keys(key_type), LINK, 0))


@one_thread()
def _joined(a: Keys, b: Keys) -> tuple[Keys, Array, list[Array]]:
    """The distinct keys of some pairs, the set of each, and the columns as places among them."""
    index = _keys.index.KeyIndex()
    pairs = numbers(index, [key_column(a), key_column(b)], add=True)
    cells = np.empty(len(index), np.int64)
    cells[np.concatenate(pairs)] = np.arange(2 * len(a))
    return pa.concat_arrays([a, b]).take(cells), labels_from_pairs(len(index), *pairs), pairs


def _distinct(places: Array, count: int) -> Array:
    is_named = np.zeros(count, np.bool_)
    is_named[places] = True
    return np.flatnonzero(is_named)


def _announce(keys: Keys, sets: Array, least: Keys, salt: int) -> tuple[Keys, Any]:
    """Each set's leader among these distinct keys, or null, and one row for each of the keys."""
    words = keys.to_numpy(zero_copy_only=False)
    if not pa.types.is_integer(keys.type):
        words = pd.util.hash_array(words, categorize=False)
    ranks = pd.util.hash_array(
        words.view(np.uint64) + pd.util.hash_array(np.array([salt], np.uint64))
    )
    best = np.full(len(least), 2**64 - 1, np.uint64)
    np.minimum.at(best, sets, ranks)
    is_best = ranks == best[sets]
    leader = _least(pc.filter(keys, is_best), sets[is_best], len(least))  # Hashes of text may tie.
    led_by = leader.take(sets)
    leads = pc.equal(keys, led_by).to_numpy(zero_copy_only=False)
    has_links = np.bincount(sets, minlength=len(least)) > 1
    role = np.where(leads, np.where(has_links, ASK_LINKED, ASK)[sets], LINK)
    other = pc.if_else(leads, least.take(sets), led_by)
    return leader, _table(keys, other, role, ranks.astype(np.uint32))


def _least(keys: Keys, sets: Array, n_sets: int) -> Keys:
    """Per set, the least of its keys, or null."""
    if pa.types.is_integer(keys.type):  # several times as fast as grouping
        values = keys.to_numpy()
        least, is_empty = (
            np.full(n_sets, np.iinfo(values.dtype).max, values.dtype),
            np.ones(n_sets, bool),
        )
        np.minimum.at(least, sets, values)
        is_empty[sets] = False
        return pa.array(least, mask=is_empty)
    table = pa.table({"set": sets, "key": keys})
    found = table.group_by("set", use_threads=False).aggregate([("key", "min")])
    places = np.full(n_sets, -1)
    places[found["set"].to_numpy()] = np.arange(len(found))
    return found["key_min"].combine_chunks().take(pa.array(places, mask=places < 0))


def _table(key: Keys, other: Keys, role: Any, to: Any) -> Any:
    small = {"role": (role, np.int8), "to": (to, np.uint32)}
    filled = {name: np.full(len(key), values, kind) for name, (values, kind) in small.items()}
    return pa.table({"key": key, "other": other, **filled})


def _answers(key: Keys, representative: Keys, to: Any) -> Any:
    addresses = np.full(len(key), to, np.uint32)
    return pa.table({"key": key, "representative": representative, "to": addresses})


def _no_keys(key_type: Any) -> tuple[Keys, Keys]:
    return pa.array([], key_type), pa.array([], key_type)


def _column(rows: Rows, name: str, key_type: Any) -> Keys:
    return as_arrow(rows[name]).cast(key_type)
