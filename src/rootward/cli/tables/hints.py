"""What a command needs of a table, and what its options say about it."""

from argparse import Namespace
from dataclasses import dataclass

from ..._errors import brief
from .cells import SPACES, MalformedRow, split, trimmed

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Hints:
    """None means: work it out."""

    numbered: bool  # whether a number follows the two keys
    columns: list[str] | None = None
    delimiter: str | None = None
    header: bool | None = None
    comments: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip: int = 0
    drop_invalid: bool = False
    decimal: str | None = None
    matrix: bool = False
    diagonals: tuple[str, ...] = ()  # how a matrix might write a key against itself

    @property
    def count(self) -> int:
        return 2 + self.numbered

    @property
    def letters(self) -> str:
        return "A,B,D" if self.numbered else "A,B"

    @property
    def noun(self) -> str:
        return "statement" if self.numbered else "pair"

    @property
    def marks(self) -> str:
        return "#%" if self.comments is None else self.comments

    @property
    def names(self) -> list[str]:
        return [column for column in self.columns or () if not column.isdecimal()]


def hints_from(options: Namespace, *, numbered: bool, diagonals: tuple[str, ...] = ()) -> Hints:
    """Raises ValueError, with a message for the user, if the options make no sense."""
    hints = Hints(
        numbered=numbered,
        columns=_columns(options.columns, numbered),
        delimiter=_delimiter(options.delimiter),
        header=options.header,
        comments=options.comments,
        encoding=options.encoding,
        sheet=options.sheet,
        skip=options.skip,
        drop_invalid=options.drop_invalid,
        decimal=options.decimal if numbered else None,
        matrix=numbered and options.matrix,
        diagonals=diagonals,
    )
    if hints.names and hints.header is False:
        raise ValueError("with --no-header, give --columns as numbers")
    if hints.matrix and hints.columns:
        raise ValueError("--matrix reads every column, so it does not go with --columns")
    return hints


def _columns(option: str | None, numbered: bool) -> list[str] | None:
    if option is None:
        return None
    try:
        columns = trimmed(split(option, ","))
    except MalformedRow:
        columns = []
    is_zero = (column.isdecimal() and not int(column) for column in columns)
    if len(columns) != 2 + numbered or not all(columns) or any(is_zero):
        count, example = ("three", "from,to,3") if numbered else ("two", "from,2")
        raise ValueError(f"--columns takes {count} names, or numbers from 1, as in {example}")
    return columns


def _delimiter(option: str | None) -> str | None:
    if option is None:
        return None
    delimiter = _DELIMITER_WORDS.get(option.lower(), option)
    if len(delimiter) != 1 or delimiter in '"\r\n' or "\ud800" <= delimiter <= "\udfff":
        raise ValueError(f"--delimiter is one character, tab or space, not {brief(delimiter)}")
    return delimiter
