"""A command's FILE argument, which is a path or standard input."""

import io
import os
import stat
from contextlib import AbstractContextManager

from .messages import InputError


class Source(AbstractContextManager["Source"]):
    """An input, open for a `with` block, in which running out of memory is an error at `line`."""

    def __init__(self, path: str) -> None:
        self.name = "<stdin>" if (is_stdin := path == "-") else path
        self.line: int | None = None
        self.afterword = ""  # to end every error with
        try:
            self.stream = io.BufferedReader(io.FileIO(0 if is_stdin else path, "r", not is_stdin))
        except OSError as error:
            raise self.error(None, str(error.strerror)) from None
        status = os.fstat(self.stream.fileno())
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        self.is_typed = self.stream.isatty()

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.stream.close()
        if kind is not None and issubclass(kind, MemoryError):
            raise self.error(self.line, "out of memory") from None

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self.name, line, cause + self.afterword)

    def read(self, size: int = -1, *, wait: bool = True) -> bytes:
        """Read bytes. Without `wait`, give whatever has arrived, so that typing is not held up."""
        try:
            return self.stream.read(size) if wait else self.stream.read1(size)
        except OSError as error:
            raise self.error(self.line, str(error.strerror)) from None
