"""A table that is text, read a block at a time."""

import codecs
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from ..source import Source
from .cells import DELIMITERS, LONG_LINE, MAX_LINE, MalformedRow, Row, split, split_loosely, trimmed
from .grid import Grid
from .hints import Hints

BLOCK_BYTES = 1 << 20
_DETECTION_BYTES = 16_000_000
_SAMPLE_BLOCKS = 4
_CTRL_Z = "\x1a"
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)


class Lines:
    """A place in blocks of UTF-8, each of which holds whole lines."""

    def __init__(self, blocks: Iterator[bytes], number: int = 1) -> None:
        self.blocks = blocks
        self.block, self.place = b"", 0
        self.number = number  # of the next line

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        while self.place == len(self.block):
            self.block, self.place = next(self.blocks), 0
        start, self.place = self.place, self.block.index(b"\n", self.place) + 1
        self.number += 1
        return self.block[start : self.place - 1].decode()

    def preview(self) -> "Lines":
        """The lines that come next, as far as a few blocks, leaving this place as it is."""
        ahead = list(islice(self.blocks, _SAMPLE_BLOCKS))
        self.blocks = chain(iter(ahead), self.blocks)
        return Lines(iter([self.block[self.place :], *ahead]), self.number)


class TextGrid(Grid):
    def __init__(self, source: Source, read: Callable[[int], bytes], hints: Hints) -> None:
        blocks = iter(lambda: read(BLOCK_BYTES), b"")
        head = list(islice(blocks, _DETECTION_BYTES // BLOCK_BYTES + 1))
        encoding = hints.encoding or _encoding_of(b"".join(head))
        self._lines = Lines(_decoded(source, chain(iter(head), blocks), encoding))
        self.marks = tuple(hints.marks)
        self.delimiters = [hints.delimiter] if hints.delimiter else list(DELIMITERS)
        self.notes = []
        if not encoding.lower().startswith(("utf", "ascii")):
            self.notes.append(f"decoded as {encoding}; if names look wrong, give --encoding")
        self.skip(hints.skip)

    def skip(self, count: int) -> None:
        self.skipped += sum(1 for _ in islice(self._lines, count))

    def preview(self) -> Lines:
        return self._lines.preview()

    def first_rows(self, delimiter: str) -> Iterator[Row]:
        return self._rows_of(self.preview(), delimiter)

    def rows(self, delimiter: str) -> Iterator[Row]:
        return self._rows_of(self._lines, delimiter)

    def skim(self, gathered: Any, width: int) -> None:
        lines = self._lines
        lines.place, lines.number = gathered.take(lines.block, lines.place, lines.number, width)

    def _rows_of(self, lines: Lines, delimiter: str) -> Iterator[Row]:
        parts: list[str] = []

        def following() -> Iterator[str]:
            for part in lines:
                parts.append(part)
                yield part

        more = following()
        for text in lines:
            line, parts[:] = lines.number - 1, [text]
            is_comment = text.lstrip().startswith(self.marks)
            try:
                padded = (
                    split_loosely(text, delimiter) if is_comment else split(text, delimiter, more)
                )
            except MalformedRow as error:
                error.line = line
                raise
            cells = trimmed(padded)
            # A spreadsheet puts quotes around a comment that holds the separator.
            is_comment |= len(cells) == 1 and cells[0].startswith(self.marks)
            if text and not text.isspace():
                yield Row(line, cells, len(padded), "\n".join(parts), is_comment)


def _decoded(source: Source, blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Whole lines in UTF-8, with a line feed for every kind of break."""
    try:
        "a".encode(encoding)  # Unlike a lookup, this refuses codecs such as hex.
    except (LookupError, ValueError):
        raise source.error(None, f"--encoding {encoding} is not a known text encoding") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line, held = 1, ""
    for block in chain(blocks, [b""]):
        try:
            text = held + decoder.decode(block, not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += len(re.findall("\r\n?|\n", before))
            cause = f"this is not text in {encoding}; save it as CSV, or give --encoding"
            raise source.error(line, cause) from None
        if len(text.partition("\n")[0]) > MAX_LINE:  # No other line is longer than a block.
            raise source.error(line, LONG_LINE)
        cut = text.rfind("\n") + 1
        line, held = line + text.count("\n"), text[cut:]
        if cut:
            yield _cleaned(text[:cut])
    if held:
        yield _cleaned(held + "\n")


def _encoding_of(head: bytes) -> str:
    import chardet

    found = chardet.detect(head, max_bytes=_DETECTION_BYTES, include_encodings=_ENCODINGS)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def _cleaned(text: str) -> bytes:
    """Keys that look the same must be the same, whichever system or joined file they came from."""
    if _CTRL_Z in text:
        text = "\n".join(line.rstrip(_CTRL_Z) for line in text.split("\n"))
    return unicodedata.normalize("NFC", text.replace("\ufeff", "")).encode(errors="replace")
