"""What a command needs of a table, and what its options say about it."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..messages import quoted
from .grid import SPACES, trimmed
from .splitting import split_loosely

MAY_BE_A_MATRIX = "this looks like a matrix, which is no table of pairs; but "
_TAKEN_AS_GIVEN = "header", "comments", "encoding", "sheet", "skip", "drop_invalid", "decimal"
_MOST_LISTED = 40
_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


class KnownPairs(NamedTuple):
    """What the pairs, which are read first, show about a table of --keys."""

    holding: Callable[[set[str]], set[str]]  # gives those of some texts that are their keys
    names: list[str]  # of their columns
    delimiter: str
    header: bool | None  # True for --keys-header; False for the pairs' --no-header, as a hint


@dataclass(frozen=True)
class TableOptions:
    """What to read of a table, and how. An option that is None is worked out from the file.

    A table gives these columns, in this order: two keys, the coordinates of D, the measures, and
    the labels of --by.
    """

    coordinates: int = 0
    measures: tuple[str, ...] = ()  # the columns of --score and cutoffs, or --weights or --sigma
    by: tuple[str, ...] = ()
    columns: list[str] | None = None  # of the keys and D
    key_list: KnownPairs | None = None  # for --keys: the first column is read, as both keys
    two_sided: bool = False
    delimiter: str | None = None
    header: bool | None = None
    comments: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip: int = 0
    missing: tuple[str, ...] | None = None
    drop_invalid: bool = False
    decimal: str | None = None
    matrix: bool = False
    diagonals: tuple[str, ...] = ()  # how a matrix might write a key against itself

    @property
    def count(self) -> int:
        """The number of columns that --columns chooses."""
        return 2 + self.coordinates

    @property
    def extras(self) -> list[str]:
        """The columns that other options choose."""
        return [*self.measures, *self.by]

    @property
    def total(self) -> int:
        """The number of all the columns that are read."""
        return self.count + len(self.extras)

    @property
    def numbers(self) -> int:
        """How many columns of numbers follow the keys."""
        return self.coordinates + len(self.measures)

    @property
    def letters(self) -> str:
        several = [f"D{place + 1}" for place in range(self.coordinates)]
        return ",".join(["A", "B", *(["D"] if self.coordinates == 1 else several)])

    @property
    def noun(self) -> str:
        return "statement" if self.coordinates else "key" if self.key_list else "pair"

    @property
    def marks(self) -> str:
        return "#%" if self.comments is None else self.comments

    @property
    def gaps(self) -> set[str]:
        """The cells, other than empty ones, that mean "no value"."""
        return set(filter(None, self.missing or ()))

    @property
    def names(self) -> list[str]:
        """List the columns that are chosen by name."""
        return [it for it in [*(self.columns or ()), *self.extras] if not it.isdecimal()]


def table_options(given: Namespace, has_d: bool, **of_the_command: Any) -> TableOptions:
    """Gather the options on reading. Raises ValueError for the user if they make no sense."""
    columns = _columns(given.columns, has_d)
    settings = {name: getattr(given, name) for name in _TAKEN_AS_GIVEN} | of_the_command
    # Parquet's text keeps its padding, and every other cell loses it.
    settings["missing"] = given.missing and (*given.missing, *map(str.strip, given.missing))
    settings |= {"columns": columns, "delimiter": _delimiter(given.delimiter)}
    options = TableOptions(coordinates=len(columns) - 2 if columns else int(has_d), **settings)
    if not all(map(_is_column, options.extras)):
        raise ValueError("a column is given by its name, or by its number from 1")
    if options.names and options.header is False:
        raise ValueError("with --no-header, give --columns, and any other column, as numbers")
    if options.matrix and (options.columns or options.extras):
        others = "--columns, --by, --weights or a column for --sigma"
        raise ValueError(f"--matrix reads every column, so it does not go with {others}")
    try:
        "a".encode(options.encoding or "utf-8")  # Unlike a lookup, this refuses codecs such as hex.
    except (LookupError, ValueError):
        raise ValueError(f"--encoding {options.encoding} is not a known text encoding") from None
    return options


def _columns(option: str | None, has_d: bool) -> list[str] | None:
    """Split --columns into its names or numbers."""
    if option is None:
        return None
    columns = trimmed(split_loosely(option, ",")) if option.count('"') % 2 == 0 else []
    if not ((len(columns) >= 3 if has_d else len(columns) == 2) and all(map(_is_column, columns))):
        count, example = ("three or more", "from,to,3") if has_d else ("two", "from,2")
        raise ValueError(f"--columns takes {count} names, or numbers from 1, as in {example}")
    return columns


def _is_column(text: str) -> bool:
    return bool(int(text) if text.isdecimal() else text)


def _delimiter(option: str | None) -> str | None:
    if option is None:
        return None
    delimiter = _DELIMITER_WORDS.get(option.lower(), option)
    if len(delimiter) != 1 or delimiter in '"\r\n\0' or "\ud800" <= delimiter <= "\udfff":
        raise ValueError(f"--delimiter is one character, tab or space, not {quoted(delimiter)}")
    return delimiter


def find_columns(names: list[str], options: TableOptions, margin: int = 0) -> tuple[int, ...]:
    """Find the places of the columns to read. Raises ValueError, with a message for the user.

    Without --columns, the keys and D are the first columns from `margin` that no option names.
    """
    if options.key_list:
        return 0, 0
    extras = [_find_column(names, column) for column in options.extras]
    if options.columns:
        places = [_find_column(names, column) for column in options.columns]
    else:
        span = range(margin, margin + options.total)
        places = [place for place in span if place not in extras][: options.count]
    if len({*places, *extras}) < len(places) + len(extras):
        raise ValueError(f"{'the options name' if extras else '--columns names'} one column twice")
    return *places, *extras


def _find_column(names: list[str], column: str) -> int:
    """Find a column by its number, by its exact name, or else by its name in any case."""
    if column.isdecimal():
        if int(column) > len(names):
            raise ValueError(f"there is no column {column} (a number is a place, not a name)")
        return int(column) - 1
    same = [place for place, name in enumerate(names) if name == column]
    same = same or [at for at, name in enumerate(names) if name.casefold() == column.casefold()]
    if len(same) != 1:
        raise ValueError(f"{'two columns are' if same else 'no column is'} named {quoted(column)}")
    return same[0]


def ask_for_columns(options: TableOptions) -> str:
    """Word the advice to choose columns."""
    if options.coordinates:
        return f"choose three columns with --columns {options.letters}"
    request = "if each row holds one pair, choose its two columns with --columns A,B"
    numbers = ", and any scores or labels of 0 and 1 with --score, similarities with --at-least or "
    numbers += "distances with --at-most, or every row counts as a match"
    return request + ("" if options.numbers else numbers)


def listing(cells: list[str]) -> str:
    """Word a table's columns, with their numbers, for a message."""
    shown = ", ".join(f"{n} {quoted(cell)}" for n, cell in enumerate(cells[:_MOST_LISTED], 1))
    return f"the columns are {shown}{' ...' if len(cells) > _MOST_LISTED else ''}"
