"""The command line's options and help."""

import argparse
import re
from collections.abc import Callable, Sequence

from .. import BACKEND, __version__

_FOOD_CHAIN = """\
example:
  $ printf '3 3\\n2 1 2\\n2 2 3\\n1 1 3\\n' | rootward food-chain
  1"""

_CHECKERS = """\
example:
  $ echo 1 2 3  0 3 5 | rootward checkers
  YES
  2"""

_TABLES = """,
as text, gzip, a workbook or Parquet. Several files, or a folder, are one table"""
_STDIN = "standard input if - or left out"
_RAW = "no apostrophe before a CSV key that looks like a formula"
_NEGATIVE = re.compile(r"-(\.?[0-9]|inf(inity)?$)", re.IGNORECASE)
_AUDIT_STATUS = "exit status: 0 if the table is consistent, 1 if it is not, 2 for any failure"


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="rootward",
        description="Exact answers about relations between things.",
        epilog=_CHECKERS,
        formatter_class=_formatter,
    )
    _add_version(parser)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, reads: str, epilog: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n\nFILE holds {reads}.",
            epilog=epilog,
            formatter_class=_formatter,
        )
        if name in ("audit", "components"):
            added.add_argument("files", nargs="*", default=["-"], metavar="FILE", help=_STDIN)
        else:
            added.add_argument("file", nargs="?", default="-", metavar="FILE", help=_STDIN)
        shown = "details to show (default: 20)"
        added.add_argument("--limit", type=_count, default=20, metavar="N", help=shown)
        _add_version(added)
        return added

    command(
        "food-chain",
        "count the lies in Food Chain (POJ 1182)",
        "N K, then K statements: '1 x y' (of one kind) or '2 x y' (x eats y)",
        _FOOD_CHAIN,
    ).add_argument(
        "--explain", dest="details", action="store_true", help="say why, on standard error"
    )
    command(
        "checkers",
        "find the fewest jumps in jumping checkers (BZOJ 2144)",
        "six integers for each case: three pieces, then their goal",
        _CHECKERS,
    ).add_argument("--moves", dest="details", action="store_true", help="show the jumps")
    audit = command(
        "audit",
        "find the fewest rows to change so that a table is consistent",
        "rows A, B, D, each saying B = A + D (or the like: see --group)" + _TABLES,
        _AUDIT_STATUS,
    )
    _add_audit_options(audit)
    components = command(
        "components",
        "put keys that pairs connect into sets, as key,set,representative",
        "rows A, B, each saying that two keys belong together" + _TABLES,
        "",
    )
    _add_components_options(components)
    return parser.parse_args(_with_negative_values_attached(argv))


