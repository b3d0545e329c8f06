"""Ambiguous files are refused, and doing what the message says gives the right result."""

from pathlib import Path

import pandas as pd
import pytest
from commands import advised, audit, refusal, sets_of
from table_writers import parquet, workbook

TWO_SETS = [["1", "2"], ["3", "4"]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("4 2\n1 2\n3 4", []),
        ("# a graph\n\n9,2\n1,2\n3,4\n", []),
        ("4\t4\t2\n1\t2\t7\n3\t4\t7", ["--columns", "1,2"]),
        ("4\t2\n1\t2\t7\n3\t4\t7", ["--columns", "1,2"]),
        ("4 4 2\n1 2 1\n3 4 1", ["--at-least", "3=1"]),
        ("4 3\n1 2\n3\n3 4", ["--drop-invalid"]),
        (workbook(One=[[4, 2], [1, 2], [3, 4]]), []),
    ],
    ids=range(7),
)
def test_a_first_row_that_counts_the_vertices_and_edges(command, content, options):
    message = refusal(command, "components", content, *options)
    assert sets_of(command, content, *options, *advised(message, "--skip")) == TWO_SETS
    assert "--no-header" in message
    assert sets_of(command, content, *options, "--no-header") != TWO_SETS


@pytest.mark.parametrize("content", ["4 3\n1 2\n3 4", "3 2\n1 2\n3 4", "5 2\n1 2\nx 4", "4 0"])
def test_a_first_row_that_counts_nothing_is_a_pair(command, content):
    assert sets_of(command, content)[0][:2] == content.split()[:2]


@pytest.mark.parametrize("pairs", ["10 20\n20 30", "a b\nb c"])
def test_a_first_row_that_counts_the_keys_and_the_rows(command, pairs):
    message = refusal(command, "components", f"3 2\n{pairs}")
    assert "--no-header" in message and "--keys" in message
    assert len(sets_of(command, f"3 2\n{pairs}", *advised(message, "--skip"))) == 1


@pytest.mark.parametrize("options", [[], ["--no-header"], ["--drop-invalid"]])
@pytest.mark.parametrize("above", ["5\n", "5\n3\n", "# a graph\n5\n"])
@pytest.mark.parametrize("last", ["3", "5"])
def test_a_line_that_counts_the_vertices_alone(command, above, last, options):
    table = f"{above}0 1\n1 2\n{last} 1"
    message = refusal(command, "components", table, *options)
    assert "may count the vertices" in message and "in no pair then need --keys" in message
    Path("keys").write_text("4")
    found = sets_of(command, table, *advised(message, "--skip"), "--keys", "keys")
    assert found == [["4"], ["0", "1", "2", last]]


@pytest.mark.parametrize("title", ["4", "2"])
def test_a_number_that_hides_no_vertex_is_a_title(command, title):
    assert sets_of(command, f"{title}\n0 1\n1 7\n3 1") == [["0", "1", "7", "3"]]


@pytest.mark.parametrize("mark", ["#", "# ", "%"])
@pytest.mark.parametrize("separator", "\t, ")
def test_the_columns_are_named_by_a_header_that_is_a_comment(command, mark, separator):
    table = mark + "a b w\nx y 1".replace(" ", separator)
    assert "the columns are 1 'a', 2 'b', 3 'w'" in refusal(command, "components", table)
    assert sets_of(command, table, "--columns", "a,b") == [["x", "y"]]


def test_a_size_line_above_statements(command):
    table = "3 3 2\n1 2 5\n2 3 7"
    message = refusal(command, "audit", table, "--group", "int")
    assert audit(command, table, *advised(message, "--skip"))["conflicts"] == 0


@pytest.mark.parametrize("header", ["", "from to rise count\n"])
def test_a_blank_cell_between_spaces(command, header):
    table = f"{header}p q -65 12\np r  24\nq r 13 12"
    message = refusal(command, "audit", table, "--group", "real", "--columns", "1,2,3")
    assert f"in:{2 + bool(header)}: " in message and "fill each gap" in message
    filled = table.replace("  ", " NA ")
    assert audit(command, filled, "--columns", "1,2,3", "--drop-invalid")["statements"] == 2
    lacking_last = table.replace("  24", " -52")
    report = audit(command, lacking_last, "--columns", "1,2,3", *advised(message, "--delimiter"))
    assert (report["statements"], report["conflicts"]) == (3, 0)


def listed(command, keys, *options):
    Path("keys").write_bytes(keys if isinstance(keys, bytes) else keys.encode())
    return sets_of(command, "left,right\nann,bo", "--header", "--keys", "keys", *options)


