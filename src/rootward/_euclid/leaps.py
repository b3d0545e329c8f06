"""The ascent on long numbers, many runs at a time.

The leading 2k bits of a pair settle the runs that take k bits off it. Those runs are found from
the short pair, in the same way, and applied to the long one as one matrix. Steps that leave both
numbers positive are always the true ones, so nothing has to be taken back: it is enough that the
short pair stays above a floor which the bits left out cannot undercut. This is Lehmer's idea, made
recursive as in the half-gcd (Möller, 2008).
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .._base.backend import BACKEND
from .short_py import Ends, compose

if TYPE_CHECKING or BACKEND == "python":
    from . import short_py as short
else:
    from . import short_c as short

SHORT_BITS = short.SHORT_BITS
_WIDTH = short.STRIDE_BITS
_SLACK = 12  # A leap may end this many bits early: the last few are not worth a stride.
_RECURSE_ABOVE = max(512, 2 * _WIDTH)  # bits to take off: by timing, strides alone do fewer


def climb(p: int, q: int) -> tuple[list[int], int]:
    """Find the runs from positive (p, q) up to its root (g, g), and g.

    Runs alternate, starting with one that shrinks p. Only that first one can be 0.
    """
    if (p | q).bit_length() <= SHORT_BITS:
        return short.climb(p, q)
    runs: list[int] = []
    while p != q and (bits := (p | q).bit_length()) > SHORT_BITS:
        p, q = _advance(p, q, bits // 2, runs)
    if p != q:
        rest, p = short.climb(p, q)
        _extend(runs, rest)
    return runs, p


def lazy_runs(p: int, q: int) -> Iterator[int]:
    """Yield the runs of `climb`. The work follows how many are read."""
    runs: list[int] = []
    given, reach = 0, 32  # The first leap takes off half a word, and each later one twice as much.
    while p != q:
        bits = (p | q).bit_length()
        p, q = _advance(p, q, max(bits - reach, bits // 2), runs)
        yield from runs[given:-1]  # The last may yet grow.
        given, reach = len(runs) - 1, 2 * reach
    yield from runs[given:]


def leap(p: int, q: int, floor: int, runs: list[int]) -> tuple[Ends, int, int]:
    """Climb until p and q are near `2**floor`, but not below it, and add the runs to `runs`.

    Returns the ends that those runs lead to, and the new pair.
    """
    ends = 0, 1, 1, 0
    reach = (p | q).bit_length() - floor
    if not min(p, q) >> floor:
        return ends, p, q
    while (bits := (p | q).bit_length()) > floor + _SLACK:
        # To take off k bits, keep the leading 2k, which is `width`, and cut the rest.
        width = min(2 * (bits - floor), reach) if reach > _RECURSE_ABOVE else _WIDTH
        cut = max(bits - max(width, _WIDTH), 0)
        # The matrix stays below half of this floor, and so does what the cut bits add to the pair.
        inner_floor = max((bits - cut) // 2, floor - cut) + 1
        if width > _WIDTH:
            step, top_p, top_q = leap(p >> cut, q >> cut, inner_floor, runs)
            a, b, c, d = step
            mask = (1 << cut) - 1
            p, q = p & mask, q & mask
            p, q = (top_p << cut) + (b * p - a * q), (top_q << cut) + (c * q - d * p)
        else:
            taken, step = short.stride(p >> cut, q >> cut, 1 << inner_floor)
            _extend(runs, taken)
            a, b, c, d = step
            p, q = b * p - a * q, c * q - d * p
        if not (a or d):  # The leading bits settle nothing: one number dwarfs or nears the other.
            if not abs(p - q) >> floor:
                break
            step, p, q = _one_run(p, q, 1 << floor, runs)
        ends = compose(ends, step)
    return ends, p, q


def _advance(p: int, q: int, floor: int, runs: list[int]) -> tuple[int, int]:
    """Take a leap and one whole run, which gets past whatever stopped the leap."""
    _, p, q = leap(p, q, floor, runs)
    return (p, q) if p == q else _one_run(p, q, 1, runs)[1:]


def _one_run(p: int, q: int, least: int, runs: list[int]) -> tuple[Ends, int, int]:
    """Take the one run that leaves `least` of the larger number, and answer as `leap` does."""
    if p > q:
        run, rest = divmod(p - least, q)
        _extend(runs, [run])
        return (run, 1, 1, 0), rest + least, q
    run, rest = divmod(q - least, p)
    _extend(runs, [0, run])
    return (0, 1, 1, run), p, rest + least


def _extend(runs: list[int], more: list[int]) -> None:
    """Continue a path. A run that was cut short is joined to its remainder."""
    if not more:
        return
    if len(runs) % 2:
        runs[-1] += more[0]
        runs += more[1:]
    elif more[0] or not runs:
        runs += more
    else:
        runs[-1] += more[1]
        runs += more[2:]
