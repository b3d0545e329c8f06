"""Ids as people have them: UUIDs, integers, floats and times, in data frames and one at a time."""

from functools import cache
from uuid import UUID

import by_hand
import fastdsu
import numpy as np
import pandas as pd
import polars as pl
import polars_grouper
import pyarrow as pa
import workloads
from race import OURS, race
from scipy.cluster.hierarchy import DisjointSet
from set_races import scipy_labels

KEYS, SCIPY, MERGE = "Keys", "`pd.factorize` and SciPy", "SciPy's `DisjointSet.merge`"
TEXT, SPARSE = "UUID text", "sparse `int64`"
LIBRARIES = {"Arrow": lambda array: array, "polars": pl.Series, "pandas": pa.Array.to_pandas}


@cache
def ids(kind, n):
    draws = np.random.default_rng(0)
    if kind == SPARSE:
        return pa.array(draws.integers(0, 2**63, n))
    return pa.array(
        str(UUID(bytes=raw)) for raw in np.frombuffer(draws.bytes(16 * n), "V16").tolist()
    )


def pairs(kind, n=10**6):
    return [ids(kind, n).take(ends) for ends in workloads.statements(n)[:2]]


def factorized_labels(a, b):
    codes, keys = pd.factorize(pd.concat([a, b]))
    return scipy_labels(len(keys), codes[: len(a)], codes[len(a) :])


def set_sizes(result):
    """Each rival lists the keys in an order of its own."""
    if isinstance(result, pl.DataFrame):  # polars-grouper labels the pairs.
        ends = [result.select(key=end, group="group") for end in ("a", "b")]
        result = pl.concat(ends).unique("key")["group"].to_numpy()
    elif not isinstance(result, np.ndarray):
        result = pa.record_batch(result)["label"].to_numpy()
    return np.sort(np.unique(result, return_counts=True)[1])


for kind in TEXT, SPARSE:
    for library in LIBRARIES:
        peers = {(TEXT, "polars"): {"polars-grouper": 4}, (SPARSE, "Arrow"): {"fastdsu": 1.5}}

        @race(
            KEYS,
            f"`components`, 2·10⁶ pairs of 10⁶ keys, {kind} from {library}",
            {SCIPY: 3, **peers.get((kind, library), {})},
            rounds=2 if kind == TEXT else 3,
            answer=set_sizes,
        )
        def components(kind=kind, library=library):
            arrays = pairs(kind)
            a, b = map(LIBRARIES[library], arrays)
            series = [array.to_pandas() for array in arrays]
            frame = pl.DataFrame({"a": a, "b": b}) if library == "polars" else None
            return {
                OURS: lambda rw: rw.components(a, b).labels,
                SCIPY: lambda _: factorized_labels(*series),
                "fastdsu": lambda _: fastdsu.connected_components(a, b),
                "polars-grouper": lambda _: polars_grouper.super_merger(frame, "a", "b"),
            }


def as_categoricals(ends):
    """With the same categories in both columns, which is the rival's best case."""
    both = pd.CategoricalDtype(pd.Index(ids(TEXT, 10**6).to_pandas()))
    return [pd.Series(pd.Categorical.from_codes(codes, dtype=both)) for codes in ends]


BY_CATEGORY = "`pd.factorize` of the categories, and SciPy"


@race(
    KEYS,
    "`components`, 2·10⁶ pairs of 10⁶ keys, each column with categories of its own",
    {SCIPY: 3, BY_CATEGORY: 3},
    rounds=2,
    answer=set_sizes,
)
def own_categories():
    a, b = (array.to_pandas().astype("category") for array in pairs(TEXT))

    def by_category(_):
        numbers, keys = pd.factorize(a.cat.categories.append(b.cat.categories))
        of_a, of_b = np.split(numbers, [len(a.cat.categories)])
        return scipy_labels(len(keys), of_a[a.cat.codes], of_b[b.cat.codes])

    return {
        OURS: lambda rw: rw.components(a, b).labels,
        SCIPY: lambda _: factorized_labels(a, b),
        BY_CATEGORY: by_category,
    }


BY_HAND = "a hand-written union-find on a dict"


def components_by_hand(a, b):
    """Each key's label, in order of first appearance."""
    sets = by_hand.KeyedUnionFind()
    sets.union_many(a, b)
    return sets.components()[1]


for rows, goal in (8, 0.5), (100, 2.5):

    @race(KEYS, f"`components`, 500 times, on lists of {rows} pairs of text", {BY_HAND: goal})
    def small_lists(rows=rows):
        tables = np.random.default_rng(0).integers(0, rows, (500, 2, rows)).tolist()
        names = [f"user{number}" for number in range(rows)]
        tables = [[[names[x] for x in column] for column in table] for table in tables]
        return {
            OURS: lambda rw: [rw.components(a, b).labels for a, b in tables][-1],
            BY_HAND: lambda _: [components_by_hand(a, b) for a, b in tables][-1],
        }


def as_series(values, ends, dtype=None):
    return [pd.Series(values[rows], dtype=dtype) for rows in ends]


def sparse_ids(bits):
    return ids(SPARSE, 10**6).to_numpy() >> 63 - bits