PEOPLE = [["cy"], ["ann", "bo"], ["di"]]


@pytest.mark.parametrize(
    ("keys", "option"),
    [
        ("cy\nann\ndi", "--no-keys-header"),
        ("cy,Rome\nann,Oslo\ndi,Bern", "--no-keys-header"),
        ("cy,NA\nann,1990\ndi,1985", "--no-keys-header"),
        ("sep=,\ncy\nann\ndi", "--no-keys-header"),
        ("person\ncy\nann\ndi", "--keys-header"),
        ("sep=;\nperson;town\ncy;Rome\nann;Oslo\ndi;Bern", "--keys-header"),
        ("People\nperson,town\ncy,Rome\nann,Oslo\ndi,Bern", "--keys-header"),
    ],
)
def test_a_list_of_keys_that_may_have_a_header(command, keys, option):
    Path("keys").write_text(keys)
    message = refusal(command, "components", "l,r\nann,bo", "--columns", "l,r", "--keys", "keys")
    assert f" {option}" in message and "give --skip" not in message
    assert listed(command, keys, option) == PEOPLE


@pytest.mark.slow
@pytest.mark.parametrize(
    "above",
    ["", "sep=,\n", "People\n", "People,,\n,,\n", "Our people\nAs of March\n\n", "# note\n"],
)
@pytest.mark.parametrize(
    "keys",
    [
        "id\ncy\nann\ndi",
        "Customer ID\ncy\nann\ndi",
        "left\ncy\nann\ndi",
        "person,born\ncy,1990\nann,\ndi,1985",
        "person,town,joined\ncy,Rome,2020-01-05\nann,Oslo,2021-02-01\ndi,Bern,2019-12-31",
    ],
)
@pytest.mark.parametrize("options", [[], ["--keys-header"]])
def test_a_list_of_keys_that_shows_its_header(command, above, keys, options):
    assert listed(command, above + keys, *options) == PEOPLE


def test_a_title_above_the_keys_in_a_sheet(command):
    assert (
        listed(command, workbook(One=[["People"], [], ["id"], ["cy"], ["ann"], ["di"]])) == PEOPLE
    )


def test_an_index_is_not_offered_as_the_keys(command):
    Path("keys").write_text(pd.DataFrame({"id": ["cy", "ann"]}).to_csv())
    message = refusal(command, "components", "1,2", "--keys", "keys")
    assert "index" in message and "--drop-invalid" not in message


MATRIX = pd.DataFrame([[0, 1, 5], [1, 0, 4], [5, 4, 0]], list("xyz"), list("xyz"))


@pytest.mark.parametrize(
    "content",
    [
        MATRIX.to_csv(),
        MATRIX.rename_axis("sample").to_csv(sep="\t"),
        MATRIX.to_string(),
        MATRIX.where(MATRIX > 0).to_csv(na_rep="NA"),
        "ann,bo,cy\ndi,ed\nfay,gus,hal,ian",
        "1 2\n2 3 4 5\n3\n4 1\n5 1 2",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("options", [[], ["--header"], ["--no-header", "--drop-invalid"]])
def test_what_is_no_table_of_pairs(command, content, options):
    message = refusal(command, "components", content, *options)
    assert "no table of pairs" in message and "--columns" not in message


@pytest.mark.parametrize("content", [MATRIX.to_parquet(), "0,1,5,2\n" * 4], ids=range(2))
def test_a_square_of_numbers_may_be_no_table_of_pairs(command, content):
    assert "a matrix, which is no table of pairs" in refusal(command, "components", content)


def test_a_third_column_is_led_to_each_of_its_meanings(command):
    for table in "a,b,n\nx,y,0.9\ny,z,0.1\nu,v,1\nu,u,1\nv,v,1", parquet(a=["x"], b=["y"], n=[1]):
        message = refusal(command, "components", table)
        assert all(option in message for option in ("--score", "--at-least", "--at-most"))


@pytest.mark.parametrize("keys", [["apple", "key", "lamp"], ["user_7_id", "user_8_id"]])
def test_keys_that_only_look_like_a_header_are_asked_about(command, keys):
    Path("keys").write_text("\n".join(keys))
    options = "l,r\nann,bo", "--columns", "l,r", "--keys", "keys"
    assert "--no-keys-header" in refusal(command, "components", *options)
    out = command("components", *options, "--no-keys-header").out
    assert all(f'"{key}"' in out for key in keys)
