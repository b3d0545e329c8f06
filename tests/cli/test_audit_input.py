"""Tables as people save them."""

import json
import sys

import pytest

CLEAN = "start,gate,5.5\ngate,tank,-2.25\nstart,tank,3.5\n"
HEADER = "from,to,offset\n"
COMMAS = CLEAN.replace(",", ";").replace(".", ",")


def audit(command, content, *options, group="real"):
    status, out, err = command("audit", content, "--group", group, "--json", *options)
    assert status in (0, 1), err
    return json.loads(out)


@pytest.mark.parametrize(
    ("content", "options", "lines", "skipped"),
    [
        (CLEAN, [], [1, 2, 3], 0),
        (HEADER + CLEAN, [], [2, 3, 4], 1),
        (CLEAN.replace(",", ";"), [], [1, 2, 3], 0),
        (CLEAN.replace(",", "\t"), [], [1, 2, 3], 0),
        ("  " + CLEAN.replace(",", "   "), [], [1, 2, 3], 0),
        (CLEAN.replace(",", " \t\t"), [], [1, 2, 3], 0),
        ((HEADER + CLEAN).replace(",", ", "), [], [2, 3, 4], 1),
        (CLEAN.replace(",", " , "), [], [1, 2, 3], 0),
        (CLEAN.replace(",", "|"), ["--delimiter", "|"], [1, 2, 3], 0),
        (COMMAS, [], [1, 2, 3], 0),
        (COMMAS.replace(";", " "), [], [1, 2, 3], 0),
        ('"start" , "gate","5.5"\ngate,"tank",-2.25\nstart,tank,"3.5"', [], [1, 2, 3], 0),
        (f"# it's \"odd\n{CLEAN}  % end\n", [], [2, 3, 4], 2),
        (f'"# one, two",,\n{CLEAN}', [], [2, 3, 4], 1),
        (f"#a,b,1\n{CLEAN}", ["--comments", "#"], [2, 3, 4], 1),
        (f"Levels\n{HEADER}{CLEAN}", [], [3, 4, 5], 2),
        (f"Levels,,\n,,\n{HEADER}{CLEAN}", [], [4, 5, 6], 2),
        (f"Levels, site A, March\n{HEADER}{CLEAN}", [], [3, 4, 5], 2),
        (f"Levels, March, 2024\nfrom;to;offset\n{COMMAS}", [], [3, 4, 5], 2),
        (f"Levels at site\n\n{(HEADER + CLEAN).replace(',', ' ')}", [], [4, 5, 6], 2),
        (f"Site levels\n{CLEAN}", [], [2, 3, 4], 1),
        (f"Survey of levels\n{(HEADER + CLEAN).replace(',', ' ')}", [], [3, 4, 5], 2),
        (f"Levels, March 3, 2024\n{HEADER}{CLEAN}", [], [3, 4, 5], 2),
        (f"# {HEADER}{CLEAN}", ["--columns", "from,to,offset"], [2, 3, 4], 1),
        ("a,b,d,\n" + CLEAN.replace("5\n", "5,checked\n"), ["--columns", "a,b,d"], [2, 3, 4], 1),
        (CLEAN.replace("\nstart", "\n\ufeffstart").replace(",gate", ',\t"gate"'), [], [1, 2, 3], 0),
        (CLEAN.replace(",gate", ",g\u00e4te").replace("gate", "ga\u0308te"), [], [1, 2, 3], 0),
        (f"0,1,2\n{CLEAN}", ["--header"], [2, 3, 4], 1),
        (CLEAN.replace("\n", "\n\n,,\n"), [], [1, 4, 7], 0),
        (CLEAN.replace("\n", ",,\n"), [], [1, 2, 3], 0),
        (CLEAN.replace("\n", "\r\n") + "\x1a", [], [1, 2, 3], 0),
        (CLEAN.replace("\n", "\r"), [], [1, 2, 3], 0),
        (CLEAN.replace("5.5", "+55e-1").replace("-2.25", "−9/4"), [], [1, 2, 3], 0),
        (CLEAN.encode("utf-8-sig"), [], [1, 2, 3], 0),
        ((HEADER + CLEAN).encode("utf-16"), [], [2, 3, 4], 1),
        (CLEAN.replace("\n", ',"two\n# lines"\n'), ["--columns", "1,2,3"], [1, 3, 5], 0),
        (f"Levels\n{HEADER}{CLEAN}", ["--columns", "FROM, To,3"], [3, 4, 5], 2),
    ],
)
def test_forms_give_the_clean_result(command, content, options, lines, skipped):
    report = audit(command, content, *options)
    detail = {"a": "start", "b": "tank", "claimed": "3.5", "implied": "3.25"}
    assert report["details"] == [{"line": lines[2], **detail, "because": lines[:2]}]
    assert (report["statements"], report["elements"], report["skipped_lines"]) == (3, 3, skipped)