TYPED = {
    "ids that became floats": lambda ends: as_series(sparse_ids(53).astype(float), ends),
    "`datetime64`": lambda ends: as_series(sparse_ids(60).view("M8[ns]"), ends),
    "categoricals": as_categoricals,
    "object columns of text": lambda ends: as_series(
        ids(TEXT, 10**6).to_numpy(zero_copy_only=False), ends, object
    ),
}
for kind in TYPED:

    @race(
        KEYS,
        f"`components`, 2·10⁶ pairs of 10⁶ keys, {kind} from pandas",
        {SCIPY: 3},
        rounds=2,
        answer=set_sizes,
    )
    def typed(kind=kind):
        a, b = TYPED[kind](workloads.statements(10**6)[:2])
        return {
            OURS: lambda rw: rw.components(a, b).labels,
            SCIPY: lambda _: factorized_labels(a, b),
        }


for work, stray in ("a narrow range at 10¹²", []), ("that range and one stray id", [2**62]):

    @race(KEYS, f"`components`, 2·10⁶ pairs of 10⁶ keys, {work}", {SPARSE: 2.5}, answer=set_sizes)
    def narrow(stray=stray, n=10**6):
        keys, sparse = np.arange(n) + 10**12, [array.to_numpy() for array in pairs(SPARSE)]
        ends = workloads.statements(n)[:2]
        keys[ends[0][: len(stray)]] = stray
        a, b = (keys[rows] for rows in ends)
        return {
            OURS: lambda rw: rw.components(a, b).labels,
            SPARSE: lambda rw: rw.components(*sparse).labels,
        }


NGROUP, ENCODE = "`groupby().ngroup()` and SciPy", "`dictionary_encode` and SciPy"


@race(
    KEYS, "`components`, 10⁶ pairs of `(source, id)`, from pandas", {NGROUP: 1.5}, answer=set_sizes
)
def composite_keys(n=500_000):
    sources = np.array(["crm", "billing", "web"])[np.arange(n) % 3]
    records = pd.DataFrame({"source": sources, "id": np.arange(n) // 3 * 7919})
    a, b = (records.take(ends).reset_index(drop=True) for ends in workloads.statements(n)[:2])

    def theirs(_):
        codes = pd.concat([a, b]).groupby(["source", "id"], sort=False).ngroup().to_numpy()
        return scipy_labels(codes.max() + 1, codes[: len(a)], codes[len(a) :])

    return {OURS: lambda rw: rw.components(a, b).labels, NGROUP: theirs}


@race(KEYS, "`components`, 10⁶ pairs of Arrow UUIDs", {ENCODE: 1.5}, answer=set_sizes)
def binary_uuids(n=500_000):
    raw = pa.py_buffer(np.random.default_rng(0).bytes(16 * n))
    uuids = pa.Array.from_buffers(pa.uuid(), n, [None, raw])
    a, b = (uuids.take(ends) for ends in workloads.statements(n)[:2])

    def theirs(_):
        encoded = pa.concat_arrays([a.storage, b.storage]).dictionary_encode()
        codes = encoded.indices.to_numpy()
        return scipy_labels(len(encoded.dictionary), codes[: len(a)], codes[len(a) :])

    return {OURS: lambda rw: rw.components(a, b).labels, ENCODE: theirs}


@race(
    KEYS,
    f"`solve_keyed`, `Int()`, 2·10⁶ statements on 10⁶ keys, {TEXT} from pandas",
    {SCIPY: 2},
    rounds=2,
    answer=set_sizes,
)
def solve_keyed():
    a, b = (array.to_pandas() for array in pairs(TEXT))
    d = workloads.statements(10**6)[2]
    return {
        OURS: lambda rw: rw.solve_keyed(a, b, d).labels,
        SCIPY: lambda _: factorized_labels(a, b),
    }


for name, method in ("KeyedUnionFind", "union"), ("KeyedRelations", "relate"):

    @race(KEYS, f"`{name}.{method}`, one call at a time, 10,000 UUID keys", {MERGE: 4}, rounds=30)
    def single_calls(name=name, method=method, n=10_000):
        keys = ids(TEXT, n).to_pylist()
        a, b, d = (column.tolist() for column in workloads.statements(n))
        rows = [(keys[x], keys[y], z) for x, y, z in zip(a, b, d, strict=True)]

        def merge_all(sets, call):
            for x, y, _ in rows:
                call(x, y)
            return sets

        def ours(rw):
            sets = getattr(rw, name)()
            sets.add_many(keys)
            if method == "union":
                return merge_all(sets, sets.union).n_sets
            relate = sets.relate
            for x, y, z in rows:
                relate(x, y, z)
            return sets.n_sets

        def theirs(_):
            sets = DisjointSet(keys)
            return merge_all(sets, sets.merge).n_subsets

        return {OURS: ours, MERGE: theirs}


for work, pattern in [
    ("multiples of 2³²", lambda n: pa.array(np.arange(n) << 32)),
    ("text that shares its first 28 characters", lambda n: pa.array(f"{i:036}" for i in range(n))),
]:
    usual = SPARSE if "multiples" in work else TEXT

    @race(KEYS, f"`components`, 200,000 keys, {work}", {usual: 1 / 2}, answer=set_sizes)
    def patterned(pattern=pattern, usual=usual, n=200_000):
        keys, random = pattern(n), pairs(usual, n)
        a, b = (keys.take(ends) for ends in workloads.statements(n)[:2])
        return {
            OURS: lambda rw: rw.components(a, b).labels,
            usual: lambda rw: rw.components(*random).labels,
        }
