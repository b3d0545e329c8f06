"""`rootward food-chain`, and the reader of integers that it shares with `rootward checkers`."""

import codecs
import io
import struct
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module

from .._base.errors import MAX_DIGITS, brief
from .._puzzles import scan
from .._puzzles.referee import Referee, fault
from .messages import InputError, StatusLine, many, warn
from .source import Source

_SHORTEST_STATEMENT = len("1 1 1 ")
_LINES_SHOWN = 20  # of a refutation: about what fits in a line or two
BLOCK_BYTES = 1 << 17  # few enough to stay in the cache with their numbers
_CTRL_Z = "\x1a"


class LocatedIntegers:
    """Integers in the order read. Their lines are worked out only if someone asks."""

    def __init__(self, values: Sequence[int], spans: list[tuple[str, int, int, int]]) -> None:
        self.values = values
        self._spans = spans  # a block's text, its first line, and which of its words these are

    def columns(self, width: int) -> list[Sequence[int]]:
        """Split the values into the columns of records of `width` numbers."""
        return [self.values[place::width] for place in range(width)]

    def lines(self) -> list[int]:
        """List the line of each value."""
        found: list[int] = []
        for text, first_line, start, stop in self._spans:
            numbered = enumerate(text.split("\n"), first_line)
            found += [line for line, words in numbered for _ in words.split()][start:stop]
        return found


class IntegerReader:
    """Reads whitespace-separated integers, a block of text at a time."""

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
        """Take from one to `most` records, or at the input's end fewer than `width` numbers."""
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
        """Find the line of the last word read."""
        text, first_line = self._last_words
        return first_line + text.rstrip().count("\n")

    def surplus(self) -> tuple[int, int | None] | None:
        """Find the line where untaken input starts, and its count of integers if it has no more."""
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
        """Do as `_advance`, but raise the error of bad input."""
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
        """Scan a block with a long number or a bad word in it."""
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
        """Yield text that ends between words, with `\\n` for every kind of line break."""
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
    """Split what is ready to scan from the little that depends on what follows."""
    end = _end_of_text(text)
    tail = text[max(end - MAX_DIGITS - 2, 0) : end]
    word = "" if not tail or tail[-1].isspace() else tail.rsplit(None, 1)[-1]
    cut = end - len(word) if len(word) <= MAX_DIGITS + 1 else end  # Too long: refuse it at once.
    return text[:cut], text[cut : end + 2]


def _end_of_text(text: str) -> int:
    """Find DOS's end-of-file mark, if nothing follows it, and otherwise give the length."""
    mark = text.find(_CTRL_Z)
    return len(text) if mark < 0 or text[mark:].replace(_CTRL_Z, "").strip() else mark


def _word_fault(word: str) -> str | None:
    """Say why a word is no integer that may be read, or give None if it is one."""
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
    """Pack values into a buffer for the kernels, unless a number needs more than 64 bits."""
    try:
        return memoryview(struct.pack(f"{len(values)}q", *values)).cast("q")
    except struct.error:
        return values


def food_chain(path: str, explain_limit: int | None) -> int:
    """Print the number of lies, explain up to `explain_limit` of them, and give the status."""
    with Source(path) as source:
        reader = IntegerReader(source)
        with StatusLine(wanted=not source.is_typed) as progress:
            referee, promised = _read_header(source, reader, record=bool(explain_limit))
            explainer = _Explainer(source.name, referee, explain_limit or 0)
            judged = lies = 0
            while judged < promised:
                numbers = reader.take(3, promised - judged)
                if len(numbers.values) < 3:
                    part = ", and the next is cut short" if numbers.values else ""
                    cause = f"{_promise(promised)}, {judged} found{part}"
                    raise source.error(reader.last_line(), cause)
                verdicts = _judge(source, referee, numbers)
                explainer.note(judged, numbers, verdicts)
                judged += len(verdicts)
                lies += scan.count_zeros(verdicts)
                progress.status = f"{judged:,} of {promised:,} statements"
            # Someone who types the input should not have to end it to get the answer.
            surplus = None if source.is_typed else reader.surplus()
        print(lies)
        sys.stdout.flush()
        if explain_limit is not None:
            explainer.report(lies)
        if surplus:
            line, count = surplus
            rest = f"{count // 3} more" if count and count % 3 == 0 else "the rest"
            warn(f"{source.name}:{line}: note: {_promise(promised)}; ignored {rest} from here on")
    return 0


