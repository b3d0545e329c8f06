"""The command line's options and help."""

from __future__ import annotations

import argparse

from .. import BACKEND, __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_FOOD_CHAIN = """\
example:
  $ printf '3 3\\n2 1 2\\n2 2 3\\n1 1 3\\n' | rootward food-chain
  1"""

_CHECKERS = """\
example:
  $ echo 1 2 3  0 3 5 | rootward checkers
  YES
  2"""

_AUDIT = """\
example:
  $ printf 'start,gate,5\\ngate,tank,5\\nstart,tank,11\\n' | rootward audit --group real

exit status: 0 if the table is consistent, 1 if it is not, 2 for any failure"""

_COMPONENTS = """\
example:
  $ printf 'ann,bo\\nbo,cy\\ndi,ed\\n' | rootward components"""

_TABLES = ",\nas text, gzip, a workbook or Parquet"


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="rootward",
        description="Exact answers about relations between things.",
        epilog=_CHECKERS,
        formatter_class=_formatter,
    )
    _add_version(parser)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, reads: str, example: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n\nFILE holds {reads}.",
            epilog=example,
            formatter_class=_formatter,
        )
        added.add_argument(
            "file", nargs="?", default="-", metavar="FILE", help="standard input if - or left out"
        )
        if name != "components":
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
        _AUDIT,
    )
    _add_audit_options(audit)
    components = command(
        "components",
        "put keys that pairs connect into sets, as key,set,representative",
        "rows A, B, each saying that two keys belong together" + _TABLES,
        _COMPONENTS,
    )
    add = components.add_argument
    add("--output", default="-", metavar="OUT", help="a CSV file, or Parquet if named .parquet")
    _add_table_options(components, "A,B", "two")
    return parser.parse_args(argv)


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    add = audit.add_argument
    add(
        "--group",
        required=True,
        help="real, int or mod:M (B = A + D); xor; ratio (B = A * D); "
        "sign (positive D: the same side)",
    )
    add("--tolerance", metavar="T", help="each row's own error: 0.01 for real, 0.2%% for ratio")
    add("--corrected", metavar="OUT.csv", help="write every wrong row, with its correction")
    add("--values", metavar="OUT.csv", help="write one solution as key,set,value")
    add("--graph", metavar="OUT.dot", help="write the reported loops for Graphviz")
    add("--json", action="store_true", help="print the report as one JSON object")
    add("--matrix", action="store_true", help="the cell in row A and column B is D")
    add = _add_table_options(audit, "A,B,D", "three").add_argument
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")


def _add_table_options(
    command: argparse.ArgumentParser, letters: str, count: str
) -> argparse._ArgumentGroup:
    add = command.add_argument
    add("--columns", metavar=letters, help=f"names, or numbers from 1, if there are over {count}")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first)")
    add("--skip", type=_count, default=0, metavar="N", help="pass over the first N lines")
    add("--drop-invalid", action="store_true", help="leave out rows with a missing or bad cell")
    rare = command.add_argument_group("only where a message asks for one")
    add = rare.add_argument
    add("--delimiter", help="one character, or 'tab' or 'space'")
    add("--encoding", help="such as utf-8 or cp1252")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--comments", metavar="CHARS", help="what starts a comment line ('' for nothing)")
    return rare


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
