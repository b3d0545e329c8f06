"""The keys that come before those of the pairs: from --keys, or from a Matrix Market size line."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..tables.cells import SPACES
from ..tables.columns import ROWS_AT_ONCE, Column, RowBatch, Texts, joined_columns
from ..tables.files import TableFiles
from ..tables.hints import Hints
from ..tables.numerals import all_numbers, is_number
from ..tables.table import Table
from ..wording import quoted
from .sets import library_keys

_AFTERWORD = " (in the table of --keys, which --skip, --sheet and --columns do not apply to)"


class FirstKeys:
    def __init__(self, pairs: TableFiles, path: str | None, header: bool | None) -> None:
        self._pairs, self._header = pairs, header
        given = pairs.hints
        hints = Hints(
            first_column=True,
            header=False,  # That is decided here, once the pairs are known.
            delimiter=given.delimiter,
            comments=given.comments,
            encoding=given.encoding,
            missing=given.missing,
            drop_invalid=given.drop_invalid,
        )
        self._files = None if path is None else TableFiles([path], hints, pairs.limit, _AFTERWORD)
        self.paths = self._files.paths if self._files else []

    def agree_on_a_type(self) -> None:
        self._pairs.keep_integers(*filter(None, [self._files]))

    def read(self, paired: list[Column]) -> Any:
        """After the pairs, whose keys are in `paired`: a column for the library, or None."""
        height, width = self._pairs.declared
        if self._pairs.hints.two_sided:
            keys = joined_columns([*_counted(height), *_counted(width)])
            return library_keys(keys, np.repeat([0, 1], [height, width])) if len(keys) else None
        parts = [*self._listed(paired), *_counted(height)]
        return library_keys(joined_columns(parts), None) if parts else None

    def notes(self) -> Iterator[str]:
        if self._files:
            yield f"{self._files.name}: each row names a key"
            yield from self._files.notes()

    def _listed(self, paired: list[Column]) -> Iterator[Column]:
        if not (files := self._files):
            return
        if self._pairs.delimiter == SPACES:
            files.hints = replace(files.hints, delimiter=SPACES)
        for table in files.tables():
            listed = RowBatch.joined(files.batches(table), 2)
            keys = self._below_header(table, listed, paired) if len(listed) else listed.columns[0]
            files.settle(table, len(keys))
            if len(keys):
                yield keys

    def _below_header(self, table: Table, batch: RowBatch, paired: list[Column]) -> Column:
        keys, line = batch.columns[0], batch.lines.item(0)
        if table.has_names or not isinstance(keys, Texts):
            return keys
        below = keys.kept(~keys.among([keys[0]]))
        has_header = self._has_header(keys[0], below, paired)
        if has_header is None:
            cause = f"nothing shows whether {quoted(keys[0])} is a key or the name of a column"
            raise table.source.error(line, f"{cause}; give --keys-header or --no-keys-header")
        if not has_header:
            return keys
        table.header_line, table.repeated_headers = line, len(keys) - len(below) - 1
        return below

    def _has_header(self, first: str, below: Texts, paired: list[Column]) -> bool | None:
        """By the rule for pairs; and failing that, by what the options say of the pairs."""
        if self._header is not None:
            return self._header
        if is_number(first) or any(column.among([first]).any() for column in paired):
            return False
        if self._pairs.hints.names or (len(below) and all_numbers(below)):
            return True
        return self._pairs.hints.header


def _counted(count: int) -> Iterator[Texts]:
    """The keys 1 to `count`."""
    for start in range(0, count, ROWS_AT_ONCE):
        yield Texts.of(list(map(str, range(start + 1, min(start + ROWS_AT_ONCE, count) + 1))))
