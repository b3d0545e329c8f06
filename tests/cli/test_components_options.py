"""`components` with scores, rules, two sides and a table of keys."""

import random
from pathlib import Path

import networkx
import pandas as pd
import pytest
from commands import csv_rows, refusal, sets_of
from table_writers import parquet, workbook

SCORED = "l,r,p\nann,anne,0.98\nanne,andy,0.6\nandy,andrew,0.9\nann,andrew,0.03\n"


def believed_in_order(rows, threshold, may_join):
    """The rule of `cluster`, with plain sets."""
    sets = {key: frozenset([key]) for a, b, _ in rows for key in (a, b)}
    apart = []
    for a, b, score in sorted(
        rows,
        key=lambda row: (-(row[2] if row[2] >= threshold else 1 - row[2]), row[2] >= threshold),
    ):
        union = sets[a] | sets[b]
        if sets[a] == sets[b]:
            continue
        if score < threshold:
            apart.append({a, b})
        elif may_join(union) and not any(pair <= union for pair in apart):
            sets |= dict.fromkeys(union, union)
    return set(sets.values())


def random_rows(seed):
    draw = random.Random(seed)
    return [(draw.randrange(30), draw.randrange(30), draw.random()) for _ in range(60)]


def saved(rows, form):
    frame = pd.DataFrame(rows, columns=["l", "r", "p"])[["p", "l", "r"]]
    return frame.to_csv(index=False) if form == "csv" else frame.to_parquet()


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(("seed", "threshold", "size"), [(0, 0.5, 99), (1, 0.2, 99), (2, 0.3, 4)])
def test_scores(command, form, seed, threshold, size):
    rows = random_rows(seed)
    options = "--score", "p", "--threshold", str(threshold), "--max-size", str(size)
    found = {frozenset(map(int, keys)) for keys in sets_of(command, saved(rows, form), *options)}
    assert found == believed_in_order(rows, threshold, lambda keys: len(keys) <= size)


def sided_sets(command, content, *options):
    assert command("components", content, *options, "--output", "o.parquet").status == 0
    frame = pd.read_parquet("o.parquet")
    text = csv_rows(command("components", content, *options).out)
    assert text == [list(frame), *frame.astype(str).to_numpy().tolist()]
    sets = set()
    for _, part in frame.groupby("set"):
        keys = list(zip(part["side"], part["key"].map(int), strict=True))
        firsts = zip(part["representative_side"], part["representative"].map(int), strict=True)
        assert set(firsts) == {keys[0]}
        sets.add(frozenset(keys))
    return sets


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_two_sides(command, form):
    rows = random_rows(3)[:30]
    sided = [(("l", a), ("r", b), score) for a, b, score in rows]
    graph = networkx.Graph([row[:2] for row in sided])
    found = sided_sets(command, saved(rows, form), "--columns", "l,r", "--two-sided")
    assert found == set(map(frozenset, networkx.connected_components(graph)))
    found = sided_sets(command, saved(rows, form), "--score", "p", "--one-to-one")
    assert found == believed_in_order(sided, 0.5, lambda keys: len(dict(keys)) == len(keys))


def test_overruled_rows_are_reported_with_their_reasons(command):
    err = command("components", SCORED, "--score", "p").err
    assert "in:3: 'anne' and 'andy', scored 0.6, are kept apart by lines 2, 4 and 5\n" in err
    err = command("components", "1,2\n2,3\n1,4\n1,5", "--max-size", "2", "--limit", "1").err
    assert (
        "3 rows overruled:\n    in:2: '2' and '3' are kept apart by --max-size, after line 1" in err
    )
    assert "and 2 more" in err


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("ann,bo,1\nbo,cy,0", ["--score", "3"]),
        ("l;r;p\nann;bo;0,99\nbo;cy;0,01", ["--score", "P"]),
        (
            "n,l,r,p\n1,ann,bo,7\n2,bo,cy,-7",
            ["--columns", "l,r", "--score", "p", "--threshold", "0"],
        ),
        (parquet(l=["ann", "bo"], r=["bo", "cy"], match=[True, False]), ["--score", "match"]),
        (parquet(l=["ann", "bo"], r=["bo", "cy"], match=[1, 0]), ["--score", "match"]),
    ],
    ids=range(5),
)
def test_a_non_match_is_not_joined(command, content, options):
    assert sets_of(command, content, *options) == [["ann", "bo"], ["cy"]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("l,r,p\nann,bo,0.99\nbo,cy,0.01", [], "--score"),
        (parquet(l=["ann"], r=["bo"], p=[0.1]), [], "--score"),
        ("l,r,p\na,b,0.5\nb,c,93", ["--score", "p"], "in:3: the score 93 is not from 0 to 1; give"),
        ("l,r,p\na,b,0.5\nb,c,high", ["--score", "p"], "in:3: 'high' is not a number"),
        (parquet(l=["a"], r=["b"], p=[float("nan")]), ["--score", "p"], "'p' has no value"),
        (SCORED, ["--score", "q"], "no column is named 'q'"),
        (SCORED, ["--score", "l", "--columns", "l,r"], "one column twice"),
        ("n,l,r,p\n1,a,b,0.5\n2,b,c,1", ["--score", "p"], "--columns A,B"),
    ],
    ids=range(8),
)
def test_what_is_wrong_with_scores_is_named(command, content, options, message):
    assert message in refusal(command, "components", content, *options)


