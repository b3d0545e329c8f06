"""What the commands say beside their answers: errors, notes and progress."""

from __future__ import annotations

import errno
import sys
import time

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.25


class InputError(Exception):
    """Something wrong with a file or an option, as `FILE:LINE: cause`."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(f"{name}: {cause}" if line is None else f"{name}:{line}: {cause}")


def is_closed_pipe(error: OSError) -> bool:
    # Windows reports a write to a closed pipe as an invalid argument.
    is_from_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_from_windows or isinstance(error, BrokenPipeError)


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal might obey spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def warn(line: str) -> None:
    if sys.stderr:
        print(printable(line), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


class Progress:
    """While a slow `with` block runs, shows `status` on standard error if that is a terminal."""

    def __init__(self, *, wanted: bool = True) -> None:
        self.status = "reading"
        self._shown = wanted and sys.stderr is not None and sys.stderr.isatty()

    def __enter__(self) -> Progress:
        if self._shown:
            import threading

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
