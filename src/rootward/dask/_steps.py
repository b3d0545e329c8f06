"""What happens inside one partition.

A round joins a partition's rows into local sets, and picks each set's leader by a salted hash. It
links the set's other survivors to the leader, and asks which key represents the leader. Both go
to the partition of their `key`. A key that led nowhere does not survive the next round, so the
problem shrinks. Answers come back the way the questions went, one for each local set.

A partition sends one row for a key at most, so neither a hub nor a giant set piles up anywhere.
Nothing depends on the order of rows: a task that Dask runs again gives the same rows.

Dask's shuffle sorts and copies each row several times. So all that one partition has for another
travels as a single row of bytes, a *parcel*. To keep a task's memory small, the steps
work on the keys' int32 numbers, and fetch a key only to write it out.
"""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

from .._base.lazy import Array, pa, pc
from .._base.threads import one_thread
from .._connected import connected
from .._keys import KeyIndex
from .._keys.numbering import key_column, numbers
from .._tables.key_order import StringWords
from ._key_types import ArrowKeys, as_arrow, as_pandas, read_keys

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
_BLOCK = 1 << 13  # keys hashed at a time, whose temporary arrays the allocator then reuses


@one_thread()
def first_round(pairs: Any, key_type: Any, own_type: Any, partition_info: Any = None) -> Rows:
    """Make the links and questions for a partition of the user's pairs."""
    keys, a, b = _numbered(*read_keys(pairs, key_type, own_type, partition_info["number"]))
    sets = connected.of_pairs(len(keys), a, b)
    del a, b
    least = _least(keys, sets, sets.max(initial=-1) + 1)
    leaders, role, to = _elect(keys, sets, len(least), salt=0)
    return _frame(key=keys, other=_others(least, leaders, sets, role), role=role, to=to)


@one_thread()
def next_round(parcels: Any, key_type: Any, number: int, is_last: bool) -> Rows:
    """Make the rows to send on and the rows to keep, from all that was sent to this partition."""
    rows = _opened(parcels, key=key_type, other=key_type, role=pa.int8())
    role = rows["role"].to_numpy()
    is_link = role == LINK
    linked_to = rows["other"].filter(is_link).combine_chunks()
    keys, own, partners = _numbered(rows["key"].combine_chunks(), linked_to)
    del linked_to
    sets = connected.of_pairs(len(keys), own.compress(is_link), partners)
    least = _least(rows["other"].combine_chunks(), sets[own], sets.max(initial=-1) + 1)

    # Only a leader can be linked to from another partition. A set without one is complete.
    led = [] if is_last else [partners, own.compress(role == ASK_LINKED)]
    survivors = _distinct(led, len(keys))
    salt = number // _ROUNDS_OF_A_SALT
    leaders, new_role, to = _elect(_take(keys, survivors), sets[survivors], len(least), salt)

    if number == 1:  # Each of the user's keys is in just one partition now, and needs an answer.
        askers = _distinct([own], len(keys))
        senders = np.zeros(len(askers), np.uint32)
    else:
        askers = own.compress(~is_link)
        senders = np.repeat(parcels["sender"].to_numpy(), parcels["rows"]).compress(~is_link)
    del own, partners, led
    has_leader = leaders.is_valid().to_numpy(zero_copy_only=False)
    state = np.where(has_leader, np.int8(WAITING), np.int8(SETTLED))[sets[askers]]

    named, role = np.concatenate([survivors, askers]), np.concatenate([new_role, state])
    other = _others(least, leaders, sets[named], role)
    return _frame(key=_take(keys, named), other=other, role=role, to=np.concatenate([to, senders]))


def count(rows: Rows) -> Any:
    """Count the rows that go on, and those that stay."""
    onward = _n_onward(rows)
    return pd.DataFrame({"onward": [onward], "kept": [len(rows) - onward]})


def onward_parcels(rows: Rows, partitions: int, partition_info: Any = None) -> Any:
    return packed(rows.iloc[: _n_onward(rows)], partitions, partition_info)


def kept_rows(rows: Rows) -> Rows:
    """Copy the rows that stay, so that the others can go. Only `take` copies Arrow's text."""
    return rows.take(np.arange(_n_onward(rows), len(rows))).reset_index(drop=True)


