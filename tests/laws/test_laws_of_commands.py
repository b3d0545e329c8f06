"""The commands give the same answer for the same table in any file format."""

import csv
import gzip
import io
import json
import random
from itertools import cycle
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_writers import open_document, workbook


def as_text(rows, encoding="utf-8", **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode(encoding)


def with_decimal_commas(rows):
    cells = [[str(cell).replace(".", ",") for cell in row] for row in rows]
    return as_text(cells, delimiter=";")


def as_parquet(rows, floats="float64", encode=False):
    names, *rows = rows
    columns = [pa.array(column) for column in zip(*rows, strict=True)]
    columns = [x.cast(floats) if pa.types.is_floating(x.type) else x for x in columns]
    if encode:
        columns[:2] = [column.dictionary_encode() for column in columns[:2]]
    file = io.BytesIO()
    pq.write_table(pa.table(columns, names), file, row_group_size=7)
    return file.getvalue()


def in_parts(*writers):
    """A file in each of these formats, with a share of the rows."""

    def write(rows):
        header, *rows = rows
        size = -(-len(rows) // len(writers))
        return [save([header, *rows[i * size :][:size]]) for i, save in enumerate(writers)]

    return write


FORMATS = {
    "tabs": lambda rows: as_text(rows, delimiter="\t", lineterminator="\n"),
    "spaces": lambda rows: as_text(rows, delimiter=" "),
    "every cell in quotes": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL),
    "decimal commas": with_decimal_commas,
    "UTF-8 with a mark": lambda rows: as_text(rows, "utf-8-sig"),
    "UTF-16": lambda rows: as_text(rows, "utf-16"),
    "gzip": lambda rows: gzip.compress(as_text(rows)),
    "xlsx": lambda rows: workbook(One=rows),
    "ods": open_document,
    "Parquet": as_parquet,
    "Parquet of float32": lambda rows: as_parquet(rows, "float32"),
    "Parquet of decimals": lambda rows: as_parquet(rows, pa.decimal128(9, 3)),
    "Parquet of dictionaries": lambda rows: as_parquet(rows, encode=True),
    "a folder of text": in_parts(as_text, as_text, as_text),
    "a folder of Parquet": in_parts(as_parquet, as_parquet),
    "a folder of both": in_parts(as_parquet, as_text),
    "a folder of both widths": in_parts(as_parquet, lambda rows: as_parquet(rows, "float32")),
}


def scored_pairs(draws, keys):
    scores = [0.1, 0.2, 0.3, 0.7, 0.7, 0.8, 0.8, 0.9]
    return [["l", "r", "p"]] + [
        [*draws.sample(keys, 2), draws.choice(scores)] for _ in range(3 * len(keys))
    ]


def measurements(draws, keys):
    truth = {key: draws.randrange(30) for key in keys}
    pairs = [draws.sample(keys, 2) for _ in range(4 * len(keys))]
    errors = [0] * 12 + [1, -1, 70]
    return [["l", "r", "d", "w"]] + [
        [a, b, (truth[b] - truth[a] + draws.choice(errors)) / 10, draws.choice([0.1, 0.3])]
        for a, b in pairs
    ]


AUDIT = "audit --group real --columns l,r,d --values out.csv --json"
RUNS = {
    "components --columns l,r --at-least p=0.9 --output out.csv": scored_pairs,
    "components --columns l,r --at-most p=0.1 --output out.csv": scored_pairs,
    "components --columns l,r --score p --threshold 0.7 --output out.csv": scored_pairs,
    "components --columns l,r --score p --max-size 4 --output out.csv": scored_pairs,
    "components --columns l,r --score p --one-to-one --output out.csv": scored_pairs,
    AUDIT: measurements,
    f"{AUDIT} --tolerance 0.1 --weights w": measurements,
    f"{AUDIT} --sigma w": measurements,
}


def answer(command, run, content, folder):
    """The status, the table that is written, and the counts of the report, if there is one."""
    name, *options = run.split()
    folder.mkdir()
    for place, part in enumerate(content if isinstance(content, list) else [content]):
        (folder / f"part-{place}").write_bytes(part)
    status, out, err = command(name, None, str(folder), *options)
    assert status in (0, 1), err
    report = json.loads(out) if "--json" in options else {}
    counts = {name: value for name, value in report.items() if isinstance(value, int | float)}
    counts.pop("skipped_lines", None)  # Parquet's header is no line.
    return status, Path("out.csv").read_text("utf-8"), counts


@pytest.mark.slow
@pytest.mark.parametrize(("run", "spell"), list(zip(RUNS, cycle(["é{}".format, int]))))
def test_container(command, tmp_path, run, spell):
    rows = RUNS[run](random.Random(0), list(map(spell, range(3, 23))))
    expected = answer(command, run, as_text(rows), tmp_path / "CSV")
    found = {
        name: answer(command, run, save(rows), tmp_path / name) for name, save in FORMATS.items()
    }
    assert [name for name in FORMATS if found[name] != expected] == []
