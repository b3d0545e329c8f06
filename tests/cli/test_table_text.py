"""Text tables as people save them."""

import pytest
from commands import advised, audit, refusal

CLEAN = "start,gate,5.5\ngate,tank,-2.25\nstart,tank,3.5\n"
HEADER = "from,to,offset\n"
COMMAS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.slow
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
        (CLEAN.replace(",", "|"), [], [1, 2, 3], 0),
        ((HEADER + CLEAN).replace(",", " | "), [], [2, 3, 4], 1),
        (CLEAN.replace(",", "§"), ["--delimiter", "§"], [1, 2, 3], 0),
        ("".join(f",,{row}\n" for row in (HEADER + CLEAN).split()), [], [2, 3, 4], 1),
        (CLEAN.replace("gate", "\u00a0gate\u3000", 1), [], [1, 2, 3], 0),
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
        (f'"North" site\n{HEADER}{CLEAN}', [], [3, 4, 5], 2),
        (HEADER + CLEAN.replace("\ngate", f"\n{HEADER}gate"), [], [2, 4, 5], 2),
        (CLEAN.replace("\n", "\n \t\n"), [], [1, 3, 5], 0),
        (f"Survey of levels\n{(HEADER + CLEAN).replace(',', ' ')}", [], [3, 4, 5], 2),
        (f"Levels, March 3, 2024\n{HEADER}{CLEAN}", ["--skip", "1"], [3, 4, 5], 2),
        (f"Levels, March 3, 2024\n{HEADER}{CLEAN}", ["--columns", "from,to,3"], [3, 4, 5], 2),
        (f"From start to tank\nBase,start\n{HEADER}{CLEAN}", [], [4, 5, 6], 3),
        (f"sep=;\nvon;nach;Höhe\n{COMMAS}", [], [3, 4, 5], 2),
        (f",to,offset\n{CLEAN}", [], [2, 3, 4], 1),
        (f",to,offset\n{CLEAN}", ["--header"], [2, 3, 4], 1),
        (f"start,gate,d\n{CLEAN}", ["--header"], [2, 3, 4], 1),
        (f'"open\nstart,gate,9\n{CLEAN}', ["--skip", "2"], [3, 4, 5], 2),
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
    loop = lines[:2]
    assert report["details"] == [{"line": lines[2], **detail, "because": loop, "rivals": loop}]
    assert (report["statements"], report["elements"], report["skipped_lines"]) == (3, 3, skipped)


