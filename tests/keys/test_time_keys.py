"""A time is one key in any unit and from any library, to the nanosecond."""

import pickle
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from key_columns import pl

NEW_YORK = ZoneInfo("America/New_York")
# From 00:00 to 03:00 in New York on the night that had 01:00 twice.
INSTANTS = [datetime(2024, 11, 3, hour, tzinfo=UTC) for hour in range(4, 9)]
NAIVE = [moment.replace(tzinfo=None) for moment in INSTANTS]
SPANS = [timedelta(seconds=n) for n in (-1, 0, 5)]
TICKS = [1_730_606_400 * 10**9 + n for n in (-1, 0, 1, 1000)]
UNITS = "s", "ms", "us", "ns"


def held_by_all(*arrays, pandas=True, numpy=True):
    """Each Arrow array, and its values as the other libraries hold them, whole and one by one."""
    columns = list(arrays)
    for array in arrays:
        if pl:
            columns.append(pl.Series(array))
        if pandas:
            series = array.to_pandas()
            columns += [series, series.astype("category"), list(series)]
        if numpy:
            columns += [array.to_numpy(zero_copy_only=False), list(array.to_numpy(False))]
    return columns


def zoned(values, units):
    zones = "UTC", "America/New_York", "Asia/Kolkata"
    return [pa.array(values, pa.timestamp(unit, zone)) for unit in units for zone in zones]


SAME_KEYS = {
    "instants": [
        INSTANTS,
        [moment.astimezone(NEW_YORK) for moment in INSTANTS],
        pa.array(INSTANTS, pa.timestamp("s", "-03:30")),
        *held_by_all(*zoned(INSTANTS, UNITS), numpy=False),
    ],
    "naive": [
        NAIVE,
        np.array(NAIVE, "M8[h]"),
        *held_by_all(*(pa.array(NAIVE, pa.timestamp(unit)) for unit in UNITS)),
    ],
    "durations": [SPANS, *held_by_all(*(pa.array(SPANS, pa.duration(unit)) for unit in UNITS))],
    "times of day": [
        clock := [time(0), time(23, 59, 59)],
        *held_by_all(*(pa.array(clock, kind) for kind in ("time32[s]", "time64[ns]")), numpy=False),
    ],
    "dates": [
        days := [date(1969, 12, 31), date(2024, 2, 29)],
        pa.array(days, pa.date64()),
        *held_by_all(pa.array(days)),
    ],
    "nanosecond instants": held_by_all(*zoned(TICKS, ["ns"]), numpy=False),
    "naive nanoseconds": held_by_all(pa.array(TICKS, pa.timestamp("ns"))),
    "nanosecond durations": held_by_all(pa.array(TICKS, pa.duration("ns"))),
    "nanoseconds of the day": held_by_all(
        pa.array([0, 1], "time64[ns]"), pandas=False, numpy=False
    ),
    "far years": [
        np.array([10**12, -(10**12)], "M8[s]"),
        pa.array([10**15, -(10**15)], pa.timestamp("ms")),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("columns", SAME_KEYS.values(), ids=SAME_KEYS)
def test_one_time_is_one_key(rw, columns):
    expected = list(range(len(columns[0])))
    for first in columns:
        found = rw.components(first, first)
        assert len(set(found.keys)) == len(expected)
        again = pickle.loads(pickle.dumps(found))
        for column in *columns, found.keys, pa.table(found)["key"]:
            assert again.labels_of(column).tolist() == expected


@pytest.mark.parametrize("kind", ["instants", "naive nanoseconds", "nanoseconds of the day"])
def test_single_calls_meet_the_keys_of_a_batch(rw, kind):
    for times in SAME_KEYS[kind]:
        chain, steps = rw.KeyedRelations(), len(times) - 1
        assert chain.relate_many(times[:-1], times[1:], [1] * steps).tolist() == [1] * steps
        assert list(chain.values().values()) == list(range(len(times)))
        # Arrow's scalars are not times, and polars drops the nanoseconds from its own.
        exact = not isinstance(times, pa.Array) and (kind == "instants" or not hasattr(times, "dt"))
        first, second, *_ = times if exact else chain
        assert chain.relate(first, second, 99) == rw.Verdict.CONFLICT


@pytest.mark.skipif(not pl, reason="needs polars")
def test_a_polars_column_of_nanoseconds_meets_its_own_scalars(rw):
    times, levels = pl.Series(NAIVE).cast(pl.Datetime("ns")), rw.KeyedRelations()
    levels.relate_many(times[:1], times[1:2], [1])
    assert levels.relate(times[0], times[1], 99) == rw.Verdict.CONFLICT


def test_times_within_tuples(rw):
    local = pd.DatetimeIndex(INSTANTS).tz_convert(NEW_YORK)
    rows = [("tank", moment.astimezone(NEW_YORK)) for moment in INSTANTS]
    found = rw.components(pd.MultiIndex.from_arrays([["tank"] * 5, local]), rows)
    assert (len(set(found.keys)), found.n_sets) == (5, 5)
    assert found.labels_of([("tank", moment) for moment in INSTANTS]).tolist() == [0, 1, 2, 3, 4]


def test_kinds_of_time_are_different_keys(rw):
    kinds = pa.int64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC"), "duration[ns]", "time64[ns]"
    keys = []
    for kind in kinds:
        keys += rw.components([], [], keys=pa.array([0, 1], kind)).keys
    assert rw.components(keys, keys).n_sets == 10


def test_a_time_comes_back_as_it_was_given(rw):
    keys = [np.datetime64(1, "ns"), pd.Timestamp(2, tz="UTC"), INSTANTS[0].astimezone(NEW_YORK)]
    assert list(map(id, rw.components(keys, keys).keys)) == list(map(id, keys))
