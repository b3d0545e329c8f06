"""Times every contender of every race, and checks that they all give the same answer."""

from functools import lru_cache
from importlib import import_module

import numpy as np
import pytest
from backends import using
from race import FALLBACK, OURS, RACES

for topic in "puzzle", "set", "relation", "fraction", "audit":
    import_module(f"{topic}_races")


@lru_cache(maxsize=1)
def prepared(race):
    """The race's functions, and a place for the first answer."""
    return race.prepare(), []


@pytest.mark.parametrize(
    ("race", "contender"),
    [
        pytest.param(
            race, contender, id=f"{race.section}: {race.prepare.__name__} {place}: {contender}"
        )
        for place, race in enumerate(RACES)
        for contender in (OURS, *race.goals)
    ],
)
def test_speed(benchmark, results, race, contender):
    with using("python" if contender == FALLBACK else race.backend) as rw:
        functions, answers = prepared(race)
        function = functions[OURS if contender == FALLBACK else contender]
        benchmark.group = race.work
        warm_up = int(race.rounds > 1)
        result = benchmark.pedantic(function, (rw,), rounds=race.rounds, warmup_rounds=warm_up)
        if race.answer:
            answers.append(race.answer(result))
            assert np.array_equal(answers[0], answers[-1])
    results.seconds[race, contender] = benchmark.stats.stats.min
