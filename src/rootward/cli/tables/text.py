"""A table that is text: its bytes become blocks of lines, and those become rows."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, compress, count, islice

from ..._base.lazy import np
from ..messages import quoted
from ..source import Source
from .cells import RowBatch
from .grid import DELIMITERS, Grid, MalformedRow, RegularRow, Row
from .options import TableOptions
from .splitting import TextBlock, split, split_loosely, split_regular, unpadded

BLOCK_BYTES = 1 << 20  # as pyarrow's own reader of CSV takes
MAX_LINE = 4_194_304  # characters. As many are searched for a table's first rows.
_LONG_LINE = f"a line is longer than {MAX_LINE:,} characters"
_CTRL_Z = "\x1a"
_SEPARATOR_LINE = re.compile(r'"?sep=[^\w"]?"?[,;\s]*', re.IGNORECASE)
# Those that a byte-order mark can name. UTF-32's little-endian mark begins with UTF-16's.
_MARKED_ENCODINGS = "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8"
_ASK_FOR_ENCODING = (
    ", or if all the files are in one other encoding, name it: "
    "Excel's in Western Europe and the Americas is --encoding cp1252"
)

Read = Callable[[int], bytes]  # takes a size


class Lines(Iterator[str]):
    """An iterator over the lines of blocks of text, which knows their numbers."""

    def __init__(self, blocks: Iterator[TextBlock], block: TextBlock, number: int) -> None:
        self._blocks, self.block = blocks, block
        self.number = number  # of the next line

    def __next__(self) -> str:
        if self.number == self.block.end:
            self.block = next(self._blocks)
        self.number += 1
        return self.block.lines[self.number - 1 - self.block.first]

    def pass_blank_blocks(self) -> bool:
        """Make sure that the next line is in `block`, unless the text ends first."""
        while self.number == self.block.end:
            if (block := next(self._blocks, None)) is None:
                return False
            self.block = block
            self.number = block.end if block.text.isspace() else block.first
        return True

    def preview(self) -> "Lines":
        """Look at the next few megabytes of lines, without using them up."""
        ahead, room = [], MAX_LINE
        while room > 0 and (block := next(self._blocks, None)):
            ahead.append(block)
            room -= len(block.text)
        self._blocks = chain(ahead, self._blocks)
        return Lines(iter(ahead), self.block, self.number)


class TextGrid(Grid):
    """The rows of a text file, which is read once, a block at a time."""

    def __init__(self, source: Source, read: Read, options: TableOptions) -> None:
        self._name, self._marks = source.name, tuple(options.marks)
        self.delimiters = [options.delimiter] if options.delimiter else list(DELIMITERS)
        if pairs := options.key_list:  # --delimiter is meant for the pairs first, and may not fit.
            self.delimiters = list(filter(None, dict.fromkeys([*DELIMITERS, pairs.delimiter])))
        self.notes = []
        self._lines = Lines(_decoded(source, read, options.encoding), TextBlock("", 1), 1)
        self.skip(options.skip)
        if not options.skip and _SEPARATOR_LINE.fullmatch(next(self.preview(), "")):
            self.skip(self._lines.number)
            self.notes.append(f"line {self.skipped} taken for Excel's hint at the separator")

    def skip(self, last_line: int) -> None:
        """Pass over the lines up to this one."""
        for _ in islice(self._lines, max(last_line + 1 - self._lines.number, 0)):
            pass
        self.skipped = self._lines.number - 1
        self._lines.pass_blank_blocks()

    def preview(self) -> Lines:
        return self._lines.preview()

    def first_rows(self, delimiter: str) -> Iterator[Row]:
        return self._rows_of(self.preview(), delimiter)

    def rows(self, delimiter: str) -> Iterator[Row]:
        return self._rows_of(self._lines, delimiter)

    def blocks(self, delimiter: str, regular: RegularRow) -> Iterator[tuple[RowBatch, list[Row]]]:
        lines = self._lines
        while lines.pass_blank_blocks():
            block, rows = lines.block, list[Row]()
            batch = split_regular(block, delimiter, regular, "".join(self._marks))
            is_unread = np.arange(block.first, block.end) >= lines.number
            is_odd = block.sizes > 1
            is_odd[batch.lines - block.first] = False
            for place in np.flatnonzero(is_odd & is_unread).tolist():
                if is_unread[place]:
                    lines.number = block.first + place
                    if (text := next(lines)).strip():
                        rows.append(self._row_from(text, lines, delimiter))
                    is_unread[place : lines.number - block.first] = False
            lines.number = max(lines.number, block.end)
            yield batch.kept(is_unread[batch.lines - block.first]), rows

    def _rows_of(self, lines: Lines, delimiter: str) -> Iterator[Row]:
        """Yield a row for each line that is not blank, and that no earlier row has taken in."""
        while lines.pass_blank_blocks():
            block = lines.block
            for line in compress(count(block.first), map(str.strip, block.lines)):
                if line >= lines.number:
                    lines.number = line
                    yield self._row_from(next(lines), lines, delimiter)
            lines.number = max(lines.number, block.end)

    def _row_from(self, text: str, lines: Lines, delimiter: str) -> Row:
        """Split the row that starts with `text`. An open quote takes in more `lines`."""
        line, taken = lines.number - 1, list[str]()

        def its_lines() -> Iterator[str]:
            length = 0
            for part in chain([text], lines):
                taken.append(part)
                if (length := length + len(part) + 1) > MAX_LINE + 1:
                    raise MalformedRow(self._name, line, _LONG_LINE)
                yield unpadded(part, delimiter) + "\n"

        if text.lstrip().startswith(self._marks):
            row = Row.of(line, split_loosely(text, delimiter) or [text], text)
            return row._replace(is_comment=True)
        try:
            parts = its_lines() if '"' in text else [unpadded(text, delimiter)]
            row = Row.of(line, next(split(parts, delimiter)), "\n".join(taken) or text)
        except csv.Error as error:
            if cause := _fatal_cause(str(error), len(taken)):
                raise MalformedRow(self._name, line, cause) from None
            cause = f"a cell of {quoted(text)} has text after its closing quote"
            advice = "put quotes around the whole cell, and double those inside it"
            row = Row.of(line, split_loosely(text, delimiter), text)
            row = row._replace(fault=f"{cause}; {advice}")
        # A spreadsheet puts quotes around a comment that holds the separator.
        is_comment = len(row.cells) == 1 and row.cells[0].startswith(self._marks)
        return row._replace(is_comment=True) if is_comment else row


def _fatal_cause(complaint: str, lines: int) -> str | None:
    """Reword a complaint of the csv module's, if it leaves the start of the next row in doubt."""
    if "limit" in complaint:
        doubt = ", or its quote is never closed" if lines > 1 else ""
        return f"a cell is longer than {csv.field_size_limit():,} characters{doubt}"
    if "end of data" in complaint:
        return "a quote opens here and is never closed"
    return "a quote opens here, and closes inside a cell of a later line" if lines > 1 else None


