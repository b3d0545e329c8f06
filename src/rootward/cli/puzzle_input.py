"""Reads the puzzles' input a block at a time, as records of so many integers."""

import codecs
import io
import struct
from collections.abc import Iterator, Sequence

from .._base.errors import MAX_DIGITS, brief
from .._puzzles import scan
from .messages import InputError
from .source import Source

BLOCK_BYTES = 1 << 17
_CTRL_Z = "\x1a"


class LocatedIntegers:
    """Integers in the order read. Their lines are worked out only if someone asks."""

    def __init__(self, values: Sequence[int], spans: list[tuple[str, int, int, int]]) -> None:
        self.values = values
        self._spans = spans  # a block's text, its first line, and which of its words these are

    def columns(self, width: int) -> list[Sequence[int]]:
        return [self.values[place::width] for place in range(width)]

    def lines(self) -> list[int]:
        found: list[int] = []
        for text, first_line, start, stop in self._spans:
            numbered = enumerate(text.split("\n"), first_line)
            found += [line for line, words in numbered for _ in words.split()][start:stop]
        return found


class IntegerReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._blocks = self._texts()
        self._text = ""
        self._values: Sequence[int] = ()
        self._taken = 0
        self._first_line = self._next_line = 1
        self._fault: InputError | None = None  # raised once the numbers before it are taken
        self._last_words = "", 1

    def take(self, width: int, most: int) -> LocatedIntegers:
        """From one to `most` records. At the end of the input, fewer than `width` numbers."""
        self._refill()
        if whole := min(most, (len(self._values) - self._taken) // width):
            return self._slice(whole * width)
        values: list[int] = []
        spans: list[tuple[str, int, int, int]] = []
        while len(values) < width and self._refill():  # The record straddles blocks.
            part = self._slice(min(width - len(values), len(self._values) - self._taken))
            values += part.values
            spans += part._spans
        return LocatedIntegers(_compact(values), spans)

    def last_line(self) -> int:
        """The line of the last word read."""
        text, first_line = self._last_words
        return first_line + text.rstrip().count("\n")

    def surplus(self) -> tuple[int, int | None] | None:
        """The line on which untaken input starts, and how many integers it is, if it is that."""
        line, count = None, 0
        while self._advance():
            if line is None:
                line = self._slice(1).lines()[0]
                count = 1
            count += len(self._values) - self._taken
            self._taken = len(self._values)
        if self._fault is not None:
            return line or self._source.line or 1, None
        return None if line is None else (line, count)

    def _slice(self, count: int) -> LocatedIntegers:
        start, self._taken = self._taken, self._taken + count
        span = self._text, self._first_line, start, self._taken
        return LocatedIntegers(self._values[start : self._taken], [span])

    def _refill(self) -> bool:
        if self._advance():
            return True
        if self._fault is not None:
            raise self._fault
        return False

    def _advance(self) -> bool:
        """Make sure that there is a number to take, unless the input ends or is bad first."""
        while self._taken == len(self._values):
            text = None if self._fault else next(self._blocks, None)
            if text is None:
                return False
            self._text, self._taken = text, 0
            self._source.line = self._first_line = self._next_line
            self._values, line_feeds = scan.scan(text) or self._scan_slowly(text)
            self._next_line += line_feeds
            if self._values:
                self._last_words = text, self._first_line
        return True

    def _scan_slowly(self, text: str) -> tuple[Sequence[int], int]:
        """For a block with a long number or a bad word in it."""
        values: list[int] = []
        for line, words in enumerate(text.split("\n"), self._first_line):
            for word in words.split():
                if cause := _word_fault(word):
                    self._source.line = line
                    self._fault = self._source.error(line, cause)
                    return _compact(values), 0
                values.append(int(word))
        return _compact(values), text.count("\n")

    def _texts(self) -> Iterator[str]:
        """Text that ends between words, with `\\n` for every kind of line break."""
        data = self._source.read(2)
        utf16 = data in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        letters = codecs.getincrementaldecoder("utf-16" if utf16 else "utf-8-sig")("replace")
        decoder = io.IncrementalNewlineDecoder(letters, translate=True)
        held = ""
        while data:
            ready, held = _split_unfinished(held + decoder.decode(data))
            yield ready
            data = self._source.read(BLOCK_BYTES, wait=False)
        text = held + decoder.decode(b"", final=True)
        yield text[: _end_of_text(text)]


def _split_unfinished(text: str) -> tuple[str, str]:
    """What is ready to scan, and the little that depends on what follows."""
    end = _end_of_text(text)
    tail = text[max(end - MAX_DIGITS - 2, 0) : end]
    word = "" if not tail or tail[-1].isspace() else tail.rsplit(None, 1)[-1]
    cut = end - len(word) if len(word) <= MAX_DIGITS + 1 else end  # Too long: refuse it at once.
    return text[:cut], text[cut : end + 2]


def _end_of_text(text: str) -> int:
    """Where DOS's end-of-file mark stands, if nothing follows it; otherwise the length."""
    mark = text.find(_CTRL_Z)
    return len(text) if mark < 0 or text[mark:].replace(_CTRL_Z, "").strip() else mark


def _word_fault(word: str) -> str | None:
    digits = word[1:] if word[0] in "+-" else word
    if not (digits.isascii() and digits.isdigit()):
        if _CTRL_Z in word:
            return "expected an integer, found a Ctrl-Z before the end of the input"
        if "\0" in word or "\ufffd" in word:
            return "this is not text in UTF-8, or in UTF-16 with a byte-order mark"
        return f"expected an integer, found {brief(word)}"
    if len(digits) > MAX_DIGITS:
        return f"a number has more than {MAX_DIGITS:,} digits"
    return None


def _compact(values: list[int]) -> Sequence[int]:
    """A buffer for the compiled kernels, unless a number needs more than 64 bits."""
    try:
        return memoryview(struct.pack(f"{len(values)}q", *values)).cast("q")
    except struct.error:
        return values
