"""The files of a command, read one after another as one table."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..doubtful_keys import MISSING_SPELLINGS
from ..source import Source
from ..terminal import InputError
from ..wording import joined, many, not_shown, quoted, some_of
from .columns import RowBatch, Texts
from .folders import files_in
from .formats import open_parquet, open_table
from .hints import Hints
from .parquet import ParquetTable, integer_type
from .table import Table

_FILES_NAMED = 3


class Heading(NamedTuple):
    """What the files of one table must agree in."""

    file: str
    names: list[str]
    has_names: bool
    width: int

    def agrees_with(self, other: "Heading") -> bool:
        if self.has_names and other.has_names:
            return list(map(str.casefold, self.names)) == list(map(str.casefold, other.names))
        return (self.has_names, self.width) == (other.has_names, other.width)

    def __str__(self) -> str:
        if self.has_names:
            return f"the columns {joined(list(map(quoted, self.names)))}"
        return f"{many(self.width, 'column')} and no header"


class TableFiles:
    """Go through `tables`, and through the `batches` of each, and `settle` each."""

    def __init__(self, arguments: list[str], hints: Hints, limit: int, afterword: str = "") -> None:
        self.hints, self.limit, self._afterword = hints, limit, afterword
        self.paths = files_in(arguments)
        self.names_files = len(arguments) > 1 or self.paths != arguments
        shown = ["<stdin>" if argument == "-" else argument for argument in arguments]
        self.name = some_of(shown[:_FILES_NAMED], len(shown))
        self.integer_keys: str | None = None  # the type to read keys as, where text is not needed
        self.names = hints.letters.split(",")
        self.unit, self.delimiter, self.declared = "row", "", (0, 0)
        self.is_parquet = True  # until a file is not
        self.rows = self.skipped_lines = self.invalid_rows = 0
        self._follows_the_file = False
        self._heading: Heading | None = None
        self._notes: dict[tuple[str, ...], list[str]] = {}  # and the files that they are about
        self._no_rows: InputError | None = None
        self._spelled_missing: Counter[str] = Counter()  # rows, for each such key
        self._first_spelled: dict[str, tuple[str, int]] = {}

    @property
    def is_typed(self) -> bool:
        return "-" in self.paths and os.isatty(0)

    def keep_integers(self, *others: "TableFiles") -> None:
        """Let Parquet's integer keys stay integers, if one type holds those of every file."""
        if len(self.paths) == 1 and not others:  # That needs no look ahead, so it suits a pipe too.
            self._follows_the_file = True
            return
        kind = integer_type({kind for files in (self, *others) for kind in files._key_types()})
        for files in self, *others:
            files.integer_keys = kind

    def _key_types(self) -> Iterator[str]:
        """Arrow's names for them, from a look at each file. Text anywhere ends the look."""
        for path in self.paths:
            table = None
            if path != "-" and os.path.isfile(path):  # A pipe can be read only once.
                with Source(path) as source:
                    table = open_parquet(source, self.hints)
            if table is None:
                yield "string"
                return
            yield from table.key_types

    def tables(self) -> Iterator[Table]:
        for path in self.paths:
            with Source(path) as source:
                source.afterword = self._afterword
                table = open_table(source, self.hints)
                if isinstance(table, ParquetTable):
                    if self._follows_the_file:
                        self.integer_keys = integer_type(table.key_types)
                    table.integer_keys = self.integer_keys
                else:
                    self.is_parquet = False
                self._check_columns(table)
                yield table
        self._check_spelled_missing()
        # Pairs may be none at all, where a header or a size line shows that nothing was lost.
        is_empty_table = self._heading or any(self.declared)
        may_be_empty = is_empty_table and not (self.hints.coordinates or self.invalid_rows)
        if self._no_rows and not (self.rows or may_be_empty):
            raise self._no_rows

    def batches(self, table: Table) -> Iterator[RowBatch]:
        for batch in table.batches():
            if self.hints.missing is None and not self.hints.matrix:
                self._count_spelled_missing(table.source.name, batch)
            yield batch

    def settle(self, table: Table, rows: int) -> None:
        """Raise unless the `rows` that are left of a file are what the user asked for."""
        table.settle(rows)
        if table.invalid_rows and not self.invalid_rows:
            self._no_rows = table.first_invalid_row(rows)
        elif not self._no_rows:
            cause = f"there are no {self.hints.noun}s"
            cause += "" if self.hints.first_column else f": expected rows of {self.hints.letters}"
            self._no_rows = table.source.error(table.source.line or 1, cause)
        self.rows += rows
        self.skipped_lines += table.skipped_lines
        self.invalid_rows += table.invalid_rows
        height, width = map(max, self.declared, table.declared)
        self.declared = height, width
        self._notes.setdefault(tuple(table.notes(self.limit)), []).append(table.source.name)

    def notes(self) -> Iterator[str]:
        """How the files were read, as indented lines. Files that were read alike share theirs."""
        if not self.names_files:
            yield from (f"    {note}" for notes in self._notes for note in notes)
            return
        for notes, files in list(self._notes.items())[: self.limit]:
            yield f"    {some_of(files[:_FILES_NAMED], len(files))}:"
            yield from (f"        {note}" for note in notes)
        yield from not_shown(sum(map(len, list(self._notes.values())[self.limit :])))
        if self.invalid_rows:
            yield f"    {many(self.invalid_rows, f'invalid {self.unit}')} left out in all"

    def _check_columns(self, table: Table) -> None:
        self.unit = table.unit
        heading = Heading(table.source.name, table.names, table.has_names, table.width)
        if not (heading.has_names or heading.width):  # an empty file, or a matrix
            self.names = self.names if self._heading else table.names
        elif self._heading is None:
            self._heading, self.names, self.delimiter = heading, table.names, table.delimiter
        elif not heading.agrees_with(first := self._heading):
            cause = f"this file has {heading}, but {first.file} has {first}"
            advice = "the files of one table must agree in their columns"
            raise table.source.error(table.header_line, f"{cause}; {advice}")

    def _count_spelled_missing(self, file: str, batch: RowBatch) -> None:
        a, b = batch.columns[:2]
        if not (isinstance(a, Texts) and isinstance(b, Texts)):
            return
        is_suspect = a.among(MISSING_SPELLINGS) | b.among(MISSING_SPELLINGS)
        if is_suspect.any():
            lines, a, b = batch.lines[is_suspect], a.kept(is_suspect), b.kept(is_suspect)
            for key in MISSING_SPELLINGS:
                if len(rows := np.flatnonzero(a.among([key]) | b.among([key]))):
                    self._spelled_missing[key] += len(rows)
                    self._first_spelled.setdefault(key, (file, lines.item(rows[0])))

    def _check_spelled_missing(self) -> None:
        """As a key, `NULL` would join all the rows that hold it."""
        if keys := [key for key, rows in self._spelled_missing.items() if rows > 1]:
            options = " ".join(f"--missing {shlex.quote(key)}" for key in keys)
            raise InputError(
                *self._first_spelled[keys[0]],
                f"{quoted(keys[0])} stands in {self._spelled_missing[keys[0]]:,} rows, and may be "
                f"a key or a missing value; give {options} --drop-invalid to leave such rows out, "
                "or --missing '' if no value is missing",
            )
