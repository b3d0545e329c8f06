"""What the commands say beside their answers: errors, notes and progress, and their wording."""

import errno
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import groupby

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.25
_LONGEST_TEXT = 200
_LONGEST_QUOTATION = 60


class InputError(Exception):
    """Something wrong with a file or an option, as `FILE:LINE: cause`."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(f"{name}: {cause}" if line is None else f"{name}:{line}: {cause}")
        self.line, self.cause = line, cause


def is_closed_pipe(error: OSError) -> bool:
    # Windows reports a write to a closed pipe as an invalid argument.
    is_from_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_from_windows or isinstance(error, BrokenPipeError)


def printable(text: str) -> str:
    """Put text on one line, and spell out anything that a terminal might obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def warn(line: str) -> None:
    if sys.stderr:
        print(printable(line), file=sys.stderr)


def many(count: int, noun: str) -> str:
    """Word a count with its noun, such as `1 row` or `2,000 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int = _LONGEST_TEXT) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]}... ({many(len(text) - longest, 'more character')})"


def quoted(text: str) -> str:
    """Quote a cell or a name for a message, and cut a long one."""
    return repr(text[:_LONGEST_QUOTATION]) + "..." * (len(text) > _LONGEST_QUOTATION)


def joined(parts: Sequence[str]) -> str:
    """Join words as in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def some_of(first: Sequence[str], count: int) -> str:
    """Word the first of `count` things, as in `a, b and 30 more`."""
    return joined([*first, f"{count - len(first):,} more"] if count > len(first) else first)


def not_shown(count: int) -> Iterator[str]:
    if count > 0:
        yield f"    ... and {count:,} more; raise --limit to see them"


def line_list(first: Sequence[int], count: int) -> str:
    """Word the first of `count` ascending lines, as in `lines 2, 5-9 and 30 more`."""
    if not first:
        return many(count, "line")
    parts: list[str] = []
    # Along a run of lines, each one's distance from its place in the list is the same.
    for _, run in groupby(enumerate(dict.fromkeys(first)), lambda it: it[1] - it[0]):
        lines = [str(line) for _, line in run]
        parts += [f"{lines[0]}-{lines[-1]}"] if len(lines) > 2 else lines
    listed = some_of(parts, len(parts) + count - len(first))
    return f"{'line' if listed.isdigit() else 'lines'} {listed}"


class StatusLine:
    """While a slow `with` block runs, shows `status` on standard error if that is a terminal."""

    def __init__(self, *, wanted: bool = True) -> None:
        self.status = "reading"
        self._shown = wanted and sys.stderr is not None and sys.stderr.isatty()

    def __enter__(self) -> "StatusLine":
        if self._shown:
            self._finished = threading.Event()
            self._thread = threading.Thread(target=self._redraw, daemon=True)
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            self._finished.set()
            self._thread.join()

    def _redraw(self) -> None:
        started, width = time.monotonic(), 0
        while not self._finished.wait(_REDRAW_SECONDS if width else _QUIET_SECONDS):
            line = f"{self.status} ({time.monotonic() - started:.0f} s)".ljust(width)
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if width:
            print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)
