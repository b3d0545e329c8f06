"""Tells a table's title and header from a first statement that has gone wrong.

Skipping a statement can turn the verdict, so where it may be one, it is left to raise an error.
"""

import re
from dataclasses import dataclass

from ..._errors import brief
from ..source import Source
from .numbers import looks_numeric
from .text import SPACES

Row = tuple[int, list[str]]

_COLUMN_WORD = re.compile(
    r"(from|to|source|target|src|dst|base|quote|offset|diff|difference|delta|value|weight|rate"
    r"|ratio|factor|sign|parity|rating)\b.*",
    re.IGNORECASE,
)
MISSING_WORD = re.compile(r"#.*|-?inf|nan|na|n/a|null|none|tbd|todo|missing", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")


def chosen_cells(cells: list[str], columns: tuple[int, ...], width: int | None) -> list[str]:
    """A, B and D, if the row has the table's width and its keys are filled; otherwise none."""
    if not max(columns) < len(cells) <= (width or len(cells)):
        return []
    picked = [cells[column] for column in columns]
    return picked if all(picked[:2]) else []


@dataclass
class Opening:
    """The first rows, and which of them read as statements."""

    lines: list[str]
    rows: list[Row]
    statements: dict[int, list[str]]
    delimiter: str
    columns: tuple[int, ...]
    width: int | None

    def header(self, source: Source, wanted: bool | None) -> Row | None:
        if wanted is False:
            return None
        if plain := self._unmistakable_header():
            return plain
        above = self.rows if wanted else self._before_statements()
        candidates = [row for row in above if self._picked(row[1])]
        # The first one, so that a bad first statement never passes for the header.
        while len(candidates) > 1 and self._is_prose_above(*candidates[:2]):
            del candidates[0]
        if not candidates:
            return None
        line, cells = candidates[0]
        if not wanted and self._may_be_statement(cells):
            value = brief(cells[self.columns[2]])
            cause = f"{value} is not a number; if this line is the header, give --header"
            raise source.error(line, cause)
        return candidates[0]

    def titles(self) -> list[int]:
        """Where there is no header: the leading rows that can only be prose."""
        titles = []
        for line, cells in self._before_statements() if self.statements else ():
            words = re.split(r"[\s,;]+", " ".join(cells))
            ends_in_number = looks_numeric(words[-1]) and (len(words) > 2 or self._has_key(words))
            is_phrase = len(cells) == 1 or self.delimiter == SPACES or len(words) > len(cells)
            if ends_in_number or not is_phrase or self._picked(cells) or self._has_key(cells):
                break
            titles.append(line)
        return titles

    def _picked(self, cells: list[str]) -> list[str]:
        return chosen_cells(cells, self.columns, self.width)

    def _before_statements(self) -> list[Row]:
        first = min(self.statements, default=len(self.lines) + 1)
        return [row for row in self.rows if row[0] < first]

    def _unmistakable_header(self) -> Row | None:
        """Such as `from to offset`, even below a title such as `Survey March 2024`."""
        for line, cells in self.rows:
            if line in self.statements:
                if not _YEAR.fullmatch(self.statements[line][2]):
                    break
            elif sum(bool(_COLUMN_WORD.fullmatch(cell)) for cell in self._picked(cells)) > 1:
                return line, cells
        return None

    def _may_be_statement(self, cells: list[str]) -> bool:
        a, b, value = self._picked(cells)
        if _COLUMN_WORD.fullmatch(value) or (len(a + b + value) == 3 and value.isalpha()):
            return False
        letters = sum(map(str.isalpha, value))
        is_garbled = not letters or (letters < 3 and any(map(str.isdigit, value)))
        starts_as_number = looks_numeric(value[:1])
        is_missing = MISSING_WORD.fullmatch(value) is not None
        return is_garbled or starts_as_number or is_missing or self._has_key([a, b])

    def _is_prose_above(self, row: Row, following: Row) -> bool:
        """Whether a row of the header's width is set apart, or spaced as a sentence is."""
        (line, _), (next_line, cells) = row, following
        if self._may_be_statement(cells):
            return False
        spaced = self.delimiter + " "
        if any(not between.strip(spaced) for between in self.lines[line : next_line - 1]):
            return True
        return spaced in self.lines[line - 1] and spaced not in self.lines[next_line - 1]

    def _has_key(self, cells: list[str]) -> bool:
        keys = {key for statement in self.statements.values() for key in statement[:2]}
        return not keys.isdisjoint(cells)
