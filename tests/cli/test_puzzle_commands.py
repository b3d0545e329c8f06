import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

SAMPLE = "100 7\n1 101 1\n2 1 2\n2 2 3\n2 3 3\n1 1 3\n2 3 1\n1 5 5\n"
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "ctrl-z": lambda text: text.encode() + b"\x1a",
    "ctrl-z on the number": lambda text: text.rstrip().encode() + b"\x1a\x1a\r\n",
    "plus signs": lambda text: text.replace(" ", " +").encode(),
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 le": lambda text: f"\ufeff{text}".replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}


@pytest.fixture(params=[1, 2, 3, 5, 11, 1 << 17])
def any_block_size(rw, request, monkeypatch):
    monkeypatch.setattr(rw.cli.puzzle_commands, "BLOCK_BYTES", request.param)


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_saved_forms_give_the_same_answers_and_lines(command, save):
    assert command("food-chain", save(SAMPLE), "--explain") == (
        0,
        "3\n",
        "in:2: 1 101 1: no such animal\n"
        "in:5: 2 3 3: eats itself\n"
        "in:6: 1 1 3: contradiction with lines 3, 4\n",
    )
    assert command("checkers", save("1 2 3\n\n\n0 3 5\n1 2 3 2 3 4\n")) == (0, "YES\n2\nNO\n", "")


@pytest.mark.slow
@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("name", "content", "start"),
    [
        ("food-chain", "", "in:1: expected the header"),
        ("food-chain", "\n3\n", "in:2: expected the header"),
        ("food-chain", "1 1\n1 0 1", "in:2: animals are numbered from 1"),
        ("food-chain", "3 1\n1\n1\n-1", "in:4: animals are numbered from 1"),
        ("food-chain", "3 1\n3 1 2", "in:2: the kind must be 1 or 2"),
        ("food-chain", "3 5\n2 1 1\n\n", "in:2: 5 statements promised, 1 found"),
        ("food-chain", "3 2\n2 1 1\n1 2", "in:3: 2 statements promised, 1 found, and the next"),
        ("food-chain", "3 -1", "in:1: the number of statements cannot be negative"),
        ("food-chain", "2147483648 0", "in:1: the number of animals is 2147483648; the limit"),
        ("food-chain", "2147483647 999999999999", "in:1: 999999999999 statements promised, 0"),
        ("food-chain", "3 2\n1 1 1\n1 1e9 1", "in:3: expected an integer, found '1e9'"),
        ("food-chain", "3 2\n3 1 1\n1 x 1", "in:2: the kind"),
        ("food-chain", "3 1\n1 1_0 1", "in:2: expected an integer"),
        ("food-chain", "3 1\n1 \u0661 1", "in:2: expected an integer"),
        ("food-chain", "3 1\n1 1-1 1", "in:2: expected an integer"),
        ("food-chain", "3 1\n1 \x1a\n1 1", "in:2: expected an integer, found a Ctrl-Z"),
        ("food-chain", "3 1\n1 1\x1a\x1a\x1a\x1a1", "in:2: expected an integer, found a Ctrl-Z"),
        ("food-chain", "3 1\n1 \x1b[2J 1", "in:2: expected an integer, found '\\x1b[2J'"),
        ("food-chain", b"3 1\n\xff\x00", "in:2: this is not text"),
        ("checkers", "", "in:1: expected six integers"),
        ("checkers", "1 2 3\n4 5\n", "in:2: expected six integers"),
        ("checkers", "0 0 1\n0 0 1", "in:1: pieces must be distinct"),
        ("checkers", "1 2 3\n5 5 5", "in:2: pieces must be distinct"),
    ],
)
def test_bad_input_gets_one_line(command, name, content, start):
    status, out, err = command(name, content)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(start)


def test_the_limit_on_digits(command):
    assert command("food-chain", f"3 1\n1 +{'9' * 4000} 1") == (0, "1\n", "")
    refusal = 2, "", "in:2: a number has more than 4,000 digits\n"
    for digits in 4001, 10**6:
        assert command("food-chain", f"3 1\n1 {'9' * digits} 1") == refusal


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(("rest", "said"), [("2 1 1\n2 2 2\n", "2 more"), ("end\n", "the rest")])
def test_what_follows_the_statements_is_noted(command, rest, said):
    note = f"in:4: note: 1 statement promised; ignored {said} from here on\n"
    assert command("food-chain", f"3 1\n2 1 1\n\n{rest}") == (0, "1\n", note)


def test_cases_before_a_bad_one_are_answered(command):
    status, out, err = command("checkers", "1 2 3 0 3 5\n1 1 1 1 2 3\n1 2 3 1 2 3")
    assert (status, out, err[:5]) == (2, "YES\n2\n", "in:2:")


def test_explain_says_what_it_cut(command):
    chain = "".join(f"1 {x} {x + 1}\n" for x in range(1, 30))
    _, out, err = command("food-chain", f"30 31\n{chain}2 1 30\n2 1 1", "--explain", "--limit", "1")
    assert out == "2\n"
    assert "20, 21 and 9 more\nin: 1 more lie not shown" in err


def test_moves_are_drawn_when_they_fit(command):
    _, out, _ = command("checkers", "3 2 1 0 3 5\n0 1 99 97 98 99", "--moves", "--limit", "2")
    assert out.splitlines() == [
        *("YES", "2", "  .ooo..  1 2 3 (start)", "  oo.o..  0 1 3", "  o..o.o  0 3 5"),
        *("YES", "97", "  0 1 99 (start)", "  1 2 99", "  2 3 99"),
        "  95 more jumps not shown; raise --limit",
    ]


@given(
    numbers=st.lists(st.integers(-(10**17) + 1, 10**18 - 1)),
    gap=st.text(" \t\n\v\f\r", min_size=1, max_size=3),
)
def test_the_scanner_reads_what_python_writes(rw, numbers, gap):
    text = gap.join(map(str, numbers))
    values, line_feeds = rw._puzzles.scan.scan(text)
    assert (list(values), line_feeds) == (numbers, text.count("\n"))


@pytest.mark.parametrize(
    ("name", "text", "answer", "unneeded"),
    [
        ("food-chain", "3 1 2 1 1", ["1"], {"rootward._euclid"}),
        ("checkers", "1 2 3 0 3 5", ["YES", "2"], set()),
    ],
)
def test_a_puzzle_loads_only_what_it_needs(rw, name, text, answer, unneeded):
    program = f"import sys, rootward.cli; rootward.cli.main([{name!r}]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program], input=text, capture_output=True, text=True, check=True
    )
    words = done.stdout.split()
    assert words[: len(answer)] == answer
    assert "rootward._puzzles" in words
    assert not {"numpy", "pyarrow", "fractions", "decimal", *unneeded} & set(words)
