"""Runs as 2 × 2 matrices, which is how many of them are applied at once.

Runs alternate, starting with one that shrinks p, which in the Stern-Brocot tree goes right.
"""

# The bounds a/b and c/d of a Stern-Brocot subtree. As a matrix, they take (p, q) up the same runs
# to (b*p - a*q, c*q - d*p).
Ends = tuple[int, int, int, int]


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
