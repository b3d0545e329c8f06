"""The `rootward` command: picks the subcommand, and turns failures into one line and a status."""

from __future__ import annotations

import io
import os
import sys

from .terminal import InputError, warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PUZZLES = ("food-chain", "checkers")
BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE


def run() -> None:
    """The entry point. Settings for the whole process belong here, not in `main`."""
    sys.set_int_max_str_digits(0)  # The readers have their own limit, and results may be longer.
    if sys.stdout is None:
        sys.exit(BAD_INPUT)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # Already dealt with; keep the interpreter from complaining as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def main(argv: Sequence[str]) -> int:
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except InputError as error:
        warn(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        warn(f"rootward: cannot write the output: {error.strerror}")
        return BAD_INPUT
    return status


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
    from .audit import command

    return command.run(options)


def _solve_puzzle(name: str, path: str, detail_limit: int | None) -> int:
    if name == "food-chain":
        from . import food_chain

        return food_chain.run(path, detail_limit)
    from . import checkers

    return checkers.run(path, detail_limit)
