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

from .._columns.results import Array
from ..clusters import components
from .keys import Keys, as_arrow, as_pandas, read_keys

Rows: TypeAlias = Any  # a pandas frame of `key`, `other`, `role`, `to` and `reply_to`

# The roles of rows that go on to the next round, and what `other` is:
LINK = 0  # the leader of `key`
ASK_LINKED = 1  # the least key known to be with `key`, which some link names as its leader
ASK = 2  # the same, where no link from this partition does
# The roles of rows that stay for the way back:
WAITING = 3  # the leader whose answer holds for `key` too
SETTLED = 4  # the representative of `key`


def first_round(pairs: Any, key_type: Any, partition_info: Any = None) -> Rows:
    """The links and questions for a partition of the user's pairs."""
    a, b = read_keys(pairs, key_type, partition_info["number"])
    if not len(a):
        return no_rows(key_type)
    found = components(a, b)
    keys, sets = pa.table(found)["key"].cast(key_type).combine_chunks(), found.labels
    least = _least(keys, sets, found.n_sets)
    return as_pandas(_announce(keys, sets, least, salt=0, address=0)[1])


def next_round(rows: Rows, key_type: Any, number: int, is_last: bool) -> Rows:
    """The rows to send on and the rows to keep, for all that was sent to this partition's keys."""
    if not len(rows):
        return no_rows(key_type)
    key, other = (_column(rows, name, key_type) for name in ("key", "other"))
    role = rows["role"].to_numpy()
    is_link = role == LINK
    partner = pc.if_else(is_link, other, key)
    found = components(key, partner)
    sets = found.labels_of(key)
    least = _least(other, sets, found.n_sets)

    # Only a leader can be linked to from another partition. A set without one is complete.
    survivors = partner[:0] if is_last else pc.unique(pc.filter(partner, role != ASK))
    # The shuffle takes equal addresses to one partition, so any that came here leads back here.
    address = rows["to"].min()
    leader, onward = _announce(survivors, found.labels_of(survivors), least, number, address)

    if number == 1:  # Each of the user's keys is in just one partition now, and needs an answer.
        askers = pc.unique(key)
        sets, to = found.labels_of(askers), 0
    else:
        askers, sets = pc.filter(key, ~is_link), sets[~is_link]
        to = rows["reply_to"].to_numpy()[~is_link]
    is_open = leader.is_valid().to_numpy(zero_copy_only=False)
    kept = _table(
        askers, pc.coalesce(leader, least).take(sets), np.where(is_open, WAITING, SETTLED)[sets], to
    )
    return as_pandas(pa.concat_tables([onward, kept]))


def count(rows: Rows) -> Any:
    """How many rows go on, and how many stay."""
    onward = int((rows["role"] < WAITING).sum())
    return pd.DataFrame({"onward": [onward], "kept": [len(rows) - onward]})


def onward_rows(rows: Rows) -> Rows:
    return rows[rows["role"] < WAITING].reset_index(drop=True)


def kept_rows(rows: Rows) -> Rows:
    return rows.loc[rows["role"] >= WAITING, ["key", "other", "role", "to"]].reset_index(drop=True)


def answer(kept: Rows, answers: Any, key_type: Any) -> Any:
    """`key`, `representative` and `to` for the kept rows, given the same for their leaders."""
    found = _column(kept, "other", key_type)
    is_waiting = kept["role"].to_numpy() == WAITING
    if is_waiting.any():
        places = pc.index_in(pc.filter(found, is_waiting), _column(answers, "key", key_type))
        if places.null_count:
            raise RuntimeError("a partition of the frame gave other rows when Dask read it again")
        told = _column(answers, "representative", key_type).take(places)
        found = pc.replace_with_mask(found, pa.array(is_waiting), told)
    key, to = _column(kept, "key", key_type), kept["to"].to_numpy()
    return as_pandas(pa.table({"key": key, "representative": found, "to": to}))


def no_rows(key_type: Any) -> Rows:
    return as_pandas(_table(pa.array([], key_type), pa.array([], key_type), LINK, 0))


def _announce(keys: Keys, sets: Array, least: Keys, salt: int, address: int) -> tuple[Keys, Any]:
    """Each set's leader among these distinct keys, or null, and one row for each of the keys."""
    hashes = pd.util.hash_array(keys.to_numpy(zero_copy_only=False), categorize=False)
    ranks = pd.util.hash_array(hashes + np.uint64(salt))
    best = np.full(len(least), 2**64 - 1, np.uint64)
    np.minimum.at(best, sets, ranks)
    is_best = ranks == best[sets]
    leader = _least(pc.filter(keys, is_best), sets[is_best], len(least))  # Hashes of text may tie.
    led_by = leader.take(sets)
    leads = pc.equal(keys, led_by).to_numpy(zero_copy_only=False)
    has_links = np.bincount(sets, minlength=len(least)) > 1
    role = np.where(leads, np.where(has_links, ASK_LINKED, ASK)[sets], LINK)
    other = pc.if_else(leads, least.take(sets), led_by)
    return leader, _table(keys, other, role, ranks.astype(np.uint32), address)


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


def _table(key: Keys, other: Keys, role: Any, to: Any, reply_to: Any = 0) -> Any:
    small = {"role": (role, np.int8), "to": (to, np.uint32), "reply_to": (reply_to, np.uint32)}
    filled = {name: np.full(len(key), values, kind) for name, (values, kind) in small.items()}
    return pa.table({"key": key, "other": other, **filled})


def _column(rows: Rows, name: str, key_type: Any) -> Keys:
    return as_arrow(rows[name]).cast(key_type)
