"""Looks for values under which few statements disagree, by voting on ever coarser levels.

One wrong row high in a spanning tree shifts a whole region, and no element of it gains by moving
alone. So elements are merged along the statements that agree, and the clusters vote in turn.
"""

from __future__ import annotations

from collections.abc import Callable

from .scramble import scramble
from .votes_py import EARLIEST, KICK, SHAKE, STAY, Level, WordLevel

_MOST_CYCLES = 24  # and more for a table small enough to be patient with
_PATIENCE = 48  # cycles in a row that gain next to nothing
_PATIENT_ARCS = 200_000  # what those may cost in all

# With few values to choose from, rows agree by chance across the edge of a shifted region, and
# clusters leak through them. Counting dissent twice from one of these levels on moves it anyway.
_BOOSTED_LEVELS = 5, 6, 4, 7

# How many tolerances apart two values still agree, and whether those that do are averaged. Errors
# add up along a chain, so at first only gross disagreement counts.
_STAGES = (32, False), (8, False), (2, True), (1, True)


def search_exact(level: Level, is_best: Callable[[], bool]) -> None:
    """Leave the best values found in `level`. `is_best` tries to prove that of its present ones."""
    level.vote(STAY, 0)
    fewest, best = level.dissent(), level.values()
    at_first, patience, idle = fewest, min(_PATIENCE, _PATIENT_ARCS // (level.arcs + 1)), 0
    for cycle in range(_MOST_CYCLES + 4 * patience if fewest else 0):
        if idle > max(patience // 4, 4):
            level.vote(KICK, scramble(cycle) << 30)
        boosted = _BOOSTED_LEVELS[cycle // 2 % len(_BOOSTED_LEVELS)] if cycle % 2 else 0
        _cycle(level, SHAKE if cycle else STAY, cycle, boosted=boosted)
        gain = fewest - level.dissent()
        if gain > 0:
            fewest, best = fewest - gain, level.values()
        idle = 0 if 1000 * gain > fewest else idle + 1
        rugged = cycle > 2 and 100 * (at_first - fewest) > fewest
        if idle > max(patience, 3 * rugged) or (idle == 1 and patience > 2 and is_best()):
            break
    level.restore(best)
    level.vote(EARLIEST, 0)


def search_measured(level: WordLevel, tolerance: float) -> None:
    """The same for noisy values, with `tolerance` in the level's units."""
    cycle = 0
    for reach, smooth in _STAGES:
        level.set_reach(int(reach * tolerance))
        level.vote(STAY, 0)
        fewest = level.dissent()
        for _ in range(_MOST_CYCLES // len(_STAGES) if fewest or smooth else 0):
            _cycle(level, STAY, cycle := cycle + 1, smooth=smooth)
            before, fewest = fewest, level.dissent()
            if 100 * (before - fewest) <= fewest:
                break


def _cycle(level: Level, ties: int, cycle: int, *, boosted: int = 0, smooth: bool = False) -> None:
    """Vote on each coarser level, then carry the shifts back and vote again."""
    levels, greedy, deepest_change = [level], False, 0
    while (fine := levels[-1]).arcs:
        salt = scramble(cycle << 8 | len(levels)) << 32
        coarse = fine.coarsen(greedy, 2 if len(levels) == boosted else 1, salt)
        if not coarse.arcs or 10 * coarse.n > 9 * fine.n:
            break
        # In a graph with no locality small clusters share few arcs, so large ones are made next.
        greedy = 4 * coarse.arcs > 3 * fine.arcs
        if coarse.vote(ties, salt) or smooth:
            deepest_change = len(levels)
        if smooth:
            coarse.smooth()
        levels.append(coarse)
    del levels[deepest_change + 1 :]
    while len(levels) > 1:
        levels[-2].follow(levels[-1])
        del levels[-1]
        if smooth:
            levels[-1].smooth()
        levels[-1].vote(ties, scramble(cycle << 8 | len(levels)) << 31)
