"""The table of --keys: its separator, several of them, and what the summary says of its keys."""

from pathlib import Path

import pytest
from commands import refusal, sets_of
from table_writers import parquet


def with_keys(*contents):
    """Save each list, and give the options that name them."""
    for place, content in enumerate(contents):
        Path(f"keys{place}").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    return [word for place in range(len(contents)) for word in ("--keys", f"keys{place}")]


@pytest.mark.parametrize("of_keys", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize(
    ("of_pairs", "options"),
    [(" ", []), (",", []), (" ", ["--delimiter", "space"]), ("§", ["--delimiter", "§"])],
)
def test_a_list_has_its_own_separator(command, of_keys, of_pairs, options):
    keys = with_keys("1,2019\n2,2020\n9,2021".replace(",", of_keys))
    found = sets_of(command, "1 2\n2 3".replace(" ", of_pairs), *keys, *options)
    assert found == [["1", "2", "3"], ["9"]]


@pytest.mark.parametrize(("separator", "options"), [(" ", []), ("§", ["--delimiter", "§"])])
def test_a_list_that_matches_nothing_may_share_the_separator(command, separator, options):
    keys = with_keys(f"8{separator}2019\n9{separator}2020")
    assert sets_of(command, f"1{separator}2", *keys, *options) == [["8"], ["9"], ["1", "2"]]


@pytest.mark.parametrize("header", ["name\n", ""])
def test_keys_that_hold_a_comma(command, header):
    keys = with_keys(f"{header}Smith, John\nSmith, Jane")
    found = sets_of(command, "Smith, John\tDoe, Al", "--no-header", "--delimiter", "tab", *keys)
    assert found == [["Smith, John", "Doe, Al"], ["Smith, Jane"]]
    found = sets_of(command, "l\tr\nSmith, John\tDoe", "--header", *keys)
    assert found == [["Smith, John", "Doe"], ["Smith, Jane"]]


@pytest.mark.parametrize("names", [["Smith, John", "Smith, Jane"], ["Acme, Inc", "Bolt", "Crane"]])
def test_keys_that_may_hold_a_comma_are_asked_about(command, names):
    message = refusal(command, "components", "1\t2", *with_keys("\n".join(["name", *names])))
    assert "put quotes around" in message
    keys = with_keys("name\n" + "".join(f'"{name}"\n' for name in names))
    assert sets_of(command, "1\t2", *keys) == [*([name] for name in names), ["1", "2"]]


@pytest.mark.parametrize("rule", [[], ["--max-size", "9"]])
def test_lists_follow_one_another(command, rule):
    keys = with_keys("id\n7\n2", "number,town\n8,Rome\n7,Oslo", parquet(n=[9]))
    assert sets_of(command, "1,2", *keys, *rule) == [["7"], ["2", "1"], ["8"], ["9"]]


@pytest.mark.parametrize("rule", [[], ["--max-size", "9"]])
def test_the_summary_counts_the_keys_that_match_nothing(command, rule):
    def summary(keys):
        return command("components", "1,2\n2,3\n4,4", *with_keys(keys), *rule).err

    err = summary("id\n1\n2\n2\n4\nTotal")
    assert "1 key listed, but in no pair: 'Total'.\n" in err
    assert "1 key in a pair, but not listed: '3'.\n" in err
    err = summary("01\n02\n03\n04\n05")
    assert "5 keys listed, but in no pair: '01', '02', '03' and 2 more.\n" in err
    assert "4 keys in a pair, but not listed: '1', '2', '3' and 1 more.\n" in err
    assert "listed" not in summary("4\n3\n2\n1")


def test_a_word_over_numbers_is_no_header_if_words_follow_far_down(command):
    keys = with_keys("\n".join(["x", *map(str, range(300)), "y"]))
    assert "--no-keys-header" in refusal(command, "components", "1,2", *keys)
    assert sets_of(command, "1,2", *keys, "--no-keys-header")[0] == ["x"]


def test_a_key_with_a_comma_far_down_a_bare_list_is_not_cut(command):
    keys = with_keys("\n".join([*map(str, range(300)), "Acme, Inc"]))
    assert refusal(command, "components", "1,2", *keys).startswith("keys0:301: ")


@pytest.mark.parametrize("top", ["Report 2024", "id"])
def test_the_pairs_show_the_columns_below_a_line_of_one_cell(command, top):
    keys = with_keys(f"{top}\n9,red\n2,blue")
    assert sets_of(command, "1,2\n2,3", *keys) == [["9"], ["2", "1", "3"]]
    assert "put quotes around" in refusal(command, "components", "5,6", *keys)


def test_a_key_of_the_pairs_does_not_split_a_name(command):
    for names in "Smith, John\nSmith, Jane", "Smith,John\nDoe":
        keys = with_keys(f"name\n{names}")
        message = refusal(command, "components", "Smith\tDoe", "--no-header", *keys)
        assert "put quotes around" in message


def test_no_separator_is_claimed_for_a_list_of_one_column(command):
    keys = with_keys("name\nSmith, John\nSmith, Jane")
    err = command("components", "Smith, John\tDoe", "--no-header", "--delimiter", "tab", *keys).err
    assert "    column 1 (name)\n" in err


@pytest.mark.parametrize("count", [10, 70_000])
@pytest.mark.parametrize("option", [["--score", "p"], ["--at-least", "p=0.5"]])
def test_a_key_that_stays_alone_may_yet_be_in_a_pair(command, count, option):
    keys = with_keys("id\n" + "".join(f"k{x}\n" for x in range(count)))
    err = command("components", "a,b,p\nk0,k2,0.1\nk3,k3,0.9\nk4,k5,0.9", *option, *keys).err
    assert f"{count - 5:,} keys listed, but in no pair: 'k1', 'k6', 'k7' and" in err
