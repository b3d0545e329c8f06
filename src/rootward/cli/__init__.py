"""The `rootward` command: picks the subcommand, and turns failures into one line and a status."""

from __future__ import annotations

import gc
import io
import os
import sys

from .terminal import InputError, is_closed_pipe, warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PUZZLES = ("food-chain", "checkers")
BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE
_YOUNG_OBJECTS = 20_000  # more than the rows of a block, which die before any collection
_UNFORESEEN = " (a fault in rootward, or in its installation: try pip check)"


def run() -> None:
    """The entry point. Settings for the whole process belong here, not in `main`."""
    sys.set_int_max_str_digits(0)  # The readers have their own limit, and results may be longer.
    gc.set_threshold(_YOUNG_OBJECTS)
    if sys.stdout is None:
        sys.exit(BAD_INPUT)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # A terminal has its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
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


def main(argv: Sequence[str]) -> int:
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("rootward: not enough memory")
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if is_closed_pipe(error):
            return PIPE_CLOSED
        return _fail(f"rootward: cannot write the output: {error.strerror}")
    return status


def _fail(message: str) -> int:
    try:  # noqa: SIM105, as contextlib is slow to import
        warn(message)
    except OSError:  # The status must say it alone.
        pass
    return BAD_INPUT


def _dispatch(argv: Sequence[str]) -> int:
    # A plain run of a puzzle skips argparse, which would take a fifth of a small run's time.
    if len(argv) in (1, 2) and argv[0] in PUZZLES and not argv[-1].startswith("-"):
        return _solve_puzzle(argv[0], argv[1] if len(argv) == 2 else "-", None)
    from .arguments import parse

    options = parse(argv)
    if options.command in PUZZLES:
        return _solve_puzzle(
            options.command, options.file, options.limit if options.details else None
        )
    if options.command == "components":
        from .components.command import run as run_components

        return run_components(options)
    from .audit.command import run as run_audit

    return run_audit(options)


def _solve_puzzle(name: str, path: str, detail_limit: int | None) -> int:
    if name == "food-chain":
        from . import food_chain

        return food_chain.run(path, detail_limit)
    from . import checkers

    return checkers.run(path, detail_limit)
