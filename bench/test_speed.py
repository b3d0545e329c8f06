"""Times every race, with the contenders taking turns, and checks that their answers agree."""

import gc
from collections import defaultdict
from copy import copy
from importlib import import_module
from pathlib import Path
from random import Random
from time import perf_counter

import numpy as np
import pytest
from backends import using
from race import FALLBACK, OURS, RACES

for module in sorted(Path(__file__).parent.glob("*_races.py")):
    import_module(module.stem)


@pytest.mark.parametrize("race", RACES, ids=lambda race: f"{race.section}: {race.work}")
def test_speed(benchmark, results, race):
    seconds, answers, draws = defaultdict(list), {}, Random(0)

    def turn(contender):
        with using("python" if contender == FALLBACK else race.backend) as rw:
            function = functions[OURS if contender == FALLBACK else contender]
            rw.set_threads(race.threads)
            started = perf_counter()
            result = function(rw)
            seconds[contender].append(perf_counter() - started)
            if race.answer and contender not in answers:
                answers[contender] = copy(race.answer(result))

    def one_round():
        # In a new order each time, since the one before may warm the cache or empty it.
        for contender in draws.sample([OURS, *race.goals], 1 + len(race.goals)):
            turn(contender)

    with using(race.backend):
        functions = race.prepare()
    gc.collect()
    gc.freeze()  # Other races' inputs must not slow this one's collections.
    benchmark.pedantic(one_round, rounds=race.rounds, warmup_rounds=int(race.rounds > 2))
    gc.unfreeze()
    assert all(np.array_equal(answer, answers[OURS]) for answer in answers.values())
    results.seconds[race] = {name: times[-race.rounds :] for name, times in seconds.items()}
    benchmark.extra_info.update(results.seconds[race])
