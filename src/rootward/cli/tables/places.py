"""Where each row of a table stands: its file and its line."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from ..terminal import InputError
from ..wording import line_list, some_of
from .columns import Array


@dataclass
class Places:
    files: list[str]
    ends: list[int]  # for each file, the number of rows up to its end
    lines: Array
    names_files: bool  # whether a line alone would be ambiguous

    def file(self, row: int) -> str:
        return self.files[bisect_right(self.ends, row)]

    def line(self, row: int) -> int:
        return int(self.lines[row])

    def full(self, row: int) -> str:
        return f"{self.file(row)}:{self.line(row)}"

    def short(self, row: int) -> str:
        return self.full(row) if self.names_files else f"line {self.line(row)}"

    def listed(self, rows: Sequence[int], limit: int) -> str:
        """Such as `lines 2, 5-9 and 30 more`, for ascending rows."""
        shown = rows[:limit]
        if not (self.names_files and len(shown)):
            return line_list(list(map(self.line, shown)), len(rows))
        parts = []
        for file, some in groupby(shown, self.file):
            lines = list(map(self.line, some))
            parts.append(f"{line_list(lines, len(lines))} of {file}")
        return some_of(parts, len(parts) + len(rows) - len(shown))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(self.file(row), self.line(row), cause)
