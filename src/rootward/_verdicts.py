"""Apart from the errors, since importing `enum` would add a fifth to a small command's time."""

from enum import IntEnum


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
