"""Several files, or a folder of them, as one table."""

import gzip
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import audit, refusal, sets_of
from table_writers import parquet, workbook


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(files)


def test_a_folder_as_spark_leaves_it(command):
    save(
        {
            "t/part-10.csv": "l,r\ne,a\n",
            "t/part-2.csv.gz": gzip.compress(b"l;r\nc;d\n"),
            "t/part-1.csv": "l,r\na,b\n",
            "t/part-3.csv": "l,r\n",
            "t/part-4.csv": "",
            "t/year=2024/part-0.xlsx": workbook(One=[["L", "R"], ["f", "d"]]),
            "t/_SUCCESS": "done",
            "t/.part-1.csv.crc": b"\xff\xfe\x00",
            "t/_temporary/part-9.csv": "l,r\na,c\n",
            "t/~$open.xlsx": "locked",
        }
    )
    assert sets_of(command, None, "t", "--header") == [["a", "b", "e"], ["c", "d", "f"]]


def test_a_partitioned_data_set_from_pandas(command):
    frame = pd.DataFrame({"a": [1, 3, 2], "b": [2, 4, 5], "day": ["mon", "mon", "tue"]})
    frame.to_parquet("t", partition_cols=["day"])
    assert command("components", None, "t", "--output", "o.parquet").status == 0
    found = pq.read_table("o.parquet").to_pydict()
    assert (found["key"], found["set"]) == ([1, 2, 3, 4, 5], [0, 0, 1, 1, 0])


@pytest.mark.parametrize(
    ("second", "keys"),
    [
        (parquet(a=[2], b=[2**32 + 1]), [1, 2, 2**32 + 1]),
        (parquet(a=[2.0], b=[3.0]), ["1", "2", "3"]),
        ("a,b\n2,3\n", ["1", "2", "3"]),
    ],
    ids=["wider", "floats", "text"],
)
@pytest.mark.parametrize("options", [[], ["--max-size", "9"]])
def test_files_whose_keys_differ_in_type(command, second, keys, options):
    narrow = parquet(a=pa.array([1], pa.int32()), b=pa.array([2], pa.int32()))
    files = save({"one": narrow, "two": second})
    assert command("components", None, *files, *options, "--output", "o.parquet").status == 0
    found = pq.read_table("o.parquet").to_pydict()
    assert (found["key"], found["set"]) == (keys, [0, 0, 0])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("to,from,d\nb,c,1", "two:1: this file has the columns 'to', 'from' and 'd', but one has"),
        ("b,c,1", "two: this file has 3 columns and no header"),
        (parquet(x=["b"], y=["c"], d=[1]), "must agree in their columns"),
        ("from,to,d\nb,c,1\nb,c,x", "two:3: 'x' is not a number"),
        ("from,to,d\nNULL,c,1", "one:2: 'NULL' stands in 2 rows"),
    ],
    ids=range(5),
)
def test_what_is_wrong_is_named_with_its_file(command, second, message):
    files = save({"one": "from,to,d\nNULL,b,1", "two": second})
    assert message in refusal(command, "audit", None, *files, "--group", "int")


def test_named_columns_may_stand_anywhere_in_each_file(command):
    files = save({"one": "from,to,d\na,b,1.5", "two": "d;to;from\n1,5;b;a"})
    report = audit(command, None, *files, "--columns", "from,to,d")
    assert (report["statements"], report["conflicts"]) == (2, 0)


def test_what_is_no_table_of_files(command):
    save({"t/one": "1,2", "t/two": "2,3", "empty/_SUCCESS": ""})
    assert "holds no file" in refusal(command, "components", None, "empty")
    assert "given twice" in refusal(command, "components", None, "t", "t/one")
    assert "absent: No such file" in refusal(command, "components", None, "t", "absent")
    assert "this is the input" in refusal(command, "components", None, "t", "--output", "t/two")


def test_overruled_rows_are_named_with_their_files(command):
    files = save({"one": "l,r,p\na,b,0.9\nb,c,0.8", "two": "l,r,p\nc,d,1\na,d,0.4"})
    err = command("components", None, *files, "--score", "p").err
    assert (
        "two:3: 'a' and 'd', scored 0.4, are joined by lines 2 and 3 of one and line 2 of two"
        in err
    )


def test_a_partition_may_start_with_an_underscore_and_a_copy_may_be_unfinished(command):
    save({"t/_day=1/p.csv": "1,2", "t/_day=2/p.csv": "3,4", "t/_day=2/q.csv._COPYING_": "1,3"})
    assert sets_of(command, None, "t") == [["1", "2"], ["3", "4"]]


@pytest.mark.parametrize(
    ("log", "kind", "folders"),
    [
        ("lake/t/_delta_log/00000000000000000001.json", "Delta Lake", ["lake", "lake/t"]),
        ("lake/t/metadata/00001-8f2c.metadata.json", "Iceberg", ["lake/t", "lake/t/data"]),
        ("lake/t/.hoodie/hoodie.properties", "Hudi", ["lake/t"]),
    ],
)
def test_a_table_that_keeps_its_deleted_rows(command, log, kind, folders):
    save({"lake/t/data/day=1/p.parquet": parquet(a=[1], b=[2])})
    assert sets_of(command, None, "lake") == [["1", "2"]]
    save({log: "{}"})
    for folder in *folders, "lake/t/data/day=1":
        assert kind in refusal(command, "components", None, folder)


def test_a_range_that_partitions_share_is_no_column(command):
    frame = pd.DataFrame({"a": [7, 8, 9], "b": [8, 5, 6], "day": [1, 2, 2]}).rename_axis("id")
    frame.to_parquet("t", partition_cols=["day"])
    assert sets_of(command, None, "t") == [["7", "8", "5"], ["9", "6"]]
    assert "no column is named 'id'" in refusal(
        command, "components", None, "t", "--columns", "id,b"
    )