@one_thread()
def answer(kept: Rows, parcels: Any, key_type: Any) -> Any:
    """Find `key`, `representative` and `to` for the kept rows, given the same for their leaders."""
    keys, found = (as_arrow(kept[name]).cast(key_type) for name in ("key", "other"))
    is_waiting = kept["role"].to_numpy() == WAITING
    if is_waiting.any():
        answers = _opened(parcels, key=key_type, representative=key_type)
        leaders = KeyIndex()  # No answer comes twice, so each is numbered by its row.
        numbers(leaders, [key_column(answers["key"].combine_chunks())], add=True)
        awaited = pc.filter(found, is_waiting)
        try:
            (places,) = numbers(leaders, [key_column(awaited)], add=False)
        except KeyError:
            raise RuntimeError(
                "a partition of the frame gave other rows when Dask read it again"
            ) from None
        told = _take(answers["representative"].combine_chunks(), places)
        found = pc.replace_with_mask(found, pa.array(is_waiting), told)
    return _frame(key=keys, representative=found, to=kept["to"].to_numpy())


def result(answers: Any, own_type: Any) -> Any:
    """Make a partition of what the user gets."""
    found = answers[["key", "representative"]]
    return found if own_type is None else found.astype(own_type)


def packed(rows: Any, partitions: int, partition_info: Any = None) -> Any:
    """Pack rows into a frame of parcels.

    Each row goes to the partition `to`, modulo their number.
    """
    to = (rows["to"].to_numpy() % np.uint32(partitions)).astype(np.min_scalar_type(partitions))
    order, counts = np.argsort(to, kind="stable"), np.bincount(to)  # linear, for narrow integers
    columns = {name: as_arrow(column) for name, column in rows.items() if name != "to"}
    batch, places = pa.record_batch(columns), np.flatnonzero(counts)
    pieces = np.split(order, counts.cumsum())
    contents = pa.chunked_array(
        [_parcel(_take(batch, pieces[i])) for i in places], pa.large_binary()
    )
    return pd.DataFrame(
        {
            "to": places.astype(np.int64),
            "sender": np.full(len(places), (partition_info or {}).get("number", 0), np.uint32),
            "rows": counts[places],
            "contents": pd.arrays.ArrowExtensionArray(contents),
        }
    )


def no_rows(key_type: Any) -> Rows:
    """Make an empty frame of rows, which tells Dask the types."""
    keys = pa.array([], key_type)
    return _frame(key=keys, other=keys, role=np.empty(0, np.int8), to=np.empty(0, np.uint32))


def _parcel(batch: Any) -> Any:
    """Serialise a record batch into an Arrow array of one cell."""
    data = batch.serialize()
    offsets = pa.py_buffer(np.array([0, data.size], np.int64))
    return pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, data])


def _opened(parcels: Any, **types: Any) -> Any:
    """View the rows of some parcels, which have these columns, as an Arrow table."""
    schema = pa.schema(types)
    contents = parcels["contents"].array.__arrow_array__() if len(parcels) else ()
    batches = [pa.ipc.read_record_batch(parcel.as_buffer(), schema) for parcel in contents]
    return pa.Table.from_batches(batches, schema)


def _numbered(a: ArrowKeys, b: ArrowKeys) -> tuple[ArrowKeys, Array, Array]:
    """Find the distinct keys of two columns of any lengths, and each cell's place among them."""
    index = KeyIndex()
    x, y = (numbers(index, [key_column(keys)], add=True)[0] for keys in (a, b))
    n_keys = len(index)
    del index
    if pa.types.is_integer(a.type):
        keys = np.empty(n_keys, a.type.to_pandas_dtype())
        keys[x], keys[y] = a.to_numpy(), b.to_numpy()
        return pa.array(keys), x, y
    rows = np.empty(n_keys, np.int32)  # The keys of `a` come first, and then those only `b` has.
    rows[y] = np.arange(len(b), dtype=np.int32)
    rows[x] = np.arange(len(a), dtype=np.int32)
    in_a, only_in_b = np.split(rows, [x.max(initial=-1) + 1])
    return pa.concat_arrays([_take(a, in_a), _take(b, only_in_b)]), x, y


def _distinct(columns: list[Array], n_keys: int) -> Array:
    """List the keys' numbers that occur in any of these columns, ascending."""
    is_named = np.zeros(n_keys, np.bool_)
    for places in columns:
        is_named[places] = True
    return np.flatnonzero(is_named).astype(np.int32)


