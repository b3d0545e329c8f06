"""`rootward checkers`."""

import sys
from collections.abc import Sequence
from itertools import islice

from .._euclid import DEFERRED, ascent
from .._puzzles import scan
from ..checkers import moves
from .messages import StatusLine, many
from .puzzle_commands import IntegerReader, LocatedIntegers
from .source import Source

_WIDEST_DRAWING = 60  # places, which leaves room for the numbers in a line of 80


def checkers(path: str, moves_limit: int | None) -> int:
    """Answer each case, show up to `moves_limit` of its jumps, and give the status."""
    # On a terminal the answers themselves show progress, and a status line would break into them.
    with Source(path) as source, StatusLine(wanted=not sys.stdout.isatty()) as progress:
        reader = IntegerReader(source)
        cases = 0
        while len((numbers := reader.take(6, sys.maxsize)).values) >= 6:
            _answer(source, numbers, moves_limit)
            cases += len(numbers.values) // 6
            progress.status = f"{cases:,} cases"
        if numbers.values or not cases:
            found = len(numbers.values) or "none"
            cause = f"expected six integers (three pieces, then their goal), found {found}"
            raise source.error(reader.last_line(), cause)
    return 0


def _answer(source: Source, numbers: LocatedIntegers, moves_limit: int | None) -> None:
    """Print the answers to a block of cases, all at once if the kernel settles them all."""
    lines = None
    if moves_limit is None:
        lines = scan.judge_lines(ascent.distance_many(numbers.columns(6)), DEFERRED)
    if lines:
        sys.stdout.write(lines)
    else:
        for first in range(0, len(numbers.values), 6):
            _answer_one(source, numbers, first, moves_limit)
    sys.stdout.flush()


def _answer_one(
    source: Source, numbers: LocatedIntegers, first: int, moves_limit: int | None
) -> None:
    start, goal = numbers.values[first : first + 3], numbers.values[first + 3 : first + 6]
    try:
        jumps = ascent.distance(start, goal)
    except ValueError as error:
        line = numbers.lines()[first if len(set(start)) < 3 else first + 3]
        raise source.error(line, str(error)) from None
    print("NO" if jumps is None else f"YES\n{jumps}")
    if jumps and moves_limit is not None:
        _show_moves(start, goal, moves_limit)
        if jumps > moves_limit:
            print(f"  {many(jumps - moves_limit, 'more jump')} not shown; raise --limit")


def _show_moves(start: Sequence[int], goal: Sequence[int], limit: int) -> None:
    # Two walks, so that memory does not grow with the limit.
    low, high = min(start), max(start)
    for left, _, right in islice(moves(start, goal), limit):
        low, high = min(low, left), max(high, right)
        if high - low >= _WIDEST_DRAWING:
            break

    def show(position: Sequence[int], remark: str = "") -> None:
        places = range(low, high + 1) if high - low < _WIDEST_DRAWING else ()
        drawing = "".join("o" if place in position else "." for place in places)
        print(f"  {drawing}{'  ' if drawing else ''}{' '.join(map(str, position))}{remark}")

    show(sorted(start), " (start)")
    for position in islice(moves(start, goal), limit):
        show(position)
