"""The `rootward` command: picks the subcommand, and turns failures into one line and a status.

The other modules are imported by `_dispatch`, once Ctrl-C is handled, and each only if it is used.
"""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import FrameType, ModuleType
from typing import TextIO

from .messages import InputError, is_closed_pipe, warn

BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE
_YOUNG_OBJECTS = 20_000  # Rows that are read singly die young, and need no collection.
_LIBRARY_MEGABYTES = 192  # of address space: about what NumPy 2.4 and pyarrow 27 take to load
_UNFORESEEN = " (a fault in rootward, or in its installation: try pip check)"
# Under a cap on address space, OpenBLAS's threads spin for ever, and Arrow's own allocator
# reserves a gigabyte. The commands are no slower without either.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


class _WithoutPandas:
    """Hides pandas. pyarrow imports it wherever it can, which would double a small run's time."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def run() -> None:
    """Run the command as a process. Settings for the whole process belong here, not in `main`."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # It may be ignored.
        signal.signal(signal.SIGINT, _interrupt)
    sys.set_int_max_str_digits(0)  # The readers have their own limit, and results may be longer.
    gc.set_threshold(_YOUNG_OBJECTS)
    sys.meta_path.insert(0, _WithoutPandas())
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if sys.stdout is None:
        sys.exit(BAD_INPUT)
    sys.stdout = _reopened(sys.stdout, by_lines=sys.stdout.isatty())
    if sys.stderr is not None:
        sys.stderr = _reopened(sys.stderr, by_lines=True)
    try:
        status = main(sys.argv[1:])
    except Exception as error:  # Python would exit with 1, which means a conflict.
        status = _fail(f"rootward: {type(error).__name__}: {error}{_UNFORESEEN}")
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:  # Already dealt with; keep the interpreter from complaining later.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # A last collection would add a tenth to a small run, and free nothing of use.
    sys.exit(status)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Handle Ctrl-C: raise KeyboardInterrupt, or exit at once if a module is being imported.

    An import may swallow that exception, or turn it into an ImportError.
    """
    while frame:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


def _reopened(stream: TextIO, *, by_lines: bool) -> TextIO:
    """Open a standard stream again with a buffer, in UTF-8 unless it is a terminal.

    The system may take only part of a write. A buffer then writes the rest or raises, where
    Python's unbuffered streams (`python -u`, `PYTHONUNBUFFERED`) would drop it.
    """
    encoding, buffering = stream.encoding if stream.isatty() else "utf-8", 1 if by_lines else -1
    return open(stream.fileno(), "w", buffering, encoding, "backslashreplace", closefd=False)


def main(argv: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("rootward: out of memory")
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if is_closed_pipe(error):
            return PIPE_CLOSED
        return _fail(f"rootward: cannot write the output: {error.strerror}")
    return status


def _fail(message: str) -> int:
    with suppress(OSError):  # Then the status must say it alone.
        warn(message)
    return BAD_INPUT


def _dispatch(argv: Sequence[str]) -> int:
    """Parse the arguments, and import and run the command that they name."""
    given = _module("arguments").parse(argv)
    if "file" in given:  # a puzzle, which needs neither NumPy nor pyarrow
        solve = _module("puzzle_commands").BY_NAME[given.command]
        status: int = solve(given.file, given.limit if given.details else None)
    else:
        libraries = _module("libraries")
        libraries.check_room(_LIBRARY_MEGABYTES)
        libraries.extra_module("pyarrow", f"rootward {given.command}", "reading a table", "tables")
        status = _module(given.command).run(given)
    return status


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
