"""Scored pairs, and rows that share a value."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import mwatershed
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from key_races import SCIPY, set_sizes
from race import OURS, race
from repair_races import DATA
from set_races import scipy_labels

CLUSTERING, WATERSHED = "Clustering", "`mwatershed.cluster_arrays`"
PICKLED = "a pickled `KeyedUnionFind`"


def scored_pairs(name):
    """The public records, and their pairs."""
    folder = DATA / "scored-pairs"
    return [pq.read_table(folder / f"{name}.{part}.parquet") for part in ("records", "pairs")]


def ten_histories():
    """Ten copies of `historical`, with their ids and their rows shuffled."""
    records, pairs = scored_pairs("historical")
    draws, count = np.random.default_rng(0), len(records)
    ids = draws.permutation(10 * count).reshape(10, count)
    places = pd.Index(records["id"].to_pandas())
    a, b = (ids[:, places.get_indexer(pairs[end].to_pandas())].ravel() for end in "ab")
    order = draws.permutation(len(a))
    return a[order], b[order], np.tile(pairs["score"].to_numpy().astype(np.float64), 10)[order]


if DATA.is_dir():

    @race(CLUSTERING, "`cluster`, 4·10⁶ real scored pairs", {WATERSHED: 3}, answer=None)
    def real_scores():
        import rootward

        a, b, score = ten_histories()
        u, v, weights = a.astype(np.uint64), b.astype(np.uint64), score - 0.5
        # The two break ties differently, so their sets are compared on scores that have none.
        places = np.abs(weights).argsort(kind="stable").argsort()
        untied = np.where(weights < 0, -1, 1) * (places + 1.0)
        ours = rootward.cluster(a, b, untied, threshold=0).labels
        theirs = mwatershed.cluster_arrays(u, v, untied)[1]
        assert np.array_equal(set_sizes(ours), set_sizes(theirs))
        return {
            OURS: lambda rw: rw.cluster(a, b, score).labels,
            WATERSHED: lambda _: mwatershed.cluster_arrays(u, v, weights)[1],
        }


@race(
    CLUSTERING,
    "A daily run on 5·10⁶ keys, from and to Parquet",
    {PICKLED: 1},
    rounds=2,
    answer=None,
)
def daily_run(n=5 * 10**6, new_pairs=50_000):
    """The manual's recipe, against adding the day's pairs to a pickled `KeyedUnionFind`."""
    draws, folder = np.random.default_rng(0), TemporaryDirectory()
    keys = pa.array(f"customer-{number:09}" for number in draws.permutation(n).tolist())
    others = np.flatnonzero(np.arange(n) % 4)  # Each is matched to the first of its set of four.
    pairs = pa.table({"left": keys.take(others), "right": keys.take(others // 4 * 4)})
    pairs = pairs.take(draws.permutation(len(pairs)))
    today, before = pairs[:new_pairs], pairs[new_pairs:]

    def path(name):
        return Path(folder.name, name)

    def ours(rw, pairs="all pairs", old="ids", new="new ids", next_id=n):
        found = rw.components("left", "right", data=pq.read_table(path(pairs)))
        ids = pq.read_table(path(old)) if old else {"key": [], "id": []}
        ids, _ = found.stable_ids(ids["key"], ids["id"], next_id)
        pq.write_table(pa.table({"key": pa.table(found)["key"], "id": ids}), path(new))

    def pickled(rw):
        known = pickle.loads(path("pickle").read_bytes())
        known.union_many(today["left"], today["right"])
        path("new pickle").write_bytes(pickle.dumps(known))
        table = pa.table(known.components()).select(["key", "representative"])
        pq.write_table(table, path("representatives"))

    import rootward

    pq.write_table(pairs, path("all pairs"))
    pq.write_table(before, path("earlier pairs"))
    ours(rootward, "earlier pairs", None, "ids", 0)
    known = rootward.KeyedUnionFind()
    known.union_many(before["left"], before["right"])
    path("pickle").write_bytes(pickle.dumps(known))
    return {OURS: ours, PICKLED: pickled}


def hub(n):
    """One key is apart from n others, and its growing set then meets each of them."""
    others, friends = np.arange(1, n + 1), np.arange(n + 1, 2 * n + 1)
    a, b = (
        np.concatenate([0 * others, friends, others]),
        np.concatenate([others, 0 * others, friends]),
    )
    return {"a": a, "b": b, "score": np.repeat([0, 0.9, 0.6], n)}


def giant(n):
    """Random matches, and one weak non-match in a hundred."""
    draws = np.random.default_rng(0)
    a, b = draws.integers(0, n, (2, 3 * n))
    return {
        "a": a,
        "b": b,
        "score": np.where(draws.random(3 * n) < 0.01, 0.49, draws.uniform(0.5, 1, 3 * n)),
    }


def many_sources(n):
    return giant(n) | {"keys": np.arange(n), "one_per": np.arange(n) % (n - 10)}


def equal_scores(n):
    return giant(n) | {"score": np.full(3 * n, 0.9), "max_size": n // 100}


for work, case in [
    ("a hub with 10⁶ non-matches", hub),
    ("one giant set of 10⁶ keys", giant),
    ("10⁶ sources in `one_per`", many_sources),
    ("10⁶ keys, equal scores and `max_size`", equal_scores),
]:

    @race("Growth", f"`cluster`, {work}", {"ten runs on a tenth": 1 / 3}, rounds=2, answer=None)
    def growth(case=case):
        whole, tenth = case(10**6), case(10**5)
        return {
            OURS: lambda rw: rw.cluster(**whole),
            "ten runs on a tenth": lambda rw: [rw.cluster(**tenth).n_sets for _ in range(10)],
        }


@race(CLUSTERING, "`link_rows`, 2·10⁶ rows, three text columns, half missing", {SCIPY: 3}, rounds=3)
def shared_values(rows=2 * 10**6, max_bucket=100):
    draws, columns = np.random.default_rng(0), {}
    for name, pattern in [
        ("email", "user{}@example.org"),
        ("phone", "+44{:010}"),
        ("card", "{:016x}"),
    ]:
        values = pa.array(pattern.format(7919 * number) for number in range(rows))
        chosen = pa.array(draws.integers(0, rows, rows), mask=draws.random(rows) < 0.5)
        columns[name] = values.take(chosen).to_pandas()
    frame = pd.DataFrame(columns)

    def theirs(_):
        """Each row is joined to the last row of its bucket."""
        a, b = [], []
        for _, column in frame.items():
            codes, values = pd.factorize(column)
            present = np.flatnonzero(codes >= 0)
            codes, last = codes[present], np.empty(len(values), np.int64)
            last[codes] = present
            sizes = np.bincount(codes)
            joins = ((sizes > 1) & (sizes <= max_bucket))[codes]
            a.append(present[joins])
            b.append(last[codes[joins]])
        return scipy_labels(rows, np.concatenate(a), np.concatenate(b))

    return {OURS: lambda rw: rw.link_rows(frame, list(frame), max_bucket=max_bucket), SCIPY: theirs}
