"""`components --at-least` and `--at-most`: single linkage on a similarity or a distance."""

import random

import networkx
import numpy as np
import pandas as pd
import pytest
from commands import advised, csv_rows, refusal, sets_of
from table_writers import parquet, workbook

DISTANCES = "a,b,distance\nx,y,0.001\ny,z,0.2\n"


@pytest.mark.parametrize(("bound", "count"), [("0.70", 21), ("0.95", 59)])
def test_published_clusters_of_viruses(command, data, bound, count):
    folder = data / "similarities"
    published = pd.read_csv(folder / f"vir61.single.{bound[2:]}.python.csv", index_col=0).squeeze()
    options = "--columns", "id1,id2", "--at-least", f"ani={bound}"
    listed = "--keys", str(folder / "vir61.list"), "--keys-header"
    found = sets_of(command, None, str(folder / "vir61.ani"), *options, *listed)
    assert len(found) == count
    assert set(map(frozenset, found)) == set(
        map(frozenset, published.groupby(published).groups.values())
    )


@pytest.mark.parametrize("form", ["to_csv", "to_parquet"])
@pytest.mark.parametrize("rules", [[], ["--max-size", "999"], ["--score", "p", "--threshold", "0"]])
@pytest.mark.parametrize("sides", [[], ["--two-sided"]])
def test_cutoffs_agree_with_networkx(rw, command, monkeypatch, form, rules, sides):
    monkeypatch.setattr(rw.cli.tables.text, "BLOCK_BYTES", 500)
    draw = random.Random(0)
    rows = [
        (*draw.choices(range(99), k=2), draw.randrange(11) / 10, draw.randrange(9))
        for _ in range(200)
    ]
    graph = networkx.Graph()
    for a, b, p, snps in rows:
        pair = [(key, side if sides else 0) for side, key in enumerate([a, b])]
        graph.add_nodes_from(pair)
        if 0.3 <= p <= 0.9 and snps <= 4:
            graph.add_edge(*pair)
    table = getattr(pd.DataFrame(rows, columns=["a", "b", "p", "snps"]), form)(index=False)
    cutoffs = "--at-least", "p=0.3", "--at-most", "snps=4", "--at-most", "p=.9"
    found = csv_rows(command("components", table, *cutoffs, *rules, *sides).out)[1:]
    labels = {key: n for n, keys in enumerate(networkx.connected_components(graph)) for key in keys}
    assert [row[:2] for row in found] == [[str(key[0]), str(labels[key])] for key in graph]


def test_a_row_below_the_cutoff_parts_nothing(command):
    table = "a,b,kin\ndad,kid,.25\nmum,kid,.24\ndad,mum,0"
    assert sets_of(command, table, "--at-least", "kin=0.177") == [["dad", "kid", "mum"]]
    err = command("components", table, "--at-least", "kin=0.177").err
    assert "if kin is at least 0.177" in err and "1 row missed a cutoff" in err


def test_scores_are_believed_among_the_rows_that_count(command):
    table = "a,b,p,km\nv,w,1,99\nx,y,0.9,1\ny,z,0.8,1\nx,z,0,50\ny,u,0.6,1\nu,x,0,1"
    options = "--score", "p", "--at-most", "km=10"
    assert sets_of(command, table, *options) == [["v"], ["w"], ["x", "y", "z"], ["u"]]
    assert "in:6: 'y' and 'u', scored 0.6, are kept apart by lines 3 and 7" in (
        command("components", table, *options).err
    )


@pytest.mark.parametrize("rules", [[], ["--score", "3"], ["--one-to-one"]])
def test_no_row_may_count(command, rules):
    assert len(sets_of(command, "a,b,0.5\nc,d,1", "--at-least", "3=2", *rules)) == 4


@pytest.mark.parametrize(
    "table",
    [
        "a,b,p\nx,y,0.7\ny,z,0.69",
        "a;b;p\nx;y;0,70\ny;z;-inf",
        "a b p\nx y 7/10\ny z 1e-300",
        workbook(One=[["a", "b", "p"], ["x", "y", 0.7], ["y", "z", 0]]),
        parquet(a=["x", "y"], b=["y", "z"], p=np.float32([0.7, 0.69])),
    ],
    ids=range(5),
)
def test_a_number_that_is_the_bound_meets_it(command, table):
    for options in (
        ["--at-least", "p=0.7", "--at-most", "p=0.7"],
        ["--score", "p", "--threshold", "0.7"],
    ):
        assert sets_of(command, table, *options) == [["x", "y"], ["z"]]


@pytest.mark.parametrize("block", [10, 1000])
def test_a_decimal_mark_may_show_only_in_the_last_row(rw, command, monkeypatch, block):
    monkeypatch.setattr(rw.cli.tables.text, "BLOCK_BYTES", block)
    table = "a\tb\t7\nb\tc\t1.500\nd\te\t2.000\n"
    assert len(sets_of(command, table, "--at-most", "3=10")) == 2
    assert len(sets_of(command, f"{table}e\te\t1.000,5", "--at-most", "3=10")) == 4


@pytest.mark.parametrize(
    "name", ["distance", "Dist", "evalue", "E-value", "mash_dist", "snpDistance", "edit distance"]
)
def test_a_distance_is_no_score(command, name):
    table = DISTANCES.replace("distance", name)
    for content in table, parquet(a=["x", "y"], b=["y", "z"], **{name: [0.001, 0.2]}):
        message = refusal(command, "components", content, "--score", name, "--threshold", "0.015")
        assert sets_of(command, content, *advised(message, "--at-most")) == [["x", "y"], ["z"]]
        by_number = advised(message[message.index(" or ") :], "--score")
        assert sets_of(command, content, *by_number, "--threshold", "0.015") == [["x"], ["y", "z"]]


@pytest.mark.parametrize("name", ["district_match", "distinct", "value", "p"])
def test_other_names_are_scores(command, name):
    assert len(sets_of(command, DISTANCES.replace("distance", name), "--score", name)) == 3


@pytest.mark.parametrize("threshold", ["-1e-5", "-.5E+0", "-0.5"])
@pytest.mark.parametrize("infinity", ["inf", "Infinity", "+INF"])
def test_a_negative_threshold_and_infinite_scores(command, threshold, infinity):
    table = f"p,q,{infinity}\nx,y,0\ny,z,-{infinity.lstrip('+')}"
    found = sets_of(command, table, "--score", "3", "--threshold", threshold)
    assert found == [["p", "q"], ["x", "y"], ["z"]]


@pytest.mark.parametrize("cutoff", ["p", "=1", "p=", "p=high", "p=0,5", "p=1e999", "0=1"])
def test_a_bad_cutoff_is_refused_before_reading(command, cutoff):
    message = refusal(command, "components", None, "absent", "--at-most", cutoff)
    assert message.startswith("rootward components: ")
