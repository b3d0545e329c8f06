"""Parquet's typed keys, and the indexes that pandas and Dask store in it."""

from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import audit, refusal, sets_of
from limits import duckdb, needs_duckdb
from table_writers import parquet

NOON = datetime(2024, 3, 1, 12, 0, 10)
TIMES = [NOON, NOON + timedelta(milliseconds=500), NOON + timedelta(days=1)]
INSTANTS = [each.replace(tzinfo=UTC) for each in TIMES]


@pytest.mark.parametrize(
    ("values", "first", "second"),
    [
        ([10, 200, 0], pa.int64(), pa.decimal128(38, 9)),
        ([Decimal("1.5"), Decimal(20), Decimal("0.01")], pa.decimal128(5, 2), pa.decimal128(20, 9)),
        ([2.1, 0.3, 7], pa.float32(), pa.float64()),
        (TIMES, pa.timestamp("ms"), pa.timestamp("ns")),
        (INSTANTS, pa.timestamp("ms", "UTC"), pa.timestamp("us", "Asia/Tokyo")),
        ([time(1), time(2, 0, 10), time(3, 0, 0, 5000)], pa.time32("ms"), pa.time64("us")),
        ([timedelta(seconds=n) for n in (0, 10, 1000)], pa.duration("s"), pa.duration("ms")),
        (["x", "é", "z"], pa.string(), pa.binary()),
    ],
)
def test_one_value_is_one_key_in_any_type(command, values, first, second):
    x, y, z = values
    table = parquet(a=pa.array([x, y, x], first), b=pa.array([y, z, z], second), d=[1, 1, 3])
    report = audit(command, table)
    assert (report["elements"], report["conflicts"]) == (3, 1)
    assert list(map(len, sets_of(command, table, "--columns", "a,b"))) == [3]


def test_a_zoned_time_is_not_a_plain_one(command):
    table = parquet(a=TIMES[:1], b=INSTANTS[:1])
    assert sets_of(command, table) == [["2024-03-01 12:00:10", "2024-03-01 12:00:10Z"]]


def test_int96_times_keep_their_year_and_their_nanoseconds(command):
    far = pa.array([datetime(9999, 12, 31), datetime(1, 1, 1)], pa.timestamp("us"))
    fine = pa.array([1, 2], pa.timestamp("ns"))
    pq.write_table(pa.table({"a": far, "b": fine}), "t", use_deprecated_int96_timestamps=True)
    assert sets_of(command, None, "t") == [
        ["9999-12-31 00:00:00", "1970-01-01 00:00:00.000000001"],
        ["0001-01-01 00:00:00", "1970-01-01 00:00:00.000000002"],
    ]


@needs_duckdb
def test_uuids_are_their_text(command):
    a, b = "ffeeddcc-bbaa-4988-8766-554433221100", "00112233-4455-4677-8899-aabbccddeeff"
    duckdb.sql(f"copy (select '{a}'::uuid a, '{b}'::uuid b) to 't' (format parquet)")
    assert sets_of(command, None, "t") == [[a, b]]


def test_bytes_that_are_no_text(command):
    message = refusal(command, "components", parquet(a=[b"\xff\x01"], b=[b"\x02"]))
    assert "column 'a' holds bytes that are not UTF-8" in message


FRAME = pd.DataFrame({"from": [0, 1, 2], "to": [1, 2, 0], "d": [5, 5, -11]})


@pytest.mark.parametrize(
    "save",
    [
        lambda: FRAME.groupby(["from", "to"]).first().to_parquet("t"),
        lambda: FRAME.set_index("from").to_parquet("t"),
        lambda: FRAME[["to", "d"]].rename_axis("from").to_parquet("t"),
        lambda: FRAME[["to", "d"]].rename_axis(0).to_parquet("t"),
        lambda: FRAME.set_axis([7, 3, 9]).to_parquet("t"),
        lambda: dd.from_pandas(FRAME, 2).to_parquet("t", compute_kwargs={"scheduler": "sync"}),
    ],
    ids=["two levels", "one level", "a range", "a range named 0", "unnamed", "from Dask"],
)
def test_a_named_index_comes_first_and_an_unnamed_one_is_no_column(command, save):
    save()
    for columns in [], ["--columns", "1,2,3"]:
        [detail] = audit(command, None, "t", *columns)["details"]
        assert [detail[key] for key in ("a", "b", "claimed", "implied")] == ["2", "0", "-11", "-10"]
