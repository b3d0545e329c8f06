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

exit status: 0 if the table is consistent, 1 if it is not, 2 for bad input"""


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
        added.add_argument(
            "--limit", type=_count, default=20, metavar="N", help="details to show (default: 20)"
        )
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
        "find the contradictions in a table, and the likeliest culprit",
        "rows A, B, D, each saying B = A + D (or the like: see --group)",
        _AUDIT,
    )
    _add_audit_options(audit)
    return parser.parse_args(argv)


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    add = audit.add_argument
    add(
        "--group",
        required=True,
        help="real, int or mod:M (B = A + D); xor; ratio (B = A * D); "
        "sign (positive D: the same side)",
    )
    add("--tolerance", metavar="T", help="for real, and relative for ratio: the error to allow")
    add("--columns", metavar="A,B,D", help="names, or numbers from 1; needed above three columns")
    add("--values", metavar="OUT.csv", help="write one solution as key,set,value")
    add("--graph", metavar="OUT.dot", help="write the reported loops for Graphviz")
    add("--json", action="store_true", help="print the report as one JSON object")
    add = audit.add_argument_group("only where a message asks for one").add_argument
    add("--delimiter", help="one character, or 'tab' or 'space'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", help="such as utf-8 or cp1252")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--comments", metavar="CHARS", help="what starts a comment line ('' for nothing)")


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
