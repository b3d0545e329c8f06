"""`rootward food-chain` and `rootward checkers`."""

import sys
from collections.abc import Sequence
from itertools import islice

from .. import _euclid
from .._base.errors import brief
from .._puzzles import scan
from .._puzzles.referee import Referee, fault
from ..checkers import moves
from .messages import StatusLine, many, warn
from .puzzle_input import IntegerReader, LocatedIntegers
from .source import Source

_SHORTEST_STATEMENT = len("1 1 1 ")
_LINES_SHOWN = 20
_WIDEST_DRAWING = 60


def food_chain(path: str, explain_limit: int | None) -> int:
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
    lines = None
    if moves_limit is None:
        lines = scan.judge_lines(_euclid.ascent.distance_many(numbers.columns(6)))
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
        jumps = _euclid.ascent.distance(start, goal)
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


BY_NAME = {"food-chain": food_chain, "checkers": checkers}
