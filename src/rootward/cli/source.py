"""A command's FILE argument, which is a path or standard input, and the memory to read it in."""

import io
import mmap
import os
import stat
from typing import BinaryIO

from .messages import InputError


def check_room(megabytes: int) -> None:
    """Raises MemoryError. Under a cap on memory, pyarrow may abort instead, and OpenBLAS hang."""
    try:
        mmap.mmap(-1, megabytes << 20).close()
    except OSError:
        raise MemoryError from None


class Source:
    """Open for a `with` block, in which running out of memory is an error at `line`."""

    def __init__(self, path: str) -> None:
        self.name = "<stdin>" if path == "-" else path
        self.line: int | None = None
        self.code_page: str | None = None  # that its text was taken to be in
        self.afterword = ""  # to end every error with
        try:
            self._stream = io.BufferedReader(
                io.FileIO(0 if path == "-" else path, "r", path != "-")
            )
        except OSError as error:
            raise self.error(None, str(error.strerror)) from None
        status = os.fstat(self._stream.fileno())
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        self.is_typed = self._stream.isatty()

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._stream.close()
        if kind is not None and issubclass(kind, MemoryError):
            raise self.error(self.line, "not enough memory") from None

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self.name, line, cause + self.afterword)

    def seekable(self) -> BinaryIO | None:
        """The open file, unless it is a pipe or the like."""
        return None if self.size is None else self._stream

    def read(self, size: int = -1, *, wait: bool = True) -> bytes:
        """Without `wait`, whatever has arrived, so that typed or piped input is not held up."""
        try:
            return self._stream.read(size) if wait else self._stream.read1(size)
        except OSError as error:
            raise self.error(self.line, str(error.strerror)) from None
