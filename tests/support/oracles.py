"""Slow, plain answers that share no code with the package."""

from collections import deque
from fractions import Fraction
from itertools import permutations, product


def lying_rows(n, statements):
    """Keeps every assignment of kinds that the true statements allow."""
    worlds, rows = list(product(range(3), repeat=n)), []
    for row, (kind, x, y) in enumerate(statements):
        agree = [w for w in worlds if max(x, y) <= n and (w[x - 1] - w[y - 1]) % 3 == kind - 1]
        if agree:
            worlds = agree
        else:
            rows.append(row)
    return rows


def jumps(position):
    """Every position one literal jump away."""
    for mover, pivot, other in permutations(position):
        landing = 2 * pivot - mover
        if not min(mover, landing) <= other <= max(mover, landing):
            yield tuple(sorted((landing, pivot, other)))


def distances_from(start, reach):
    """Breadth-first search among positions within ±reach."""
    found = {tuple(sorted(start)): 0}
    queue = deque(found)
    while queue:
        position = queue.popleft()
        for after in jumps(position):
            if after not in found and -reach <= after[0] and after[2] <= reach:
                found[after] = found[position] + 1
                queue.append(after)
    return found


def fractions_within(max_denominator, max_numerator):
    tops = range(-max_numerator, max_numerator + 1)
    return sorted({Fraction(p, q) for q in range(1, max_denominator + 1) for p in tops})


class Arithmetic:
    def __init__(self, identity, combine, invert):
        self.identity, self.combine, self.invert = identity, combine, invert


class Model:
    """Holds each element's value outright, and rewrites a whole set at each merge."""

    def __init__(self, n, arithmetic):
        self.arithmetic = arithmetic
        self.root = list(range(n))
        self.value = [arithmetic.identity] * n
        self.statements = []
        self.verdicts = []

    def add(self):
        self.root.append(len(self.root))
        self.value.append(self.arithmetic.identity)

    def members(self, a):
        return [x for x, root in enumerate(self.root) if root == self.root[a]]

    def sets(self):
        return sorted(map(list, {tuple(self.members(x)) for x in range(len(self.root))}))

    def diff(self, a, b):
        if self.root[a] != self.root[b]:
            return None
        return self.arithmetic.combine(self.arithmetic.invert(self.value[a]), self.value[b])

    def check(self, a, b, d):
        implied = self.diff(a, b)
        return 1 if implied is None else 2 if implied == d else 0

    def relate(self, a, b, d):
        combine, invert = self.arithmetic.combine, self.arithmetic.invert
        verdict = self.check(a, b, d)
        if verdict == 1:
            left, right = self.members(a), self.members(b)
            shift = combine(combine(self.value[a], d), invert(self.value[b]))
            root = self.root[b if len(right) > len(left) else a]
            for x in right:
                self.value[x] = combine(shift, self.value[x])
            for x in left + right:
                self.root[x] = root
        self.statements.append((a, b, d))
        self.verdicts.append(verdict)
        return verdict

    def values(self):
        return [self.diff(self.members(x)[0], x) for x in range(len(self.root))]

    def chain(self, a, b):
        """The accepted statements from a to b, each turned that way, by search."""
        paths, queue = {a: []}, deque([a])
        while queue:
            here = queue.popleft()
            for row, (x, y, d) in enumerate(self.statements):
                for step in (row, x, y, d), (row, y, x, self.arithmetic.invert(d)):
                    if self.verdicts[row] == 1 and step[1] == here and step[2] not in paths:
                        paths[step[2]] = [*paths[here], step]
                        queue.append(step[2])
        return paths.get(b)
