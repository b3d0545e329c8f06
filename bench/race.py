"""A race is one piece of work, done by rootward and by its rivals."""

import gc
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from itertools import repeat
from random import Random

import numpy as np
from backends import using

OURS = "rootward"
FALLBACK = "the fallback"  # our own function again, on the pure backend
BY_HAND = "hand-written Python"
CALLS = "Every call, against hand-written Python"  # a section, with a table of its own shape
LEAST_TURN = 0.003  # seconds, for work that is repeated
RACES = []
# In the order that they are published.
SECTIONS = [
    *(
        "The two backends",
        CALLS,
        "Small work",
        "The fallback",
        "Start-up",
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
    rounds: int = 5
    # Makes results comparable. It is None where the rivals do other work.
    answer: Callable | None = lambda result: result
    backend: str = "compiled"
    threads: int = 1  # the most that rootward may use
    repeated: bool = False  # The work may be too short to time, so a turn does it many times.
    cell: tuple | None = None  # its size and its form of input, in the table of `CALLS`


@dataclass
class Exactly:
    """An answer of any shape, for `==` to compare."""

    value: object


def race(section, work, goals, **options):
    def register(prepare):
        RACES.append(Race(section, work, goals, prepare, **options))

    return register


def run(race, benchmark, results):
    """Time the contenders in turns, and check that their answers agree."""
    seconds, answers, draws = defaultdict(list), {}, Random(0)
    repeats = defaultdict(lambda: 1)

    def turn(contender):
        with using("python" if contender == FALLBACK else race.backend) as rw:
            function = functions[OURS if contender == FALLBACK else contender]
            rw.set_threads(race.threads)
            while True:
                started = results.clock()
                for _ in repeat(None, repeats[contender]):
                    result = function(rw)
                elapsed = results.clock() - started
                if elapsed >= LEAST_TURN or not race.repeated:
                    break
                repeats[contender] *= 8 if elapsed < LEAST_TURN / 8 else 2
            seconds[contender].append(elapsed / repeats[contender])
            if race.answer and contender not in answers:
                answers[contender] = copy(race.answer(result))

    def one_round():
        # In a new order each time, since the one before may warm the cache or empty it.
        for contender in draws.sample([OURS, *race.goals], 1 + len(race.goals)):
            turn(contender)

    with using(race.backend):
        functions = race.prepare()
    if not race.repeated:  # There are hundreds of those, and a collection outlasts most.
        gc.collect()
    gc.freeze()  # Other races' inputs must not slow this one's collections.
    benchmark.pedantic(one_round, rounds=race.rounds, warmup_rounds=int(race.rounds > 2))
    gc.unfreeze()
    assert all(np.array_equal(answer, answers[OURS]) for answer in answers.values())
    results.seconds[race] = {name: times[-race.rounds :] for name, times in seconds.items()}
    benchmark.extra_info.update(results.seconds[race])


def power(n):
    """10⁶, 5·10⁶ or 50,000."""
    zeros = len(str(n)) - 1
    if n < 10**6 or n % 10**zeros:
        return f"{n:,}"
    lead = "" if n == 10**zeros else f"{n // 10**zeros}·"
    return f"{lead}10{'⁰¹²³⁴⁵⁶⁷⁸⁹'[zeros]}"
