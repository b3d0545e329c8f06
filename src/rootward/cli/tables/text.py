"""A table that is text, read a block of lines at a time."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, compress, islice, tee

from ..source import Source
from ..wording import quoted
from .cells import (
    DELIMITERS,
    LONG_LINE,
    MAX_LINE,
    MalformedRow,
    Row,
    split,
    split_loosely,
    unpadded,
)
from .decoding import decode, is_code_page
from .grid import Block, Grid
from .hints import Hints

_PREVIEW_CHARACTERS = MAX_LINE


class Lines:
    """A place in blocks of text, each of which holds whole lines."""

    def __init__(self, blocks: Iterator[str], number: int = 1) -> None:
        self._blocks = blocks
        self.rest: deque[str] = deque()  # the lines that are left of the current block
        self.number = number  # of the next line

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        if not self.rest:
            self.rest = deque(next(self._blocks).split("\n")[:-1])
        self.number += 1
        return self.rest.popleft()

    def pass_blank_blocks(self) -> bool:
        """Make sure that `rest` holds something, unless the text ends first."""
        while not any(map(str.strip, self.rest)):
            self.pass_rest()
            block = next(self._blocks, None)
            if block is None:
                return False
            if block.isspace():
                self.number += block.count("\n")
            else:
                self.rest = deque(block.split("\n")[:-1])
        return True

    def pass_rest(self) -> None:
        self.number += len(self.rest)
        self.rest.clear()

    def preview(self) -> "Lines":
        """The lines that come next, as far as a few megabytes, leaving this place as it is."""
        self._blocks, ahead = tee(self._blocks)
        preview = Lines(_first_blocks(ahead), self.number)
        preview.rest = self.rest.copy()
        return preview


def _first_blocks(blocks: Iterator[str]) -> Iterator[str]:
    room = _PREVIEW_CHARACTERS
    while room > 0 and (block := next(blocks, "")):
        room -= len(block)
        yield block


class TextGrid(Grid):
    def __init__(self, source: Source, read: Callable[[int], bytes], hints: Hints) -> None:
        encoding, blocks = decode(source, read, hints.encoding)
        self._lines = Lines(blocks)
        self.marks = tuple(hints.marks)
        self.delimiters = [hints.delimiter] if hints.delimiter else list(DELIMITERS)
        self.notes = []
        if is_code_page(encoding):
            self.notes.append(f"decoded as {encoding}; if names look wrong, give --encoding")
        self.skip(hints.skip)

    def skip(self, last_line: int) -> None:
        """Pass over the lines up to this one."""
        for _ in islice(self._lines, max(last_line + 1 - self._lines.number, 0)):
            pass
        self.skipped = self._lines.number - 1
        self._lines.pass_blank_blocks()

    def preview(self) -> Lines:
        return self._lines.preview()

    def first_blocks(self, delimiter: str) -> Iterator[Block]:
        return self._blocks_of(self.preview(), delimiter)

    def blocks(self, delimiter: str) -> Iterator[Block]:
        return self._blocks_of(self._lines, delimiter)

    def _blocks_of(self, lines: Lines, delimiter: str) -> Iterator[Block]:
        while lines.pass_blank_blocks():
            if block := self._split_at_once(list(lines.rest), lines.number, delimiter):
                lines.pass_rest()
                yield block
            else:
                yield from self._split_row_by_row(lines, delimiter)

    def _split_at_once(self, texts: list[str], first: int, delimiter: str) -> Block | None:
        """None unless each line is a well-formed row of its own."""
        numbers = list(range(first, first + len(texts)))
        if not all(texts):
            numbers, texts = list(compress(numbers, texts)), list(filter(None, texts))
        whole = "\n".join(texts)
        tidy = unpadded(whole, delimiter)
        try:
            cells = list(split(texts if tidy is whole else tidy.split("\n"), delimiter))
        except csv.Error:
            return None
        if len(cells) < len(texts):
            return None
        block = Block(numbers, cells, texts)
        if any(mark in whole for mark in self.marks):
            for place, text in enumerate(texts):
                if text.lstrip().lstrip('" ').startswith(self.marks):
                    block.unusual[place] = self._marked(block.row(place))
        return block

    def _split_row_by_row(self, lines: Lines, delimiter: str) -> Iterator[Block]:
        """The rest of the current block of lines, and any more that its last row takes in."""
        block, end = Block([], [], []), lines.number + len(lines.rest)
        try:
            while lines.number < end:
                if (text := next(lines)).strip():
                    row = self._marked(self._row_from(text, lines, delimiter))
                    block.add(row, is_unusual=bool(row.is_comment or row.fault or "\n" in row.text))
        except MalformedRow:
            yield block  # The layout is worked out from the rows that come before.
            raise
        yield block

    def _row_from(self, text: str, lines: Lines, delimiter: str) -> Row:
        """The row that starts with `text`. A quote that is left open takes in more `lines`."""
        line, taken = lines.number - 1, list[str]()

        def its_lines() -> Iterator[str]:
            length = 0
            for part in chain([text], lines):
                taken.append(part)
                if (length := length + len(part) + 1) > MAX_LINE + 1:
                    raise MalformedRow(line, LONG_LINE)
                yield unpadded(part, delimiter) + "\n"

        if text.lstrip().startswith(self.marks):
            return Row.of(line, split_loosely(text, delimiter) or [text], text)
        try:
            return Row.of(line, next(split(its_lines(), delimiter)), "\n".join(taken))
        except csv.Error as error:
            if cause := _fatal_cause(str(error), len(taken)):
                raise MalformedRow(line, cause) from None
        cause = f"a cell of {quoted(text)} has text after its closing quote"
        advice = "put quotes around the whole cell, and double those inside it"
        guess = Row.of(line, split_loosely(text, delimiter), text)
        return guess._replace(fault=f"{cause}; {advice}")

    def _marked(self, row: Row) -> Row:
        # A spreadsheet puts quotes around a comment that holds the separator.
        is_quoted_comment = len(row.cells) == 1 and row.cells[0].startswith(self.marks)
        if is_quoted_comment or row.text.lstrip().startswith(self.marks):
            return row._replace(is_comment=True)
        return row


def _fatal_cause(complaint: str, lines: int) -> str | None:
    """In our words, what the csv module found in a row, if it leaves the next row in doubt."""
    if "limit" in complaint:
        doubt = ", or its quote is never closed" if lines > 1 else ""
        return f"a cell is longer than {csv.field_size_limit():,} characters{doubt}"
    if "end of data" in complaint:
        return "a quote opens here and is never closed"
    return "a quote opens here, and closes inside a cell of a later line" if lines > 1 else None
