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
    """Climb to the root, as `leaps.climb` does."""
    run = (p - 1) // q
    runs, p = [run] if p != q else [], p - run * q
    while run := (q - 1) // p:
        runs.append(run)
        p, q = q - run * p, p
    return runs, p


def stride(p: int, q: int, least: int) -> tuple[list[int], Ends]:
    """Find the runs that leave both numbers at `least` or more, and the ends that they lead to."""
    runs: list[int] = []
    a, b, c, d = 0, 1, 1, 0
    if min(p, q, abs(p - q)) >= least:
        while (run := (p - least) // q) or not runs:  # Only the first may be empty.
            runs.append(run)
            p, q = q, p - run * q
            a, b, c, d = c, d, a + run * c, b + run * d  # One bound moves, and they trade places.
    return runs, (c, d, a, b) if len(runs) % 2 else (a, b, c, d)


def compose(first: Ends, second: Ends) -> Ends:
    """Find the ends after one path and then another."""
    a, b, c, d = first
    w, x, y, z = second
    return x * a + w * c, x * b + w * d, z * a + y * c, z * b + y * d
