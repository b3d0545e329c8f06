"""The command line's options and help."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import Any

from .. import BACKEND, __version__
from .messages import InputError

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
_VERSION = f"rootward {__version__} ({BACKEND})"
_STDIN = "standard input if - or left out"
_RAW = "no apostrophe before a CSV key that looks like a formula"
_AUDIT_STATUS = "exit status: 0 if the table is consistent, 1 if it is not, 2 for any failure"

_SUMMARIES = {
    "food-chain": "count the lies in Food Chain (POJ 1182)",
    "checkers": "find the fewest jumps in jumping checkers (BZOJ 2144)",
    "audit": "find the fewest rows to change so that a table is consistent",
    "components": "put keys that pairs connect into sets, as key,set,representative",
}
_FILE_HOLDS = {
    "food-chain": "N K, then K statements: '1 x y' (of one kind) or '2 x y' (x eats y)",
    "checkers": "six integers for each case: three pieces, then their goal",
    "audit": "rows A, B, D, each saying B = A + D (or the like: see --group)" + _TABLES,
    "components": "rows A, B, each saying that two keys belong together" + _TABLES,
}
_EPILOGS = {"food-chain": _FOOD_CHAIN, "checkers": _CHECKERS, "audit": _AUDIT_STATUS}


class _StoreOnce(argparse.Action):
    """Stores an option's value, and refuses a second one, where argparse would drop the first.

    With `nargs=0` it is a pair of flags, `--x` and `--no-x`, either of which may be repeated.
    """

    is_given = False

    def __call__(self, parser: Any, given: Any, value: Any, option: str | None = None) -> None:
        if is_flag := self.nargs == 0:
            value = option == self.option_strings[0]
        if self.is_given and not (is_flag and value == getattr(given, self.dest)):
            options = " or ".join(self.option_strings)
            raise InputError(parser.prog, None, f"{options} is given twice; keep only one")
        self.is_given = True
        setattr(given, self.dest, value)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Parse the arguments. Only the command that they name is built, which shortens the start."""
    parser = argparse.ArgumentParser("rootward", epilog=_CHECKERS, formatter_class=_formatter)
    parser.description = "Exact answers about relations between things."
    parser.add_argument("--version", action="version", version=_VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [word for word in argv[:1] if word in _SUMMARIES] or _SUMMARIES:
        command = commands.add_parser(name, help=_SUMMARIES[name], formatter_class=_formatter)
        _describe(command, name)
    return parser.parse_args(_with_dashed_values_attached(argv))


def _describe(command: argparse.ArgumentParser, name: str) -> None:
    """Give a command its help and its options."""
    summary, command.epilog = _SUMMARIES[name], _EPILOGS.get(name)
    command.description = f"{summary[0].upper()}{summary[1:]}.\n\nFILE holds {_FILE_HOLDS[name]}."
    command.register("action", None, _StoreOnce)  # for the options that name no action
    add = command.add_argument
    add("--limit", type=_count, default=20, metavar="N", help="details to show (default: 20)")
    add("--version", action="version", version=_VERSION)
    if name in ("audit", "components"):
        add("files", nargs="*", default=["-"], metavar="FILE", help=_STDIN)
        return (_add_audit_options if name == "audit" else _add_components_options)(command)
    add("file", nargs="?", default="-", metavar="FILE", help=_STDIN)
    if name == "checkers":
        add("--moves", dest="details", action="store_true", help="show the jumps")
    else:
        add("--explain", dest="details", action="store_true", help="say why, on standard error")


def _with_dashed_values_attached(argv: Sequence[str]) -> list[str]:
    """Join each option to a value that argparse would take for an option, as in `--neutral=-1e-5`.

    argparse drops the value `--` even then, so a value of --missing gets a space in front.
    """
    words = list(argv[:1])
    for word in argv[1:]:
        follows_option = word.startswith("-") and re.fullmatch("--[a-z][-a-z]*", words[-1])
        if follows_option and re.match(r"(?i)-(\.?[0-9]|inf(inity)?$)", word):
            words[-1] += f"={word}"
        elif words[-1] == "--missing" and re.fullmatch(r"-[\W_]+", word):
            words.append(f" {word}")
        else:
            words.append(re.sub("^--missing=-", "--missing= -", word) if "=-" in word else word)
    return words


def _job(command: argparse.ArgumentParser, title: str, example: str) -> Callable[..., object]:
    """Start a group of options, and return the function that adds one."""
    return command.add_argument_group(title, f"example: rootward {example}").add_argument


def _add_audit_options(audit: argparse.ArgumentParser) -> None:
    audit.usage = "%(prog)s [FILE ...] --group GROUP [options]"
    add = _job(audit, "find wrong rows", "audit rates.csv --group ratio --tolerance 0.1%")
    groups = "real, int or mod:M (B = A + D); xor; ratio (B = A * D); sign (positive D: same side)"
    add("--group", required=True, help=groups)
    add("--tolerance", metavar="T", help="each row's rounding: 0.01 for real, 0.2%% for ratio")
    add("--weights", metavar="COL", help="what it costs to change each row")
    apart = "check the rows of each value, such as a date, on their own; may be repeated"
    add("--by", action="append", default=[], metavar="COL", help=apart)
    example = "audit levels.csv --group real --sigma sd --fix BM1=437.596"
    add = _job(audit, "find blunders among noisy measurements", example)
    deviation = "each row's standard deviation: a column's name, column:N, a number, or auto"
    add("--sigma", metavar="S", help=deviation)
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
    silent = "the score that says nothing: 0 for log-odds, the threshold for similarities"
    add("--neutral", type=float, metavar="N", help=silent)
    add("--max-size", type=_count, metavar="N", help="overrule a row that would make a larger set")
    add = _job(components, "link two tables", "components links.csv --score p --one-to-one")
    add("--two-sided", action="store_true", help="the two columns number their keys separately")
    add("--one-to-one", action="store_true", help="the same, with one key of each side in a set")
    example = "components pairs/ --keys people.csv --output sets.parquet"
    add = _job(components, "write results", example)
    add("--output", default="-", metavar="OUT", help="a CSV file, or Parquet if named .parquet")
    records = "its first column lists records, so unmatched ones appear; may be repeated"
    add("--keys", action="append", default=[], metavar="FILE", help=records)
    add("--raw", action="store_true", help=_RAW)
    example = "components dump.csv --columns l,r --missing NULL --drop-invalid"
    add = _job(components, "read the table", example)
    add("--columns", metavar="A,B", help="names, or numbers from 1, if there are over two")
    _add_table_options(add)
    add = _add_rare_options(components, "components pairs.txt --header")
    add("--keys-header", "--no-keys-header", nargs=0, help="the same, for --keys")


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
    add("--encoding", help="such as cp1252 (default: UTF-8); a byte-order mark outranks it")
    add("--comments", metavar="CHARS", help="what starts a comment line ('' for nothing)")
    add("--header", "--no-header", nargs=0, help="whether a row names the columns")
    return add


def _formatter(prog: str) -> argparse.HelpFormatter:
    # With no width given, argparse imports shutil to find one, on every run.
    return argparse.RawDescriptionHelpFormatter(prog, width=80)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return min(int(text), 2**62)
