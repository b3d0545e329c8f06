"""`rootward food-chain`."""

from __future__ import annotations

import sys

from .. import _puzzles
from .._base.errors import brief
from .._puzzles.referee import Referee, fault
from .records import LocatedIntegers, Reader
from .source import Source
from .terminal import Progress, counted, warn

_SHORTEST_STATEMENT = len("1 1 1 ")
_LINES_SHOWN = 20


def run(path: str, explain_limit: int | None) -> int:
    with Source(path) as source:
        reader = Reader(source)
        with Progress(wanted=not source.is_typed) as progress:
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
                lies += _puzzles.scan.count_zeros(verdicts)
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


def _read_header(source: Source, reader: Reader, *, record: bool) -> tuple[Referee, int]:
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
            warn(f"{self._name}: {counted(cut, 'more lie')} not shown; raise --limit to see more")

    def _refuting_lines(self, x: int, y: int) -> str:
        rows = self._referee.refutation(x, y)
        shown = ", ".join(str(self._line_of_row[row]) for row in rows[:_LINES_SHOWN])
        cut = f" and {len(rows) - _LINES_SHOWN} more" if len(rows) > _LINES_SHOWN else ""
        return f"{'line' if len(rows) == 1 else 'lines'} {shown}{cut}"