@pytest.mark.parametrize(
    ("a", "b", "encoding"),
    [
        ("Zürich", "Genève", "cp1252"),
        ("Москва", "Казань", "cp1251"),
        ("Łódź", "Kraków", "cp1250"),
        ("€", "£", "utf-8"),
        ("007", "7", "ascii"),
        ("NA", "nan", "ascii"),
        ("New York", "Rome, Italy", "ascii"),
    ],
)
def test_keys_stay_as_written(command, a, b, encoding):
    [detail] = audit(command, f"{a};{b};1\n{a};{b};2\n".encode(encoding))["details"]
    assert (detail["a"], detail["b"]) == (a, b)


@pytest.mark.parametrize(
    ("first", "second", "options", "expected"),
    [
        ("1,234", "0,5", [], "1.234"),
        ("1,234", "7", ["--decimal", ","], "1.234"),
        ("1,234", "7", ["--decimal", "."], "1234"),
        ("1,234", "2,000.5", [], "1234"),
        ("1.234.567", "7", [], "1234567"),
        ("1\u00a0234,5", "7", [], "1234.5"),
        ("0,123", "7", [], "0.123"),
        ("0.30000000000000000000001", "0.3", [], "0.30000000000000000000001"),
        ("1e-50", "1e50", [], f"0.{'0' * 49}1"),
        ("1/3", "0.3", [], "1/3"),
    ],
)
def test_numbers_are_read_exactly(command, first, second, options, expected):
    [detail] = audit(command, f"a;b;{first}\na;b;{second}", *options)["details"]
    assert detail["implied"] == expected