def _elect(keys: ArrowKeys, sets: Array, n_sets: int, salt: int) -> tuple[ArrowKeys, Array, Array]:
    """Pick each set's leader among distinct keys, or null, and each key's role and address."""
    ranks = _salted_hashes(keys, salt)
    leading = np.flatnonzero(ranks == _minima(ranks, sets, n_sets)[sets])
    to = ranks.astype(np.uint32)
    del ranks
    candidates, led = _take(keys, leading), sets[leading]
    leaders = _least(candidates, led, n_sets)  # Hashes of text may tie.
    is_leader = pc.equal(candidates, _take(leaders, led)).to_numpy(zero_copy_only=False)
    role = np.full(len(keys), LINK, np.int8)
    role[leading.compress(is_leader)] = ASK
    has_links = np.zeros(n_sets, np.bool_)
    has_links[sets.compress(role == LINK)] = True
    role[(role == ASK) & has_links[sets]] = ASK_LINKED
    return leaders, role, to


def _salted_hashes(keys: ArrowKeys, salt: int) -> Array:
    hashes, offset = np.empty(len(keys), np.uint64), pd.util.hash_array(np.array([salt], np.uint64))
    for start in range(0, len(keys), _BLOCK):
        words = keys[start : start + _BLOCK].to_numpy(zero_copy_only=False)
        if not pa.types.is_integer(keys.type):
            words = pd.util.hash_array(words, categorize=False)
        hashes[start : start + _BLOCK] = pd.util.hash_array(words.view(np.uint64) + offset)
    return hashes


def _least(keys: ArrowKeys, sets: Array, n_sets: int) -> ArrowKeys:
    """Find each set's least key, or null. Arrow's grouping takes several times as long."""
    is_empty = np.ones(n_sets, np.bool_)
    is_empty[sets] = False
    if pa.types.is_integer(keys.type):
        return pa.array(_minima(keys.to_numpy(), sets, n_sets), mask=is_empty)
    return _take(keys, pa.array(_places_of_least_text(keys, sets, n_sets), mask=is_empty))


def _places_of_least_text(keys: ArrowKeys, sets: Array, n_sets: int) -> Array:
    """Find the place of each set's least text.

    The keys that lose in their first eight bytes drop out, then those that lose in the next, and so
    on.
    """
    _, offsets, data = keys.buffers()
    starts = np.frombuffer(offsets, np.int64)[keys.offset :][: len(keys) + 1]
    strings = StringWords(starts, data or b"")
    places, rivals, done = np.zeros(n_sets, np.int64), np.arange(len(keys)), 0
    best = np.empty(n_sets, np.uint64)
    while len(rivals):
        # Those that have run out of bytes are equal but for zeros at their ends, so size decides.
        is_last = strings.sizes[rivals].max() <= done
        words = strings.sizes[rivals].view(np.uint64) if is_last else strings.words(rivals, done)
        best[sets] = words
        np.minimum.at(best, sets, words)
        is_best = words == best[sets]
        rivals, sets = rivals.compress(is_best), sets.compress(is_best)
        places[sets] = rivals
        if is_last:
            break
        is_open = np.zeros(n_sets, np.bool_)
        is_open[sets.compress(places[sets] != rivals)] = True
        rivals, sets, done = rivals.compress(is_open[sets]), sets.compress(is_open[sets]), done + 8
    return places


def _minima(values: Array, sets: Array, n_sets: int) -> Array:
    """Find each set's least value."""
    least = np.full(n_sets, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(least, sets, values)
    return least


def _others(least: ArrowKeys, leaders: ArrowKeys, sets: Array, role: Array) -> ArrowKeys:
    """Make the column `other` for rows in these sets, with these roles."""
    names_the_leader = (role == LINK) | (role == WAITING)
    places = names_the_leader * np.uint32(len(least))
    places += sets.view(np.uint32)
    return _take(pa.concat_arrays([least, leaders]), places)


def _n_onward(rows: Rows) -> int:
    """Count the rows that go on to the next round, which come first in the frame."""
    return int(np.count_nonzero(rows["role"].to_numpy() < WAITING))


def _take(keys: ArrowKeys, places: Any) -> ArrowKeys:
    return pc.take(keys, places, boundscheck=False)


def _frame(**columns: Any) -> Any:
    return as_pandas(pa.table(columns))
