"""Paths given as runs, for the two trees that the modular ascent climbs."""

from collections.abc import Iterable
from operator import index
from typing import SupportsIndex

from .._errors import brief


def first_steps(runs: Iterable[int], steps: int) -> list[int]:
    """The runs that make up a path's first `steps` steps."""
    taken = []
    for run in runs:
        taken.append(min(run, steps))
        steps -= taken[-1]
        if not steps:
            break
    return taken


def checked_steps(steps: SupportsIndex, depth: int) -> int:
    steps = index(steps)
    if steps < 0:
        raise ValueError(f"steps cannot be negative: {brief(steps)}")
    if steps > depth:
        raise ValueError(f"{brief(steps)} steps go past the root: the depth is {brief(depth)}")
    return steps
