"""What a command needs of a table, and what its options say about it."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from ..wording import quoted
from .cells import SPACES, split_loosely, trimmed

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Hints:
    """None means: work it out.

    A table gives these columns, in this order: two keys, the coordinates of D, the measure, and the
    label of --by.
    """

    coordinates: int = 0
    measure: str | None = None  # the column of --score, --weights or --sigma
    by: str | None = None
    columns: list[str] | None = None  # of the keys and D
    first_column: bool = False  # whether that alone is read, as both keys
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
        """Of the columns that --columns chooses."""
        return 2 + self.coordinates

    @property
    def extras(self) -> list[str]:
        """The columns that other options choose."""
        return [column for column in (self.measure, self.by) if column is not None]

    @property
    def total(self) -> int:
        """Of all the columns that are read."""
        return self.count + len(self.extras)

    @property
    def numbers(self) -> int:
        """How many columns of numbers follow the keys."""
        return self.coordinates + (self.measure is not None)

    @property
    def numbered(self) -> bool:
        return self.numbers > 0

    @property
    def letters(self) -> str:
        several = [f"D{place + 1}" for place in range(self.coordinates)]
        return ",".join(["A", "B", *(["D"] if self.coordinates == 1 else several)])

    @property
    def noun(self) -> str:
        return "statement" if self.coordinates else "key" if self.first_column else "pair"

    @property
    def marks(self) -> str:
        return "#%" if self.comments is None else self.comments

    @property
    def gaps(self) -> set[str]:
        """The cells, other than empty ones, that mean "no value"."""
        return set(filter(None, self.missing or ()))

    @property
    def names(self) -> list[str]:
        return [
            column for column in [*(self.columns or ()), *self.extras] if not column.isdecimal()
        ]


def hints_from(options: Namespace, *, has_d: bool, **of_the_command: Any) -> Hints:
    """Raises ValueError, with a message for the user, if the options make no sense."""
    columns = _columns(options.columns, has_d)
    hints = Hints(
        coordinates=len(columns) - 2 if columns else int(has_d),
        columns=columns,
        delimiter=_delimiter(options.delimiter),
        header=options.header,
        comments=options.comments,
        encoding=options.encoding,
        sheet=options.sheet,
        skip=options.skip,
        missing=options.missing and tuple(map(str.strip, options.missing)),
        drop_invalid=options.drop_invalid,
        decimal=options.decimal,
        **of_the_command,
    )
    if not all(map(_is_column, hints.extras)):
        raise ValueError("a column is given by its name, or by its number from 1")
    if hints.names and hints.header is False:
        raise ValueError("with --no-header, give --columns, and any other column, as numbers")
    if hints.matrix and (hints.columns or hints.extras):
        others = "--columns, --by, --weights or a column for --sigma"
        raise ValueError(f"--matrix reads every column, so it does not go with {others}")
    return hints


def _columns(option: str | None, has_d: bool) -> list[str] | None:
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
