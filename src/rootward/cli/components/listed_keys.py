"""The keys that come before those of the pairs: from --keys, or from a Matrix Market size line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..._base.lazy import Array, pa
from ..messages import quoted
from ..tables.cells import Cells, RowBatch, among, as_integers, end_to_end
from ..tables.doubtful_keys import MISSING_SPELLINGS
from ..tables.files import TableFiles
from ..tables.grid import SPACES, Row
from ..tables.numerals import all_numbers, is_number
from ..tables.options import TableOptions
from ..tables.reader import TableReader

_AFTERWORD = " (in the table of --keys, which --skip, --sheet and --columns do not apply to)"
_MOST_LEADING_ROWS = 10  # of titles and the header
_SEPARATOR_LINE = re.compile(r'"?sep=.?"?\W*', re.IGNORECASE)  # Excel obeys one.
_NAME_OF_IDS = re.compile(r"(?i:(.*[ _.])?(id|uuid|identifier)s?|key|name|node)|.*[a-z](Id|ID)")
_WORDS_TOO = {spell(word) for word in ("key", "name", "node") for spell in (str.lower, str.title)}


class ListedKeys:
    def __init__(self, pairs: TableFiles, path: str | None, header: bool | None) -> None:
        self._pairs, self._header = pairs, header
        given = pairs.options
        options = TableOptions(
            first_column=True,
            header=False,  # That is decided here, once the pairs are known.
            delimiter=given.delimiter,
            comments=given.comments,
            encoding=given.encoding,
            missing=given.missing,
            drop_invalid=given.drop_invalid,
        )
        self._files = TableFiles([] if path is None else [path], options, pairs.limit, _AFTERWORD)
        self.paths, self.key_types = self._files.paths, self._files.key_types

    def read(self, paired: list[Cells]) -> tuple[Cells, Array | None]:
        """After the pairs, whose keys are in `paired`: the keys, and any sides."""
        counts = self._pairs.declared[: 1 + self._pairs.options.two_sided]
        counted = [pa.array(np.arange(1, count + 1, dtype=np.int64)) for count in counts]
        keys = end_to_end([*self._listed(paired), *counted]).combine_chunks()
        return keys, np.repeat([0, 1], counts) if len(counts) == 2 else None

    def notes(self) -> Iterator[str]:
        if self.paths:
            yield f"{self._files.name}: each row names a key"
            yield from self._files.notes()

    def _listed(self, paired: list[Cells]) -> Iterator[Cells]:
        files = self._files
        if self._pairs.delimiter == SPACES:
            files.options = replace(files.options, delimiter=SPACES)
        for reader in files.readers():
            batches = list(files.batches(reader))
            keys = end_to_end([batch.columns[0] for batch in batches]).combine_chunks()
            if len(keys) and not reader.has_names:
                listed = RowBatch(np.concatenate([batch.lines for batch in batches]), [keys])
                [keys] = as_integers(self._below_header(reader, listed, paired))
            files.settle(reader, len(keys))
            yield keys

    def _below_header(self, reader: TableReader, listed: RowBatch, paired: list[Cells]) -> Cells:
        valid = set(listed.lines[: len(reader.first_rows)].tolist())
        rows = [row for row in reader.first_rows if row.line in valid]
        if rows and _SEPARATOR_LINE.fullmatch(rows[0].text):
            reader.titles.append(rows.pop(0).line)
            listed = listed.kept(listed.lines > reader.titles[-1])
        [keys] = listed.columns
        if not rows or not (header := self._find_header(reader, rows, listed, paired)):
            return keys
        reader.titles += [row.line for row in rows if row.line < header.line]
        is_below, is_header = listed.lines > header.line, among(keys, header.cells[:1])
        reader.header_line = header.line
        reader.repeated_headers = int((is_below & is_header).sum())
        return keys.filter(is_below & ~is_header)

    def _find_header(
        self, reader: TableReader, rows: list[Row], listed: RowBatch, paired: list[Cells]
    ) -> Row | None:
        """One that the file shows, or else as the options say."""
        if self._header is False:
            return None

        def may_be_no_key(row: Row) -> bool:
            first = row.cells[0]
            return not (is_number(first) or any(among(keys, [first]).any() for keys in paired))

        leading = list(takewhile(may_be_no_key, rows[:_MOST_LEADING_ROWS]))
        for place, row in enumerate(leading):
            has_titles = all(_is_set_apart(above, row) for above in rows[:place])
            # Keys such as user_7_id look like a name too, and `key` may be a word among words.
            later = {below.cells[0] for below in rows[place + 1 :]} - {row.cells[0]}
            is_name = self._names_ids(row.cells[0]) and not any(map(self._names_ids, later))
            follows_one_word = place == 1 and not self._names_ids(rows[0].cells[0])
            if is_name and (has_titles or (follows_one_word and row.cells[0] not in _WORDS_TOO)):
                return row
            if has_titles and _stands_over_numbers(row, rows[place + 1 :], listed):
                return row
        if self._header:  # Below any titles of one cell, if the table has several columns.
            wide = next((row for row in leading if len(row.cells) > 1), rows[0])
            return rows[0] if any(map(is_number, wide.cells)) else wide
        if leading and self._pairs.options.header is not False:
            cause = f"nothing shows whether {quoted(rows[0].cells[0])} is a key or a column's name"
            advice = "give --keys-header or --no-keys-header, or delete the line if it is a title"
            raise reader.source.error(rows[0].line, f"{cause}; {advice}")
        return None

    def _names_ids(self, cell: str) -> bool:
        names = self._pairs.names[:2] if self._pairs.has_names else []
        return bool(_NAME_OF_IDS.fullmatch(cell)) or cell in names


def _is_set_apart(title: Row, header: Row) -> bool:
    """Whether a line is narrower than the header, or words, or has a blank line below it."""
    is_narrower = len(title.cells) < len(header.cells)
    return is_narrower or " " in title.cells[0] or title.line + 1 < header.line


def _stands_over_numbers(row: Row, below: Sequence[Row], listed: RowBatch) -> bool:
    """Whether a row of words has only numbers or dates below it in some column."""
    [keys] = listed.kept(listed.lines > row.line).columns
    keys = keys.filter(~among(keys, row.cells[:1]))
    if len(keys) and all_numbers(keys):
        return True
    if any(cell[:1].isdigit() or cell in MISSING_SPELLINGS for cell in row.cells):
        return False
    others = [other for other in below if other.cells != row.cells]
    for place in range(1, len(row.cells)):
        cells = list(filter(None, (other.cell(place) for other in others)))
        if (
            row.cells[place]
            and cells
            and all(is_number(cell) or cell[0].isdigit() for cell in cells)
        ):
            return True
    return False