def _with_negative_values_attached(argv: Sequence[str]) -> list[str]:
    """argparse takes `-1e-5` for an option, unless it comes as `--threshold=-1e-5`."""
    words: list[str] = []
    for word in argv:
        if words and re.fullmatch("--[a-z][-a-z]*", words[-1]) and _NEGATIVE.match(word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _job(command: argparse.ArgumentParser, title: str, example: str) -> Callable[..., object]:
    """Starts a group of options, and returns the function that adds one."""
    return command.add_argument_group(title, f"example: rootward {example}").add_argument


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    audit.usage = "%(prog)s [FILE ...] --group GROUP [options]"
    add = _job(audit, "find wrong rows", "audit rates.csv --group ratio --tolerance 0.1%")
    add(
        "--group",
        required=True,
        help="real, int or mod:M (B = A + D); xor; ratio (B = A * D); "
        "sign (positive D: the same side)",
    )
    add("--tolerance", metavar="T", help="each row's rounding: 0.01 for real, 0.2%% for ratio")
    add("--weights", metavar="COL", help="what it costs to change each row")
    add("--by", metavar="COL", help="check the rows of each value, such as a date, on their own")
    example = "audit levels.csv --group real --sigma sd --fix BM1=437.596"
    add = _job(audit, "find blunders among noisy measurements", example)
    add(
        "--sigma",
        metavar="S",
        help="each row's standard deviation: a column's name, column:N, a number, or auto",
    )
    add("--fix", action="append", metavar="KEY=VALUE", help="a known value; may be repeated")
    add("--period", metavar="P", help="values repeat after P, as angles do after 360")
    chance = "the chance that a good row is called wrong (default: 0.001); 0 keeps every row"
    add("--significance", type=float, metavar="P", help=chance)
    add = _job(audit, "write results", "audit levels.csv --group real --values heights.csv")
    add("--corrected", metavar="OUT.csv", help="every wrong row, with its correction")
    add("--values", metavar="OUT.csv", help="one solution, as key,set,value")
    add("--graph", metavar="OUT.dot", help="the reported loops, for Graphviz")
    add("--json", action="store_true", help="print the report as one JSON object")
    add("--raw", action="store_true", help=_RAW)
    add = _job(audit, "read the table", "audit gps.xlsx --group real --columns from,to,dx,dy")
    add("--columns", metavar="A,B,D", help="names, or numbers from 1; D may be several columns")
    add("--matrix", action="store_true", help="the cell in row A and column B is D")
    _add_table_options(add)
    _add_rare_options(audit, "audit rates.txt --group ratio --decimal ,")


def _add_components_options(components: argparse.ArgumentParser) -> None:
    components.usage = "%(prog)s [FILE ...] [options]"
    example = "components genomes.csv --at-least identity=0.95"
    add = _job(components, "cut at a similarity or a distance", example)
    for option, side in ("--at-least", "more"), ("--at-most", "less"):
        meaning = f"count only the rows with T or {side} in COL; may be repeated"
        add(option, action="append", default=[], metavar="COL=T", help=meaning)
    add = _job(components, "use scores", "components pairs.csv --score p --max-size 50")
    add("--score", metavar="COL", help="believe rows in order of confidence, low scores too")
    add("--threshold", type=float, metavar="T", help="the least score of a match (default: 0.5)")
    add("--max-size", type=_count, metavar="N", help="overrule a row that would make a larger set")
    add = _job(components, "link two tables", "components links.csv --score p --one-to-one")
    add("--two-sided", action="store_true", help="the two columns number their keys separately")
    add("--one-to-one", action="store_true", help="the same, with one key of each side in a set")
    example = "components pairs/ --keys people.csv --output sets.parquet"
    add = _job(components, "write results", example)
    add("--output", default="-", metavar="OUT", help="a CSV file, or Parquet if named .parquet")
    add("--keys", metavar="FILE", help="its first column lists records, so unmatched ones appear")
    add("--raw", action="store_true", help=_RAW)
    example = "components dump.csv --columns l,r --missing NULL --drop-invalid"
    add = _job(components, "read the table", example)
    add("--columns", metavar="A,B", help="names, or numbers from 1, if there are over two")
    _add_table_options(add)
    add = _add_rare_options(components, "components pairs.txt --header")
    add("--keys-header", action=argparse.BooleanOptionalAction, help="the same, for --keys")


def _add_table_options(add: Callable[..., object]) -> None:
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")
    add("--skip", type=_count, default=0, metavar="N", help="pass over each file's first N lines")
    missing = "a cell that means no value, or '' if there is none; may be repeated"
    add("--missing", action="append", metavar="TEXT", help=missing)
    add("--drop-invalid", action="store_true", help="leave out rows with a missing or bad cell")


def _add_rare_options(command: argparse.ArgumentParser, example: str) -> Callable[..., object]:
    add = _job(command, "only where a message asks for one", example)
    add("--delimiter", help="one character, or 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", help="such as utf-8 or cp1252")
    add("--comments", metavar="CHARS", help="what starts a comment line ('' for nothing)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    return add


def _add_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--version", action="version", version=f"rootward {__version__} ({BACKEND})"
    )


def _formatter(prog: str) -> argparse.HelpFormatter:
    # With no width given, argparse imports shutil to find one, on every run.
    return argparse.RawDescriptionHelpFormatter(prog, width=80)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return min(int(text), 2**62)