@pytest.mark.parametrize(
    ("a", "b", "encoding"),
    [
        ("Zürich", "Genève", "cp1252"),
        ("Москва", "Казань", "cp1251"),
        ("Łódź", "Kraków", "cp1250"),
        ("€1", "£1", "utf-8"),
        ("007", "7", "ascii"),
        ("Nan", "nil", "ascii"),
        ("a\0b", "ab", "ascii"),
        ("北京市", "上海市", "gb18030"),
        ('6" pipe', '8"', "ascii"),
        ("New York", "Rome, Italy", "ascii"),
    ],
)
def test_keys_stay_as_written(command, a, b, encoding):
    table = f"{a};{b};1\n{a};{b};2\n".encode(encoding)
    [detail] = audit(command, table, "--encoding", encoding)["details"]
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
        ("9223372036854775807", "0.5", [], "9223372036854775807"),
        ("-9223372036854775808", "1", [], "-9223372036854775808"),
        ("1e30", "1e-20", [], f"1{'0' * 30}"),
        ("0e999", "1", [], "0"),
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
        ("A,B,2000\nA,B,2010\nbase camp,target peak,TBD\nC,D,1", [], 3, "'TBD' is not a"),
        ("x y 5 checked\nx y 6 checked\nb c 1\nc d 7", [], 1, "may be a statement"),
        ("x y 5 ok\nx y 6 ok\nb c 1\nc d 7\nd e 1", [], 1, "other lines name 'x' and 'y'"),
        (f"Levels, March 3, 2024\n{HEADER}{CLEAN}", [], 2, "give --skip 1"),
        (f"Site,A,March\n{HEADER}{CLEAN}", [], 2, "give --skip 1"),
        (f"Survey 3 2024 1\n100 5.5\n{CLEAN.replace(',', ' ')}", [], 1, "give --skip 2"),
        (f"Levels\n{CLEAN}", ["--header"], 2, "give --skip 1"),
        (f"start,tank,9\n{HEADER}{CLEAN}", ["--columns", "from,to,offset"], 1, "--skip 1"),
        ("Currency,Value in USD\nEUR,1.1\nGBP,1.3", [], 1, "2 columns, split by commas; 3 are"),
        ("from,to,factor,note\nyd,ft,3,\nft,in,12,\nyd,in,36,checked", [], 1, "--columns A,B,D"),
        ('"Big" Ben;x;1\nBig Ben;x;2', [], 1, "text after its closing quote"),
        (f'{CLEAN}a,"b"c,1', ["--drop-invalid"], 4, "text after its closing quote"),
        ('"a,b,1\n"c",d,2\n', [], 1, "a quote opens here"),
        (f"{HEADER}a,b,oops\n{CLEAN}", [], 2, "'oops' is not a number"),
        (HEADER + CLEAN, ["--no-header"], 1, "'offset' is not a number"),
        *((f"x,y,{bad}\n{CLEAN}", [], 1, "--header") for bad in ("(5)", "$5", "5 m", "?")),
        *((f"x,gate,{bad}\n{CLEAN}", [], 1, "--header") for bad in ("O.5", "TBD", "offen")),
        ("x,y,,note", ["--columns", "1,2,3"], 1, "number in column 3 is empty"),
        (f"start,gate,five\n{CLEAN}", [], 1, "--header"),
        (f"von,nach,Weg\n\nx,tank,TBD\n{CLEAN}", ["--header"], 3, "'TBD' is not a number"),
        (f"start gate,5\n{CLEAN}", [], 1, "short"),
        (f"a;b;5\n{CLEAN}", ["--no-header"], 1, "short"),
        (f"New York,Boston,5,5\n{CLEAN}", [], 1, "4 cells"),
        ("a:b:5", [], 1, "--delimiter"),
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
        (f"{CLEAN}{'a' * 140000},b,1", [], 4, "131,072 characters"),
        (f'a,b,1,"note\n{CLEAN}', ["--columns", "1,2,3"], 1, "never closed"),
        ("w,x,y,z\na,b,1,2", [], 1, "--columns A,B,D; the columns are 1 'w', 2 'x'"),
        (HEADER + CLEAN, ["--columns", "from,to,size"], 1, "'size'; the columns are 1 'from'"),
        ("d a b\n5 x y\n6 y z", [], 2, "--columns A,B,D: the columns are 1 'd', 2 'a'"),
        (CLEAN, ["--columns", "1,2,4"], 1, "no column 4"),
        (CLEAN, ["--columns", "1,1,3"], 1, "twice"),
        ("a,a,b,d\nx,y,z,1", ["--columns", "a,b,d"], 1, "two columns are named 'a'"),
        (b"a,b,1\n\xff,b,1", ["--encoding", "utf-8"], 2, "not text in utf-8"),
        ("a,b,1e300\nb,c,1e300", ["--group", "ratio", "--tolerance", "1%"], 2, "range of floats"),
        ("a,b,1\nb,c,1e400", ["--tolerance", "1"], 2, "range of floats"),
        ("a,b,1\nb,c,0", ["--group", "ratio"], 2, "cannot be zero"),
        ("a,b,1\nb,c,0.0", ["--group", "sign"], 2, "cannot be zero"),
        ("a,b,1\nb,c,1.5", ["--group", "int"], 2, "not an integer"),
        ("a,b,1\nb,c,-1", ["--group", "xor"], 2, "negative"),
        ("a,b,1e3000\nb,c,1e3000\nc,d,1", ["--group", "ratio"], 2, "give --tolerance"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(command, content, options, line, message):
    group = [] if "--group" in options else ["--group", "real"]
    err = refusal(command, "audit", content, *group, *options)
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
        ["--columns", "a\rb"],
        ["--columns", '"a,b,c'],
        ["--matrix", "--columns", "1,2,3"],
        ["--tolerance", "1%"],
        ["--sheet", "Rates"],
        ["--delimiter", "ab"],
        ["--encoding", "hex"],
    ],
)
def test_bad_options(command, options):
    group = [] if "--group" in options else ["--group", "real"]
    status, _, err = command("audit", CLEAN, *group, *options)
    assert (status, err.count("\n")) == (2, 1)
    assert options[-2] in err