def _decoded(source: Source, read: Read, given: str | None) -> Iterator[TextBlock]:
    """Decode the bytes into blocks of whole lines, with a line feed for every kind of break."""
    head = read(max(BLOCK_BYTES, len(codecs.BOM_UTF32)))
    marked = (name for name in _MARKED_ENCODINGS if head.startswith("\ufeff".encode(name)))
    stated = next(marked, given)
    encoding = stated or "UTF-8"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line, held = 1, ""
    for piece in chain([head], iter(lambda: read(BLOCK_BYTES), b""), [b""]):
        try:
            text = held + decoder.decode(piece, not piece)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += len(re.findall("\r\n?|\n", before))
            advice = "save the file as UTF-8" + ("" if stated else _ASK_FOR_ENCODING)
            raise source.error(line, f"this is not text in {encoding}; {advice}") from None
        # No line but the first is longer than a piece.
        if len(text) > MAX_LINE and text.find("\n", 0, MAX_LINE + 1) < 0:
            raise source.error(line, _LONG_LINE)
        if text and not piece:
            text = text.removesuffix("\n") + "\n"
        cut = text.rfind("\n") + 1
        held = text[cut:]
        if cut:
            yield (block := TextBlock(_cleaned(text[:cut]), line))
            line = block.end


def _cleaned(text: str) -> str:
    """Compose accents, and drop byte-order marks and Ctrl-Z, so keys that look alike are equal."""
    if _CTRL_Z in text:
        text = "\n".join(line.rstrip(_CTRL_Z) for line in text.split("\n"))
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))