@pytest.mark.parametrize(
    ("content", "options", "line", "message"),
    [
        ("", [], 1, "no statements"),
        (HEADER, [], 1, "no statements"),
        ("a;b;1\nb;c;1,234", [], 2, "ambiguous: give --decimal"),
        ("a;b;1.234", [], 1, "ambiguous: give --decimal"),
        ("a;b;1.5\nb;c;2,5", [], 2, "mixed decimal marks"),
        ("a;b;1.5\nb;c;1,234", [], 2, "--decimal"),
        ("a;b;2,5", ["--decimal", "."], 1, "decimal point"),
        (f"{CLEAN}#1,b,1", [], 4, "--comments"),
        ("a;b,x;1,5", [], 1, "--delimiter"),
        (f"a,b,1O\n{CLEAN}", [], 1, "--header"),
        (f"{HEADER}a,b,oops\n{CLEAN}", [], 2, "'oops' is not a number"),
        (HEADER + CLEAN, ["--no-header"], 1, "'offset' is not a number"),
        *((f"x,y,{bad}\n{CLEAN}", [], 1, "--header") for bad in ("(5)", "$5", "O.5", "?", "TBD")),
        ("x,y,,note", ["--columns", "1,2,3"], 1, "'' is not a number"),
        (f"start,gate,five\n{CLEAN}", [], 1, "--header"),
        (f"von,nach,Weg\n\nx,y,TBD\n{CLEAN}", ["--header"], 3, "'TBD' is not a number"),
        (f"start gate,5\n{CLEAN}", [], 1, "short"),
        (f"a;b;5\n{CLEAN}", ["--no-header"], 1, "short"),
        (f"New York,Boston,5,5\n{CLEAN}", [], 1, "4 cells"),
        ("a|b|5", [], 1, "--delimiter"),
        ('a,b,1,"\nb,c,2,"\na,c,3,x', ["--columns", "1,2,3"], 1, "up to line 2 into one row"),
        (f'{CLEAN}",shed,2\n",tank,11', [], 4, "into one row"),
        ('"a" "b" "d"\n"1" "x" "y" 5', ["--columns", "a,b,d"], 2, "--columns 2,3,4"),
        (f"{CLEAN}a,b", [], 4, "short"),
        (f"a,b\n{CLEAN}", [], 1, "short"),
        (f"{CLEAN}a,b,1,5", [], 4, "4 cells"),
        (f"{HEADER}{CLEAN}a,b,1,5", ["--columns", "1,2,3"], 5, "4 cells"),
        (f"{CLEAN}a, ,1", [], 4, "key in column 2 is empty"),
        (f"a,b,\n{CLEAN}", [], 1, "number in column 3 is empty"),
        ("a\tb\t1\t0\nc\t\t5\t7", ["--columns", "1,2,3"], 2, "key in column 2 is empty"),
        (f"{CLEAN}a,b,nan", [], 4, "not a number"),
        (f"{CLEAN}a,b,1 2", [], 4, "not a number"),
        (f"{CLEAN}a,b,1e999999999", [], 4, "4,000 digits"),
        (f"{CLEAN}{'a' * 70000},b,1", [], 4, "65,536 characters"),
        (f'a,b,1,"note\n{CLEAN}', ["--columns", "1,2,3"], 1, "never closed"),
        ("w,x,y,z\na,b,1,2", [], 1, "--columns A,B,D; the columns are 1 'w', 2 'x'"),
        (HEADER + CLEAN, ["--columns", "from,to,size"], 1, "'size'; the columns are 1 'from'"),
        (CLEAN, ["--columns", "1,2,4"], 1, "no column 4"),
        (CLEAN, ["--columns", "1,1,3"], 1, "twice"),
        ("a,a,b,d\nx,y,z,1", ["--columns", "a,b,d"], 1, "two columns are named 'a'"),
        (b"a,b,1\n\xff,b,1", ["--encoding", "utf-8"], 2, "--encoding"),
        ("a,b,1\nb,c,0", ["--group", "ratio"], 2, "cannot be zero"),
        ("a,b,1\nb,c,0.0", ["--group", "sign"], 2, "cannot be zero"),
        ("a,b,1\nb,c,1.5", ["--group", "int"], 2, "not an integer"),
        ("a,b,1\nb,c,-1", ["--group", "xor"], 2, "negative"),
        ("a,b,1e3000\nb,c,1e3000\nc,d,1", ["--group", "ratio"], 2, "give --tolerance"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(command, content, options, line, message):
    status, out, err = command("audit", content, "--group", "real", *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"in:{line}: ")
    assert message in err


@pytest.mark.parametrize(
    "options",
    [
        ["--group", "mod:0"],
        ["--group", "float"],
        ["--group", "int", "--tolerance", "1"],
        ["--tolerance", "-1"],
        ["--columns", "0,1,2"],
        ["--delimiter", "ab"],
        ["--encoding", "hex"],
    ],
)
def test_bad_options(command, options):
    status, _, err = command("audit", CLEAN, "--group", "real", *options)
    assert (status, err.count("\n")) == (2, 1)
    assert options[-2] in err


def test_a_point_that_might_group_thousands_is_mentioned(command):
    assert "1.234 read as a decimal" in command("audit", "a\tb\t1.234", "--group", "real").out
    assert "decimal" not in command("audit", "a b 1.234\nb c 0.5", "--group", "real").out


def test_hash_keys_can_be_read(command):
    assert audit(command, "#1,#2,5\n%,#2,1", "--comments", "")["elements"] == 3


def test_the_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert "[audit]" in command("audit", CLEAN, "--group", "real").err
    assert audit(command, CLEAN, "--encoding", "utf-8")["conflicts"] == 1