def test_a_point_that_might_group_thousands_is_mentioned(command):
    assert "1.234 read as a decimal" in command("audit", "a\tb\t1.234", "--group", "real").out
    assert "decimal" not in command("audit", "a b 1.234\nb c 0.5", "--group", "real").out


def test_hash_keys_can_be_read(command):
    assert audit(command, "#1,#2,5\n%,#2,1", "--comments", "")["elements"] == 3


@pytest.mark.parametrize("opening", ["a,z,TBD", "a z TBD\nfrom to d", "a z 5 checked"])
def test_a_skipped_line_is_checked_against_every_row(command, opening):
    """The keys come again only far below the rows that the layout is worked out from."""
    table = "".join(f"k{x},k{x + 1},1\n" for x in range(1000))
    table = table if "," in opening else table.replace(",", " ")
    assert audit(command, f"{opening}\n{table}")["statements"] == 1000
    last = "a,z,7" if "," in opening else "a z 7"
    err = refusal(command, "audit", f"{opening}\n{table}{last}", "--group", "int")
    assert err.startswith("in:1: this line may be a statement") and "--skip 1" in err


def test_a_change_of_width_is_mentioned(command):
    table = "P,-8.1,0.1\nQ,-8.1,0.1\n\nP,Q,0.3,0.1,0.0"
    out = command("audit", table, "--group", "real", "--columns", "1,2,3").out
    assert "the rows change width at line 4" in out and "--skip 3" in out


def test_invalid_rows_are_counted_or_dropped(command):
    table = "a,b,2\nb,c,n/a\n,c,1\nb,c,1/3\nc\nc,d,0\na,c,7\nc,d,\n"
    err = refusal(command, "audit", table, "--group", "ratio")
    assert err.startswith("in:2: 'n/a' is not a number") and "5 rows are invalid" in err
    report = audit(command, table, "--drop-invalid", group="ratio")
    assert (report["statements"], report["elements"], report["invalid"]) == (3, 3, 5)
    [detail] = report["details"]
    assert (detail["line"], detail["because"], detail["implied"]) == (7, [1, 4], "2/3")
    out = command("audit", table, "--group", "ratio", "--drop-invalid").out
    assert "5 invalid rows left out, the first at line 2" in out


def test_dropping_every_row_is_no_success(command):
    err = refusal(command, "audit", "a,b,0\nb,c,0", "--group", "ratio", "--drop-invalid")
    assert "none of the 2 rows is valid" in err


@pytest.mark.parametrize("block", [1, 2, 7, 64])
def test_blocks_may_end_anywhere(rw, command, monkeypatch, block):
    monkeypatch.setattr(rw.cli.tables.text, "BLOCK_BYTES", block)
    rows = HEADER + CLEAN.replace("gate", '"ga\u0308\nte"') * 30
    report = audit(command, rows.replace("\n", "\r\n").encode("utf-16"), "--limit", "99")
    assert (report["statements"], report["elements"], report["conflicts"]) == (90, 3, 30)
    assert report["details"][-1]["line"] == 151


def test_a_bad_byte_far_down_names_its_line(command):
    table = b"a,b,1\r\n" * 200_000 + b"\xff,b,1"
    err = refusal(command, "audit", table, "--group", "int", "--encoding", "utf-8")
    assert err.startswith("in:200001: ")


@pytest.mark.parametrize("options", [[], ["--columns", "1,2,3"]])
def test_a_file_of_sections_is_led_to_its_last_table(command, options):
    table = "[Site]\nx\n[Points]\np 1 2 3\nq 4 5 6\n[Rises]\np q 1.5 100\n"
    message = refusal(command, "audit", table, "--group", "real", *options)
    assert "--delimiter" not in message and "--drop-invalid" not in message
    report = audit(command, table, "--columns", "1,2,3", *advised(message, "--skip"))
    assert (report["statements"], report["unchecked"]) == (1, [7])