def _promise(promised: int) -> str:
    return f"{brief(promised)} statement{'' if promised == 1 else 's'} promised"


def _read_header(source: Source, reader: IntegerReader, *, record: bool) -> tuple[Referee, int]:
    """Read "N K", and give a referee for N animals, and K."""
    header = reader.take(2, 1)
    if len(header.values) < 2:
        found = "only one number" if header.values else "an empty input"
        raise source.error(reader.last_line(), f"expected the header 'N K', found {found}")
    n, promised = header.values
    if promised < 0:
        cause = f"the number of statements cannot be negative: {brief(promised)}"
        raise source.error(header.lines()[1], cause)
    possible = promised if source.size is None else source.size // _SHORTEST_STATEMENT
    try:
        return Referee(n, min(promised, possible), record=record), promised
    except ValueError as error:
        raise source.error(header.lines()[0], str(error)) from None
    except MemoryError:
        raise source.error(header.lines()[0], f"not enough memory for {n} animals") from None


def _judge(source: Source, referee: Referee, numbers: LocatedIntegers) -> bytearray:
    verdicts = referee.judge(numbers.columns(3))
    start = 3 * len(verdicts)
    if start < len(numbers.values):
        place, cause = fault(*numbers.values[start : start + 3])
        raise source.error(numbers.lines()[start + place], cause)
    return verdicts


class _Explainer:
    """Keeps the first lies, and the lines of the true statements that may refute them."""

    def __init__(self, name: str, referee: Referee, limit: int) -> None:
        self._name = name
        self._referee = referee
        self._limit = limit
        self._lies: list[tuple[int, int, int, int]] = []
        self._line_of_row: dict[int, int] = {}

    def note(self, first_row: int, numbers: LocatedIntegers, verdicts: bytearray) -> None:
        if len(self._lies) == self._limit:
            return
        for place, (verdict, line) in enumerate(zip(verdicts, numbers.lines()[::3], strict=True)):
            if verdict == 1:
                self._line_of_row[first_row + place] = line
            elif not verdict and len(self._lies) < self._limit:
                kind, x, y = numbers.values[3 * place : 3 * place + 3]
                self._lies.append((line, kind, x, y))

    def report(self, total: int) -> None:
        for line, kind, x, y in self._lies:
            reason = self._referee.reason(kind, x, y)
            if reason == "contradiction":
                reason += f" with {self._refuting_lines(x, y)}"
            warn(f"{self._name}:{line}: {kind} {brief(x)} {brief(y)}: {reason}")
        if cut := total - len(self._lies):
            warn(f"{self._name}: {many(cut, 'more lie')} not shown; raise --limit to see more")

    def _refuting_lines(self, x: int, y: int) -> str:
        rows = self._referee.refutation(x, y)
        shown = ", ".join(str(self._line_of_row[row]) for row in rows[:_LINES_SHOWN])
        cut = f" and {len(rows) - _LINES_SHOWN} more" if len(rows) > _LINES_SHOWN else ""
        return f"{'line' if len(rows) == 1 else 'lines'} {shown}{cut}"


def checkers(path: str, moves_limit: int | None) -> int:
    """Load and run the one command that needs the ascent."""
    return int(import_module(".checkers_command", __package__).checkers(path, moves_limit))


BY_NAME = {"food-chain": food_chain, "checkers": checkers}
