"""The ascent as a good programmer writes it in plain Python: a division for each run of steps.

As in by_hand.py, the names are rootward's and no input is checked. Numbers come as Fractions or
floats, and go back as Fractions.
"""

from fractions import Fraction
from math import gcd, isqrt
from types import SimpleNamespace

import by_hand
from by_hand import listed


def _climb(p, q):
    """Give the runs from (p, q) up to (g, g), the first of which shrinks p, and g."""
    runs = []
    while p != q:
        run = (p - 1) // q
        runs.append(run)
        p, q = q, p - run * q
    return runs, p


class checkers:
    @staticmethod
    def distance(start, goal):
        (a, b, c), (x, y, z) = sorted(start), sorted(goal)
        if a - b + c != x - y + z:
            return None
        (up, gap), (down, other_gap) = _climb(b - a, c - b), _climb(y - x, z - y)
        if gap != other_gap:
            return None
        jumps = sum(up) + sum(down)
        if (len(up) - len(down)) % 2 == 0:
            while up and down:
                mine, theirs = up.pop(), down.pop()
                jumps -= 2 * min(mine, theirs)
                if mine != theirs:
                    break
        return jumps

    @staticmethod
    def distance_many(starts, goals):
        found = map(checkers.distance, listed(starts), listed(goals))
        return [-1 if jumps is None else jumps for jumps in found]

    @staticmethod
    def depth(position):
        a, b, c = sorted(position)
        p, q, jumps = b - a, c - b, -1
        while q:
            jumps += p // q
            p, q = q, p % q
        return jumps

    @staticmethod
    def root(position):
        a, b, c = sorted(position)
        middle, gap = a - b + c, gcd(b - a, c - b)
        return middle - gap, middle, middle + gap

    @staticmethod
    def ancestor(position, steps):
        a, b, c = sorted(position)
        while steps:
            p, q = b - a, c - b
            if p < q:
                run = min(steps, (q - 1) // p)
                a, b = a + run * p, b + run * p
            else:
                run = min(steps, (p - 1) // q)
                b, c = b - run * q, c - run * q
            steps -= run
        return a, b, c

    @staticmethod
    def lca(start, goal):
        jumps = checkers.distance(start, goal)
        if jumps is None:
            return None
        return checkers.ancestor(start, (jumps + checkers.depth(start) - checkers.depth(goal)) // 2)

    @staticmethod
    def moves(start, goal):
        top = checkers.lca(start, goal)

        def way_up(position):
            a, b, c = position = tuple(sorted(position))
            way = [position]
            while position != top:
                a, b, c = position = (b, 2 * b - a, c) if b - a < c - b else (a, 2 * b - c, b)
                way.append(position)
            return way

        return way_up(start)[1:] + way_up(goal)[-2::-1]


def _neighbours(p, q, limit):
    """Give the last convergent of p/q within the limit, and the semiconvergent across from it."""
    a, b, c, d = 0, 1, 1, 0
    while q:
        term = p // q
        if (bottom := b + term * d) > limit:
            steps = (limit - b) // d
            return c, d, a + steps * c, b + steps * d
        a, b, c, d = c, d, a + term * c, bottom
        p, q = q, p - term * q
    return c, d, c, d


def _closest(x, limit):
    p, q = x.as_integer_ratio()
    a, b, c, d = _neighbours(p, q, limit)
    return (a, b) if abs(a * q - p * b) * d <= abs(c * q - p * d) * b else (c, d)


class rationals:
    @staticmethod
    def closest(x, limit=10**6):
        return Fraction(*_closest(x, limit))

    @staticmethod
    def closest_many(column, limit=10**6):
        return tuple(zip(*[_closest(x, limit) for x in listed(column)], strict=True))

    @staticmethod
    def bracket(x, limit):
        a, b, c, d = _neighbours(*x.as_integer_ratio(), limit)
        if a * d > c * b:
            a, b, c, d = c, d, a, b
        return Fraction(a, b), Fraction(c, d)

    @staticmethod
    def simplest_between(low, high):
        (p, q), (r, s) = low.as_integer_ratio(), high.as_integer_ratio()
        a, b, c, d = 0, 1, 1, 0
        while ((term := p // q) + 1) * s >= r:
            a, b, c, d = c, d, a + term * c, b + term * d
            p, q, r, s = s, r - term * s, q, p - term * q
        return Fraction(a + (term + 1) * c, b + (term + 1) * d)

    @staticmethod
    def continued_fraction(x):
        (p, q), terms = x.as_integer_ratio(), []
        while q:
            terms.append(p // q)
            p, q = q, p % q
        return terms

    @staticmethod
    def convergents(x):
        (p, q), a, b, c, d = x.as_integer_ratio(), 0, 1, 1, 0
        while q:
            term = p // q
            a, b, c, d = c, d, a + term * c, b + term * d
            p, q = q, p % q
            yield Fraction(c, d)

    @staticmethod
    def reconstruct(residue, modulus):
        limit = isqrt((modulus - 1) // 2)
        r, p, t, q = modulus, residue % modulus, 0, 1
        while p > limit:
            step = r // p
            r, p, t, q = p, r - step * p, q, t - step * q
        return Fraction(p, q) if abs(q) <= limit and gcd(p, q) == 1 else None


class stern_brocot:
    @staticmethod
    def path(x):
        (p, q), runs = x.as_integer_ratio(), []
        while p != q:
            if p > q:
                runs.append(("R", run := (p - 1) // q))
                p -= run * q
            else:
                runs.append(("L", run := (q - 1) // p))
                q -= run * p
        return runs

    @staticmethod
    def from_path(runs):
        a, b, c, d = 0, 1, 1, 0
        for side, run in runs:
            if side == "R":
                a, b = a + run * c, b + run * d
            else:
                c, d = c + run * a, d + run * b
        return Fraction(a + c, b + d)

    @staticmethod
    def depth(x):
        (p, q), steps = x.as_integer_ratio(), -1
        while q:
            steps += p // q
            p, q = q, p % q
        return steps

    @staticmethod
    def ancestor(x, steps):
        runs = stern_brocot.path(x)
        while steps:
            side, run = runs.pop()
            if run > steps:
                runs.append((side, run - steps))
                break
            steps -= run
        return stern_brocot.from_path(runs)

    @staticmethod
    def lca(x, y):
        (p, q), (r, s) = x.as_integer_ratio(), y.as_integer_ratio()
        a, b, c, d = 0, 1, 1, 0
        while True:
            mine, theirs = (p - 1) // q, (r - 1) // s
            run = min(mine, theirs)
            a, b, c, d = c, d, a + run * c, b + run * d
            p, q, r, s = q, p - run * q, s, r - run * s
            if mine != theirs or p == q or r == s:
                return Fraction(a + c, b + d)

    @staticmethod
    def bounds(x):
        (p, q), a, b, c, d = x.as_integer_ratio(), 0, 1, 1, 0
        while p != q:
            if p > q:
                run = (p - 1) // q
                p, a, b = p - run * q, a + run * c, b + run * d
            else:
                run = (q - 1) // p
                q, c, d = q - run * p, c + run * a, d + run * b
        return Fraction(a, b), Fraction(c, d) if d else None

    @staticmethod
    def search(too_large, limit):
        """Move each end in turn, by steps that double and then halve. The test must turn."""
        a, b, c, d, is_upper = 0, 1, 1, 0, False
        while b + d <= limit:
            step, grows = 1, True
            while step:
                p, q = a + step * c, b + step * d
                if q <= limit and too_large(Fraction(p, q)) == is_upper:
                    a, b = p, q
                else:
                    grows = False
                step = 2 * step if grows else step // 2
            a, b, c, d, is_upper = c, d, a, b, not is_upper
        ends = Fraction(a, b), Fraction(c, d)
        return ends[::-1] if is_upper else ends


# The whole rival, laid out as the package is.
HAND = SimpleNamespace(
    **vars(by_hand),
    food_chain=by_hand,
    checkers=checkers,
    rationals=rationals,
    stern_brocot=stern_brocot,
)
