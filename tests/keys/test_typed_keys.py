"""Numbers and times from typed columns, against a dict of the values that their libraries list."""

import pickle
import tracemalloc
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from itertools import chain, permutations
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st


def numbered(*columns):
    """The distinct values, row by row, as a dict finds them."""
    return list(dict.fromkeys(chain.from_iterable(zip(*columns, strict=True))))


def blocks_held_by(make):
    make()
    tracemalloc.start()
    try:
        _held = make()
        return len(tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()


FLOATS = [0.0, 1.0, -1.0, 0.5, 5e-324, 2.0**53, 2.0**63, -(2.0**63), 2.0**64, 1e300, -np.inf]
BITS_OF_A_HALF = int(np.float64(0.5).view(np.int64))
NUMBERS = {
    "floats": (np.array(FLOATS), FLOATS),
    "listed floats": (FLOATS[::-1], FLOATS[::-1]),
    "float32": (pa.array([0.1, 1, 7], pa.float32()), [float(np.float32(0.1)), 1.0, 7.0]),
    "float16": (np.array([0.5, 3], ">f2"), [0.5, 3.0]),
    "booleans": (pa.array([True, False]), [True, False]),
    "int64": (np.array(whole := [7, 1, -1, 2**53 + 1, -(2**63), BITS_OF_A_HALF]), whole),
    "uint64": (np.array(huge := [2**63, 2**64 - 1, 0], np.uint64), huge),
    "objects": (others := [Decimal("0.5"), Fraction(7), 2**64, np.float64(3)], others),
}


@pytest.mark.parametrize("first", NUMBERS)
def test_equal_numbers_are_one_key_in_the_form_that_came_first(rw, first):
    for names in permutations(NUMBERS.keys() - {first}, 2):
        sets, model = rw.KeyedUnionFind(), {}
        for column, values in map(NUMBERS.get, (first, *names)):
            sets.add_many(column)
            model |= dict.fromkeys(values)
        assert repr(list(sets)) == repr(list(model))
        for column, values in NUMBERS.values():
            assert [value in sets for value in values] == [value in model for value in values]
            if model.keys() >= set(values):
                assert sets.find_many(column).tolist() == values


def test_negative_zero_is_zero(rw):
    zeros = np.array([-0.0, 0.0])
    assert repr(rw.components(zeros, [0, 0]).keys) == "[0.0]"
    assert repr(rw.components([-0.0, 0.0], zeros).keys) == "[-0.0]"
    assert repr(rw.components(zeros[None], [(0, 0)]).keys) == "[(0.0, 0.0)]"


PARIS = ZoneInfo("Europe/Paris")
REPEATED = datetime(2024, 10, 27, 0, 30, tzinfo=UTC)  # the first 02:30 of that night in Paris
SUMMER = datetime(2024, 7, 1, 12, tzinfo=PARIS)
# Each column, and its keys as they come back.
TIMES = {
    "numpy": (ticks := np.array([-1, 0, 1000, 2**63 - 1], "M8[ns]"), list(ticks)),
    "numpy weeks": (weeks := np.array([-3, 10**7], "M8[W]"), list(weeks)),
    "numpy, too far off": (far := np.array([1, 2**62], "M8[s]"), list(far)),
    "numpy months": (months := np.array([1, 5], "M8[M]"), list(months)),
    "numpy durations": (spans := np.array([-(10**17), 3], ">m8[us]"), list(spans)),
    "pandas": (moments := pd.to_datetime([-1, 5000]), list(moments)),
    "pandas seconds": (seconds := pd.Series(np.array([0, 10**12], "M8[s]")), list(seconds)),
    "pandas durations": (lapses := pd.Series(np.array([-1, 7], "m8[ms]")), list(lapses)),
    "pandas zoned": (
        local := pd.to_datetime([SUMMER, REPEATED], utc=True).tz_convert(PARIS),
        [local[0], REPEATED.astimezone(timezone(timedelta(hours=2)))],
    ),
    "arrow zoned": (
        pa.array([SUMMER, REPEATED], pa.timestamp("ms", "Europe/Paris")),
        [SUMMER, REPEATED.astimezone(timezone(timedelta(hours=2)))],
    ),
    "arrow dates": (pa.array(days := [date.min, date.max], pa.date64()), days),
    "listed": (
        plain := [datetime.min, datetime.max, date(2000, 2, 29), timedelta(-1, 5, 7), date.min],
        plain,
    ),
    "listed, long": (longest := [timedelta(105_000_000), timedelta.max], longest),
}


@pytest.mark.parametrize(("column", "keys"), TIMES.values(), ids=TIMES)
def test_a_time_comes_back_in_its_columns_form(rw, column, keys):
    sets = rw.KeyedUnionFind(column)
    assert repr(list(sets)) == repr(keys)
    assert repr([sets.find(key) for key in keys]) == repr(keys)
    assert not any(sets.union(key, key) for key in keys)
    assert len(sets) == len(keys)
    data = {"time": column, "id": np.arange(len(keys), dtype=float)}
    found = rw.components(["time", "id"], ["time", "id"], data=data)
    assert repr(found.keys) == repr([(key, float(n)) for n, key in enumerate(keys)])
    rows = [(key, n) for n, key in enumerate(keys)]
    for same in found, pickle.loads(pickle.dumps(found)):
        assert same.labels_of(rows).tolist() == list(range(len(keys)))


@given(moments=st.lists(st.datetimes(), min_size=1, max_size=20), span=st.timedeltas())
def test_pythons_times_are_counted_as_numpy_counts_them(rw, moments, span):
    for values, unit in (moments, "M8[us]"), ([moment.date() for moment in moments], "M8[D]"):
        found = rw.components(values, np.array(values, unit))
        assert (repr(found.keys), found.n_sets) == (repr(numbered(values)), len(set(values)))
    assert rw.components([span], [span]).keys == [span]


def test_times_in_more_zones_than_the_index_has_forms(rw):
    sets, expected = rw.KeyedUnionFind(), []
    for hours in range(-11, 12):
        column = pa.array([0, 100 + hours], pa.timestamp("s", f"{hours:+03}:00"))
        sets.add_many(column)
        expected += column.to_pylist()
    assert [key.isoformat() for key in sets] == [key.isoformat() for key in numbered(expected)]


def test_the_end_of_a_day_is_not_its_start(rw):
    column = pa.array([0, 86_400], pa.time32("s"))
    assert rw.components(column, column).n_sets == 2


ROWS = np.arange(3000)
TYPED = {
    "floats": ROWS / 4,
    "numpy times": ROWS.astype("M8[ns]"),
    "pandas times": pd.to_datetime(ROWS, unit="s", utc=True),
    "arrow dates": pa.array(ROWS.astype("M8[D]")),
    "listed dates": ROWS.astype("M8[D]").tolist(),
    "decimals": pa.array(list(map(Decimal, ROWS.tolist())), pa.decimal128(38, 10)),
    "categorical": pd.Categorical(ROWS.astype("M8[s]")),
    "fields": pd.DataFrame({"x": ROWS / 2, "y": ROWS.astype("M8[s]"), "z": ROWS > 5}),
}


@pytest.mark.parametrize("column", TYPED.values(), ids=TYPED)
def test_the_compiled_index_keeps_no_objects(rw, column):
    """The pure index is a dict, so this compares each backend with one."""
    blocks = blocks_held_by(lambda: rw.components(column, column))
    assert (blocks < len(column) / 2) == (rw.BACKEND == "compiled")


def shuffled(values):
    return np.random.default_rng(0).permutation(values)


DENSE = np.arange(6000)
SPARSE = np.random.default_rng(1).integers(-(2**63), 2**63, 6000)
RANGES = {
    "ascending": DENSE,
    "descending": -DENSE,
    "shuffled, round zero": shuffled(DENSE - 3000),
    "every third": shuffled(3 * DENSE + 10**15),
    "at both ends of int64": shuffled(DENSE - 3000) ^ -(2**63),
    "round 2**63": shuffled(DENSE.astype(np.uint64) + np.uint64(2**63 - 1000)),
    "one stray first": np.r_[2**62, shuffled(DENSE)],
    "a fifth strays": shuffled(np.r_[DENSE, SPARSE[:1500]]),
    "sparse later": np.r_[DENSE, SPARSE],
    "sparse first": np.r_[SPARSE[:500], DENSE],
    "one range after another": np.r_[DENSE[:500], DENSE + 10**9],
    "whole floats and halves": shuffled(np.r_[DENSE, DENSE[:900] + 0.5]),
}


@pytest.mark.parametrize("ids", RANGES.values(), ids=RANGES)
def test_ranges_of_integers_in_batches_with_rollback(rw, ids):
    index, model, draws = rw._keys.KeyIndex(), {}, np.random.default_rng(2)
    columns = rw._keys.numbering
    for stop in range(500, len(ids) + 500, 500):
        batch = [ids[stop - 500 : stop], draws.choice(ids[:stop], len(ids[stop - 500 : stop]))]
        found = columns.numbers(index, list(map(columns.key_column, batch)), add=True)
        for key in numbered(*(column.tolist() for column in batch)):
            model.setdefault(key, len(model))
        for column, numbers in zip(batch, found, strict=True):
            assert numbers.tolist() == list(map(model.get, column.tolist()))
        if stop % 1500 == 0:
            index, kept = index.copy(), int(draws.integers(len(model) // 2, len(model)))
            index.truncate(kept)
            model = dict(list(model.items())[:kept])
    assert index.keys() == list(model)
    asked = [*ids.tolist(), *(key + 1 for key in model), *(key ^ 2**63 for key in DENSE.tolist())]
    assert list(map(index.get, asked)) == [model.get(key, -1) for key in asked]


def test_a_narrow_range_takes_no_more_memory_than_sparse_ids(rw):
    def held(ids):
        tracemalloc.start()
        try:
            index = rw._keys.KeyIndex()
            for key in ids:
                index.number(key)
            return tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()

    sparse = held(SPARSE.tolist())
    for step in 1, 3, 5, 9:
        for ids in step * DENSE, shuffled(step * DENSE):
            assert held(ids.tolist()) <= 1.01 * sparse


CATEGORIES = {
    "text": [f"id {n}" for n in range(300)],
    "integers": SPARSE[:300].tolist(),
    "periods": list(pd.period_range("2000", periods=300, freq="M")),
    "mixed": [*range(100), *map(str, range(100)), *((n, 0.5) for n in range(100))],
}


@pytest.mark.parametrize("values", CATEGORIES.values(), ids=CATEGORIES)
def test_categoricals_are_numbered_by_their_rows(rw, values, monkeypatch):
    monkeypatch.setattr(rw._keys.numbering, "_PIECE", 100)
    codes = np.random.default_rng(3).integers(0, 280, (2, 1000))
    a = pd.Categorical.from_codes(codes[0], pd.Index(values, tupleize_cols=False))
    b = pd.Categorical.from_codes(codes[1], pd.Index(values[::-1], tupleize_cols=False))
    found, expected = rw.components(a, b), rw.components(list(a), list(b))
    assert found.keys == numbered(a, b)
    assert found.labels_of(b).tolist() == expected.labels_of(list(b)).tolist()


def test_a_categorical_that_is_used_again_after_a_rollback(rw):
    column = rw._columns.reading.read_column(pa.array(list("abcab")).dictionary_encode())
    sets, other = rw.KeyedUnionFind(), rw.KeyedUnionFind(["c"])
    with pytest.raises(ZeroDivisionError), sets.transaction():
        sets.add_many(column)
        raise ZeroDivisionError
    sets.add("x")
    for each, keys in (sets, "xabc"), (other, "cab"):
        each.add_many(column)
        assert (list(each), each.find_many(column).tolist()) == (list(keys), list("abcab"))


@pytest.mark.parametrize("gap", [None, float("nan"), pd.NA, ("x", None)], ids=repr)
def test_a_gap_deep_in_a_column_of_objects(rw, gap):
    texts = np.array([*map(str, range(70_000)), ""], object)
    holed = texts.copy()
    holed[-1] = gap
    sets = rw.KeyedUnionFind()
    with pytest.raises(TypeError, match="row 70000: the key is missing"):
        sets.union_many(pd.Series(texts, dtype=object), pd.Series(holed, dtype=object))
    assert len(sets) == 0


WORDS = np.random.default_rng(4).integers(0, 4000, (2, 5000))
ON_THREADS = {
    "narrow": lambda ids: ids,
    "floats": lambda ids: ids / 4,
    "a key of another family": lambda ids: pa.array(map(str, ids)) if ids[0] % 2 else ids,
    "a time too far off": lambda ids: np.where(ids == ids[3000], 2**62, ids).astype("M8[s]"),
    "long text": lambda ids: np.array(["é" * (n % 90) + str(n) for n in ids]),
    "fields": lambda ids: pa.table({"x": ids % 7 / 2, "y": list(map(str, ids))}),
    "categorical": lambda ids: pa.array(map(str, ids)).dictionary_encode(),
}


@pytest.mark.parametrize("form", ON_THREADS.values(), ids=ON_THREADS)
def test_threads_number_keys_by_first_appearance(rw, form, monkeypatch):
    monkeypatch.setattr(rw._keys.numbering, "_PIECE", 2000)
    monkeypatch.setattr(rw._base.threads, "LEAST_SHARE", 100)
    monkeypatch.setattr(rw._base.threads, "_chosen", 3)
    a, b = form(np.r_[0, WORDS[0]]), form(np.r_[1, WORDS[1]])
    listed = [rw._columns.chunks.joined(rw._columns.reading.chunks_of(x)).tolist() for x in (a, b)]
    found = rw.components(a, b)
    assert repr(found.keys) == repr(numbered(*listed))
    assert found.labels_of(a).tolist() == found.labels_of(listed[1]).tolist()
