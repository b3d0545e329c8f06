"""The commands on other people's files."""

import math

import pandas as pd
import pytest
from commands import advised, audit, csv_rows, refusal
from judges import cases


@pytest.mark.parametrize("name", ["food-chain", "checkers"])
def test_puzzles(command, data, name):
    for question, answer in cases(data / name):
        status, out, err = command(name, question.read_bytes())
        assert (status, out.split()) == (0, answer.read_text().split()), question.name
        assert ("ignored 77 more" in err) == (question.name == "eat10.in")


BITCOIN = 24186, 3783, 5, 1098


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("highlandtribes.txt", None, (58, 16, 1, 7)),
        ("out.ucidata-gama", None, (58, 16, 1, 7)),
        ("cloister.txt", None, (125, 18, 1, 34)),
        ("congress.txt", None, (521, 219, 1, 18)),
        ("soc-sign-bitcoinalpha.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset-edge-table.csv", "source,TARGET,Weight", BITCOIN),
    ],
)
def test_signed_graphs(command, data, name, columns, expected):
    content = (data / "signed-graphs" / name).read_bytes()
    report = audit(command, content, *(["--columns", columns] if columns else []), group="sign")
    counts = tuple(report[key] for key in ("statements", "elements", "sets"))
    assert counts == expected[:3]
    assert report["at_least"] <= expected[3] <= report["conflicts"] <= 1.1 * expected[3]


def test_components_of_the_bitcoin_ratings(command, data):
    content = (data / "signed-graphs" / "soc-sign-bitcoinalpha-dataset.csv").read_bytes()
    rows = csv_rows(command("components", content, "--columns", "1,2").out)[1:]
    assert (len(rows), len({row[2] for row in rows})) == BITCOIN[1:3]


@pytest.mark.parametrize(
    ("name", "options", "statements", "elements", "least_tolerance"),
    [
        ("units-matrix.csv", "ratio --matrix", 25, 5, 0.000132),
        ("rates-matrix.txt", "ratio --matrix", 64, 8, 0.00563),
        ("rates.xlsx", "ratio --columns 3,1,2", 162, 162, 0),
        ("rates-with-zeros.csv", "ratio --columns 2,3,4 --drop-invalid", 6048, 78, 0.399),
        ("levelling.csv", "real --columns 2,3,4", 12, 6, 0.000275),
        ("levelling-preamble.txt", "real --columns 1,2,3 --skip 3", 9, 6, 0.008),
        ("two-blocks.csv", "real --columns 1,2,3 --skip 41", 58, 36, 0.6),
    ],
)
def test_tables(command, data, name, options, statements, elements, least_tolerance):
    content, (group, *options) = (data / "tables" / name).read_bytes(), options.split()

    def within(tolerance):
        return audit(command, content, *options, "--tolerance", f"{tolerance:.6g}", group=group)

    above = below = least_tolerance
    if group == "ratio":  # The figure is for logarithms, where too large and too small are alike.
        above, below = math.expm1(least_tolerance), -math.expm1(-least_tolerance)
    report = within(1.01 * above)
    counts = report["statements"], report["elements"], report["conflicts"]
    assert counts == (statements, elements, 0)
    assert not least_tolerance or within(0.99 * below)["conflicts"]


@pytest.mark.parametrize(("name", "statements"), [("ghilani.dat", 6), ("niemeier.dat", 9)])
@pytest.mark.parametrize("options", [[], ["--columns", "1,2,3"]])
def test_the_advice_finds_the_last_section(command, data, name, statements, options):
    content = (data / "tables" / name).read_bytes()
    skip = advised(refusal(command, "audit", content, "--group", "real", *options), "--skip")
    options = [*skip, "--columns", "1,2,3"]
    if name == "niemeier.dat":  # Its rows leave out a last cell that repeats the one above.
        message = refusal(command, "audit", content, "--group", "real", *options)
        options += advised(message, "--delimiter")
    assert audit(command, content, *options)["statements"] == statements


@pytest.mark.parametrize(
    ("name", "sets", "overruled"), [("cora", 130, 2461), ("abt-buy", 1501, 61)]
)
def test_scored_pairs(command, data, name, sets, overruled):
    pairs, records = (
        str(data / "scored-pairs" / f"{name}.{part}.parquet") for part in ("pairs", "records")
    )
    options = "--score", "score", "--keys", records, "--output", "sets.parquet"
    status, _, err = command("components", None, pairs, *options)
    assert status == 0 and f"{overruled:,} rows overruled" in err
    found = pd.read_parquet("sets.parquet")
    assert found["set"].nunique() == sets
    assert found["key"].tolist() == pd.read_parquet(records)["id"].tolist()
