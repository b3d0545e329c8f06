"""Looks for values under which few statements disagree, by voting on ever coarser levels.

One wrong row high in a spanning tree shifts a whole region, and no element of it gains by moving
alone. So elements are merged along the statements that agree, and the clusters vote in turn.
"""

from __future__ import annotations

from collections.abc import Callable

from .scramble import scramble
from .votes_py import AT_PEACE, EARLIEST, EVERYWHERE, KICK, NOWHERE, SHAKE, STAY, Level, WordLevel

_MOST_CYCLES = 24  # and more for a table small enough to be patient with
_PATIENCE = 48  # cycles in a row that gain next to nothing
_PATIENT_ARCS = 150_000  # what those may cost in all

# With few values to choose from, rows agree by chance across the edge of a shifted region, and
# clusters leak through them. Counting dissent twice from one of these levels on moves it anyway.
_BOOSTED_LEVELS = 5, 6, 4, 7

# How many tolerances apart two values still agree, and whether those that do are averaged. Errors
# add up along a chain, so at first only gross disagreement counts.
_STAGES = (32, False), (8, False), (2, True)


def search_exact(level: Level, loops: int, is_best: Callable[[], bool]) -> None:
    """Leave the best values found in `level`, whose rows close so many `loops`.

    `is_best` tries to prove that of the present values.
    """
    level.vote(STAY, 0)
    fewest, best = level.dissent(), level.values()
    at_first, patience, idle = fewest, min(_PATIENCE, _PATIENT_ARCS // (level.arcs + 1)), 0
    for cycle in range(_MOST_CYCLES + 4 * patience if fewest else 0):
        if idle > max(patience // 4, 4):
            level.vote(KICK, scramble(cycle) << 30)
        if cycle:
            boosted = _BOOSTED_LEVELS[cycle // 2 % len(_BOOSTED_LEVELS)] if cycle % 2 else 0
            _cycle(level, cycle, ties=SHAKE, boosted=boosted)
        else:
            _cycle(level, cycle, haste=AT_PEACE)
        gain = fewest - level.dissent()
        if gain > 0:
            fewest, best = fewest - gain, level.values()
        idle = 0 if 200 * gain > fewest or _taking_hold(gain, loops - fewest) else idle + 1
        rugged = cycle > 2 and 100 * (at_first - fewest) > fewest
        if idle > max(patience, 3 * rugged) or (idle == 1 and patience > 2 and is_best()):
            break
    level.restore(best)
    level.vote(EARLIEST, 0)


def search_measured(level: WordLevel, loops: int, tolerance: float) -> None:
    """The same for noisy values, with `tolerance` in the level's units."""
    cycle = 0
    for reach, smooth in _STAGES:
        level.set_reach(int(reach * tolerance))
        level.vote(STAY, 0)
        fewest = level.dissent()
        for _ in range(_MOST_CYCLES // 2 if fewest or smooth else 0):
            is_thin = _cycle(level, cycle := cycle + 1, smooth=smooth)
            gain, fewest = fewest - (left := level.dissent()), left
            if is_thin and fewest:
                _shake_out(level, cycle, fewest, smooth)
                break
            if 100 * gain <= fewest and not _taking_hold(gain, loops - fewest):
                break


def _shake_out(level: Level, cycle: int, fewest: int, smooth: bool) -> None:
    """Go on with ties broken by chance: along a strip, the way to a gain leads through them."""
    best, idle = level.values(), 0
    for turn in range(1, _MOST_CYCLES):
        _cycle(level, cycle + 64 * turn, ties=SHAKE, smooth=smooth)
        gain = fewest - level.dissent()
        if gain >= 0:
            fewest, best = fewest - gain, level.values()
        idle = 0 if 200 * gain > fewest else idle + 1
        if not gain or idle > 3:
            break
    level.restore(best)


def _taking_hold(gain: int, confirmed: int) -> bool:
    """Among many faults, agreement grows slowly for a few cycles, and then spreads everywhere."""
    return gain > 0 and 12 * gain > confirmed


def _cycle(
    level: Level,
    cycle: int,
    *,
    ties: int = STAY,
    haste: int = NOWHERE,
    boosted: int = 0,
    smooth: bool = False,
) -> bool:
    """Vote on each coarser level, then carry the shifts back and vote again.

    Returns whether the graph is thin, like a strip: its clusters have few neighbours.
    """
    levels, usual_haste, deepest_change = [level], haste, 0
    while (fine := levels[-1]).arcs:
        salt = scramble(cycle << 8 | len(levels)) << 32
        coarse = fine.coarsen(haste, 2 if len(levels) == boosted else 1, salt)
        if not coarse.arcs or 10 * coarse.n > 9 * fine.n:
            break
        # In a graph with no locality small clusters share few arcs, so large ones are made next.
        haste = EVERYWHERE if 3 * coarse.arcs > 2 * fine.arcs else usual_haste
        if coarse.vote(ties, salt) or smooth:
            deepest_change = len(levels)
        if smooth:
            coarse.smooth()
        levels.append(coarse)
    is_thin = any(coarse.arcs < 3 * coarse.n for coarse in levels[1:4])
    del levels[deepest_change + 1 :]
    if smooth and len(levels) == 1:  # A few elements with many rows have no coarser level.
        level.smooth()
    while len(levels) > 1:
        levels[-2].follow(levels[-1])
        del levels[-1]
        if smooth:
            levels[-1].smooth()
        levels[-1].vote(ties, scramble(cycle << 8 | len(levels)) << 31)
    return is_thin
