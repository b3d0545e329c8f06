"""A race is one piece of work, done by rootward and by its rivals."""

from collections.abc import Callable
from dataclasses import dataclass

OURS = "rootward"
FALLBACK = "the fallback"  # our own function again, on the pure backend
RACES = []
# In the order that they are published.
SECTIONS = [
    *(
        "Relations",
        "Groups",
        "Keys",
        "Clustering",
        "Repair",
        "Adjustment",
        "Sets",
        "Graphs",
        "Threads",
        "Kernels",
        "Drop-ins",
        "Fractions",
    ),
    *("The puzzles", "Commands", "Growth"),
]


@dataclass(frozen=True, eq=False)
class Race:
    section: str
    work: str
    goals: dict  # per rival, the least that its time over ours should be, or None
    prepare: Callable  # gives {contender: function of the package}
    rounds: int
    answer: Callable | None  # makes results comparable; None where the rivals do other work
    backend: str
    threads: int  # the most that rootward may use


def race(
    section, work, goals, *, rounds=5, answer=lambda result: result, backend="compiled", threads=1
):
    def register(prepare):
        RACES.append(Race(section, work, goals, prepare, rounds, answer, backend, threads))

    return register


def power(n):
    """10⁶, 5·10⁶ or 50,000."""
    zeros = len(str(n)) - 1
    if n < 10**6 or n % 10**zeros:
        return f"{n:,}"
    lead = "" if n == 10**zeros else f"{n // 10**zeros}·"
    return f"{lead}10{'⁰¹²³⁴⁵⁶⁷⁸⁹'[zeros]}"
