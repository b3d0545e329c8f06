"""Verdicts, errors and their messages, shared by the twins so that both say the same."""

from collections.abc import Callable
from enum import IntEnum
from operator import index
from typing import Any, SupportsIndex

MAX_ELEMENTS = 2**31 - 1
MAX_DIGITS = 4000
BAD_INPUT = TypeError, ValueError, IndexError


class Verdict(IntEnum):
    """What a statement was, given those before it. Only a conflict is false.

    Examples
    --------
    >>> [(verdict.name, verdict.value) for verdict in Verdict]
    [('CONFLICT', 0), ('NEW', 1), ('REDUNDANT', 2)]
    """

    __module__ = "rootward"  # as tracebacks and pickles name it

    CONFLICT = 0
    NEW = 1
    REDUNDANT = 2


VERDICTS = tuple(Verdict)


class Contradiction(ValueError):
    """Raised by `require` for a statement that contradicts the earlier ones.

    Parameters
    ----------
    claimed, implied : values of the group
        What the statement gave, and what the earlier ones give. Both are attributes too.

    Examples
    --------
    >>> str(Contradiction(6, 5))
    'claimed 6, but earlier statements imply 5'
    """

    __module__ = "rootward"

    def __init__(self, claimed: Any, implied: Any) -> None:
        super().__init__(claimed, implied)
        self.claimed = claimed
        self.implied = implied

    def __str__(self) -> str:
        return f"claimed {brief(self.claimed)}, but earlier statements imply {brief(self.implied)}"


class Unrelated(LookupError):
    """Raised where no chain of accepted statements joins the two elements.

    Examples
    --------
    >>> from rootward import Relations
    >>> Relations(2).diff(0, 1)
    Traceback (most recent call last):
    rootward.Unrelated: no statements relate 0 to 1
    """

    __module__ = "rootward"


class _NoDefault:
    def __repr__(self) -> str:
        return "<no default>"


NO_DEFAULT: Any = _NoDefault()


def brief(value: object) -> str:
    """Show a value for a message: on one line, and never long."""
    try:
        text = repr(value) if isinstance(value, str | bytes) else str(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a very long number"
    return text if len(text) <= 60 else f"{text[:57]}..."


def at_row(row: int, error: Exception) -> Exception:
    """Make an error name the row of a batch that caused it, also as its attribute `row`."""
    if type(error) in (*BAD_INPUT, KeyError):
        error = type(error)(f"row {row}: {error.args[0] if type(error) is KeyError else error}")
    else:
        error.add_note(f"in row {row}")
    vars(error)["row"] = row
    return error


def raise_earlier(fault: Exception, check: Callable[[], object], *, wins_ties: bool) -> None:
    """Run a check of other columns, and raise its error if that names an earlier row than `fault`.

    With `wins_ties` the same row will do, as it should if those columns come first in a row. An
    error that names no row is about a whole column, and so comes before any row.
    """
    try:
        check()
    except BAD_INPUT as other:
        other_row, row = getattr(other, "row", -1), getattr(fault, "row", -1)
        if other_row < row or (wins_ties and other_row == row):
            raise other from None


class in_column:
    """A `with` block whose errors say which column they are about."""

    def __init__(self, name: object) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, (*BAD_INPUT, KeyError)):
            error.add_note(f"in the column {brief(self.name)}")


def no_such_element(element: object, count: int, row: int | None = None) -> Exception:
    valid = f"the elements are 0..{count - 1}" if count else "there are no elements yet"
    error = IndexError(f"no element {brief(element)}: {valid}")
    return error if row is None else at_row(row, error)


def check_elements(count: int, a: int, b: int, row: int | None = None) -> None:
    if not (0 <= a < count and 0 <= b < count):
        raise no_such_element(b if 0 <= a < count else a, count, row)


def checked_row(i: SupportsIndex, count: int, noun: str = "row") -> int:
    """The number of a row that a user named."""
    row = index(i)
    if not 0 <= row < count:
        raise IndexError(f"no {noun} {brief(row)}: there are {count}")
    return row


def unrelated(a: object, b: object) -> Unrelated:
    return Unrelated(f"no statements relate {brief(a)} to {brief(b)}")


def check_growth(count: int, extra: int) -> None:
    if extra < 0:
        raise ValueError(f"the number of elements cannot be negative: {brief(extra)}")
    if count + extra > MAX_ELEMENTS:
        raise ValueError(f"at most {MAX_ELEMENTS:,} elements fit, not {brief(count + extra)}")


def reentered() -> RuntimeError:
    return RuntimeError(
        "the object was used in the middle of one of its own calls; "
        "a group, key or signal handler must wait until that call returns, "
        "and so must a fork, if another thread is making the call"
    )


def foreign_checkpoint(owner: str) -> RuntimeError:
    return RuntimeError(
        f"another {owner} has a checkpoint open on this object; "
        "wait for its commit() or rollback(), or work on a copy()"
    )


def no_checkpoint(call: str) -> RuntimeError:
    return RuntimeError(f"{call}() needs an open checkpoint: call checkpoint() first")


def lost_transaction() -> RuntimeError:
    return RuntimeError(
        "the block closed its transaction, or an older one was rolled back; leave that to `with`"
    )


def failed_assertion(element: object, count: int) -> AssertionError:
    """Make the error of `no_such_element`, with the type that ac-library-python raises."""
    return AssertionError(*no_such_element(element, count).args)
