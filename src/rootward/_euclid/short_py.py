"""The ascent on short numbers, one division a run, in pure Python. Twin of short_c.

A pair (p, q) climbs by taking the smaller from the larger until they are equal. A run of steps
on one side is one division, `(larger - 1) // smaller`; plain `%` would overshoot to zero. Runs
alternate, starting with one that shrinks p, which in the Stern-Brocot tree goes right. Many runs
are applied at once as a 2 × 2 matrix.
"""

# The bounds a/b and c/d of a Stern-Brocot subtree. As a matrix, they take (p, q) up the same runs
# to (b*p - a*q, c*q - d*p).
Ends = tuple[int, int, int, int]

# Each twin's own, by timing: where `leaps` becomes quicker, and how many leading bits it takes.
SHORT_BITS = 2560
STRIDE_BITS = 256


def climb(p: int, q: int) -> tuple[list[int], int]:
    """As `leaps.climb`."""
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


def ends_after(runs: list[int]) -> Ends:
    """The bounds that the runs lead to, down the Stern-Brocot tree."""
    a, b, c, d = 0, 1, 1, 0
    for run in runs:
        a, b, c, d = c, d, a + run * c, b + run * d  # One bound moves, and they trade places.
    return (c, d, a, b) if len(runs) % 2 else (a, b, c, d)


def compose(first: Ends, second: Ends) -> Ends:
    """The ends after one path and then another."""
    a, b, c, d = first
    w, x, y, z = second
    return x * a + w * c, x * b + w * d, z * a + y * c, z * b + y * d
