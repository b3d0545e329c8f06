"""The ascent on short numbers, one division a run, in pure Python. Twin of short_c.

A pair (p, q) climbs by taking the smaller from the larger until they are equal. A run of steps
on one side is one division, `(larger - 1) // smaller`; plain `%` would overshoot to zero.
"""

from .matrices import Ends, ends_after

# Each twin's own, by timing: where `leaps` becomes quicker, and the leading bits that it strides
# on.
SHORT_BITS = 2560
STRIDE_BITS = 256


def climb(p: int, q: int) -> tuple[list[int], int]:
    """The runs from positive (p, q) up to its root (g, g), and g.

    Runs alternate, starting with one that shrinks p. Only that first one can be 0.
    """
    return _climb_above(p, q, 1)


def stride(p: int, q: int, least: int) -> tuple[list[int], Ends]:
    """The runs that leave both numbers at `least` or more, and the ends that they lead to."""
    runs = _climb_above(p, q, least)[0] if min(p, q) >= least else []
    return runs, ends_after(runs)


def _climb_above(p: int, q: int, least: int) -> tuple[list[int], int]:
    if abs(p - q) < least:
        return [], p
    run = (p - least) // q
    runs = [run]
    p -= run * q
    while run := (q - least) // p:
        runs.append(run)
        p, q = q - run * p, p
    return runs, p