def test_neutral_orders_the_rows(command):
    """From 0, the row that says "differ" is the least sure. From 6, it is the surest."""
    table, options = "l,r,w\na,b,9\nb,c,8\na,c,-1", ["--score", "w", "--threshold", "6"]
    assert sets_of(command, table, *options) == [["a", "b"], ["c"]]
    assert sets_of(command, table, *options, "--neutral", "0") == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("scores", "word"),
    [
        ("0.9 0.8", "this is single linkage"),
        ("0.1 0.2", 'No row says "same"'),
        ("0.9 0.2", "No row was"),
    ],
)
def test_scores_that_all_say_one_thing_are_pointed_out(command, scores, word):
    table = "l,r,p\na,b,{}\nb,c,{}".format(*scores.split())
    assert word in command("components", table, "--score", "p").err


def test_a_link_table_gets_a_note(command):
    table = "shop,depot\n1,2\n2,3\n"
    assert "give --two-sided" in command("components", table).err
    assert sets_of(command, table, "--two-sided") == [["1", "2"], ["2", "3"]]
    for content, options in (table, ["--two-sided"]), (table + "1,3", []), ("1,2\n3,4", []):
        assert "--two-sided" not in command("components", content, *options).err


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ("New York\nbo\n", ["--no-keys-header"]),
        ("New York\nbo\n", ["--no-header"]),
        ("name,born\nNew York,1624\nbo,1990\n", ["--keys-header"]),
        (workbook(One=[["name", "born"], ["New York", 1624], ["bo", None]]), ["--keys-header"]),
        (parquet(name=["New York", "bo"], tags=[[1], []]), []),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("rule", [[], ["--max-size", "9"]])
def test_listed_keys_come_first(command, keys, options, rule):
    Path("keys").write_bytes(keys if isinstance(keys, bytes) else keys.encode())
    found = sets_of(command, "cy,di\nann,bo\ncy,ed", "--keys", "keys", *options, *rule)
    assert found == [["New York"], ["bo", "ann"], ["cy", "di", "ed"]]


def test_the_first_row_of_the_keys(command):
    def first_set(keys, pairs, *options):
        Path("keys").write_text(keys)
        return sets_of(command, pairs, "--keys", "keys", *options)[0]

    assert first_set("id\n9\n", "1,2") == first_set("9\nx\n", "1,2") == ["9"]
    assert first_set("b\nz\n", "l,r\na,b", "--header") == ["b", "a"]
    assert first_set("id\nz\n", "l,r\na,b", "--columns", "l,r") == ["z"]
    message = refusal(command, "components", "1,2", "--keys", "keys", "--output", "keys")
    assert "this is the input" in message


def test_keys_in_text_match_integers_in_parquet(command):
    Path("keys").write_text("id\n3\n2\n")
    assert sets_of(command, parquet(a=[1], b=[2]), "--keys", "keys") == [["3"], ["2", "1"]]


@pytest.mark.parametrize(
    "options",
    [
        ["--threshold", "0.5"],
        ["--score", "p", "--threshold", "nan"],
        ["--neutral", "0"],
        ["--score", "p", "--neutral", "inf"],
        ["--max-size", "0"],
        ["--two-sided", "--keys", "people"],
        ["--one-to-one", "--keys", "people"],
        ["--score", "p", "--no-header"],
    ],
)
def test_options_that_do_not_go_together_are_refused_before_reading(command, options):
    message = refusal(command, "components", None, "absent", *options)
    assert message.startswith("rootward components: ")
