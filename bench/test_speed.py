"""Times every race."""

from importlib import import_module
from pathlib import Path

import pytest
from race import RACES, run

for module in sorted(Path(__file__).parent.glob("*_races.py")):
    import_module(module.stem)


@pytest.mark.parametrize("race", RACES, ids=lambda race: f"{race.section}: {race.work}")
def test_speed(benchmark, results, race):
    run(race, benchmark, results)
