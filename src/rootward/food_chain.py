"""Food Chain (POJ 1182).

Animals `1..n` are each of one of three kinds that eat one another in a ring. `(1, x, y)` says
that `x` and `y` are of one kind, and `(2, x, y)` that `x` eats `y`. A statement is a lie if it
names an animal above `n`, says that an animal eats itself, or contradicts the true statements
before it. A lie changes nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count, islice
from operator import index, length_hint
from typing import Any, NamedTuple, SupportsIndex

from ._base.errors import at_row
from ._base.lazy import np, reading
from ._base.threads import cached_property
from ._forest import Engine
from ._puzzles import scan
from ._puzzles.referee import KINDS, Referee, fault

__all__ = ["Lie", "count_lies", "lies"]

_BLOCK = 1 << 14  # rows at a time: few enough to stay in the cache
_IS_LIE = bytes([1]).ljust(
    256, b"\0"
)  # a table that turns a verdict of 0 into 1, and others into 0
_FEW = 256  # rows: by timing, up to so many are quicker without a referee and its blocks


class _Finding(NamedTuple):
    row: int
    reason: str


class Lie(_Finding):
    """A false statement, from `lies`.

    Attributes
    ----------
    row : int
        Its number, from 0.
    reason : str
        "no such animal", "eats itself" or "contradiction", tested in that order.

    Examples
    --------
    >>> next(lies(3, [(2, 1, 1)]))
    Lie(row=0, reason='eats itself')
    """

    __core__: Callable[[], list[int]] = list

    @cached_property
    def because(self) -> list[int]:
        """List the rows of the true statements that refute a contradiction, in chain order.

        It is empty for the other reasons. Each row takes O(log n) to find.
        """
        return self.__core__()

    def __getstate__(self) -> dict[str, list[int]]:
        return {"because": self.because}


def count_lies(n: SupportsIndex, statements: Iterable[Iterable[SupportsIndex]]) -> int:
    """Count the statements that are lies, in near-linear time.

    Parameters
    ----------
    n : int
        The number of animals, at most 2**31 - 1.
    statements : iterable of triples, or array of shape (rows, 3)
        `(1, x, y)` says that x and y are of one kind, and `(2, x, y)` that x eats y.

    Returns
    -------
    int

    Raises
    ------
    TypeError, ValueError
        If a statement is not three integers, its kind is not 1 or 2, or an animal is below 1. The
        message names the row.

    Examples
    --------
    >>> count_lies(3, [(2, 1, 2), (2, 2, 3), (1, 1, 3), (2, 3, 1)])
    1
    """
    n, rows = index(n), _if_few(statements)
    is_small = rows and 0 < n <= _BLOCK
    if is_small and (found := scan.count_few_lies(Engine(n, KINDS, False), rows)) is not None:
        return found
    referee = Referee(n, length_hint(statements), record=False)
    return sum(scan.count_zeros(verdicts) for _, _, verdicts in _judged(referee, statements))


def lies(n: SupportsIndex, statements: Iterable[Iterable[SupportsIndex]]) -> Iterator[Lie]:
    """Yield the lies in order, each with its reason. Statements are read up to 16,384 ahead.

    Parameters
    ----------
    n : int
        The number of animals, at most 2**31 - 1.
    statements : iterable of triples, or array of shape (rows, 3)
        `(1, x, y)` says that x and y are of one kind, and `(2, x, y)` that x eats y.

    Returns
    -------
    iterator of Lie

    Raises
    ------
    TypeError, ValueError
        If a statement is not three integers, its kind is not 1 or 2, or an animal is below 1. The
        message names the row.

    Examples
    --------
    >>> [(lie, lie.because) for lie in lies(3, [(2, 1, 2), (2, 2, 3), (1, 1, 3)])]
    [(Lie(row=2, reason='contradiction'), [0, 1])]
    """
    return _lies(Referee(index(n), length_hint(statements), record=True), statements)


def _if_few(statements: Any) -> Any:
    """Give a short list, tuple or array of integers as a sequence of rows, and otherwise None."""
    if hasattr(statements, "__array__") and type(statements) is np.ndarray:
        # Making a list of it costs about as much for each number as is saved for each row.
        is_short = statements.size <= _FEW and statements.ndim == 2
        return statements.tolist() if is_short and statements.dtype.kind == "i" else None
    return statements if type(statements) in (list, tuple) and len(statements) <= _FEW else None


def _lies(referee: Referee, statements: Any) -> Iterator[Lie]:
    for first_row, (kinds, xs, ys), verdicts in _judged(referee, statements):
        # Read before yielding, as the caller may then change its array.
        places = compress(count(), verdicts.translate(_IS_LIE))
        for row, kind, x, y in [(first_row + i, kinds[i], xs[i], ys[i]) for i in places]:
            lie = tuple.__new__(Lie, (row, referee.reason(kind, x, y)))
            if lie.reason == "contradiction":
                lie.__core__ = partial(referee.refutation, x, y)
            yield lie


def _judged(referee: Referee, statements: Any) -> Iterator[tuple[int, Sequence[Any], bytearray]]:
    """Yield each block's first row, columns and verdicts, and raise at an invalid statement."""
    row = 0
    for columns in _blocks(statements):
        verdicts = referee.judge(columns)
        yield row, columns, verdicts
        row += len(verdicts)
        if len(verdicts) < len(columns[0]):
            _, cause = fault(*(column[len(verdicts)] for column in columns))
            raise ValueError(f"row {row}: {cause}")


def _blocks(statements: Any) -> Iterator[Sequence[Any]]:
    """Yield the statements a block at a time, as three columns."""
    if hasattr(statements, "__array__") or isinstance(statements, memoryview):
        statements = reading.integer_table(statements, 3)
        if not isinstance(statements, list):
            for start in range(0, len(statements), _BLOCK):
                block = statements[start : start + _BLOCK]
                yield memoryview(block[:, 0]), memoryview(block[:, 1]), memoryview(block[:, 2])
            return
    rows, first_row, is_list = iter(statements), 0, type(statements) is list
    # A list's rows stay as they are, so they are copied only if that may make them plain tuples.
    while block := tuple(islice(rows, _BLOCK)) if is_list else scan.take_rows(rows, _BLOCK):
        columns = scan.split_triples(block)
        columns = columns or scan.split_triples(block := scan.take_rows(iter(block), _BLOCK))
        yield from [columns] if columns else _unusual_block(first_row, block)
        first_row += len(block)


def _unusual_block(first_row: int, block: tuple[Any, ...]) -> Iterator[Sequence[Any]]:
    """Read rows with huge numbers, other types or faults. Those before a fault come first."""
    columns: tuple[list[int], ...] = [], [], []
    for row, statement in enumerate(block, first_row):
        try:
            numbers = tuple(map(index, statement))
            if len(numbers) != 3:
                raise ValueError(f"a statement has three numbers, not {len(numbers)}")
        except (TypeError, ValueError) as error:
            yield columns
            raise at_row(row, error) from None
        for column, number in zip(columns, numbers, strict=True):
            column.append(number)
    yield columns
