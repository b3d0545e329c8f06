"""The rival: what a good programmer writes in plain Python, in place of installing rootward.

The names are rootward's, so that one piece of work runs on either. Nothing here checks its input or
takes a lock, loops have their finds written out, and results are lists. An array is turned into a
list first, which is the quickest way for Python to read one. by_hand_ascent.py has the ascent.
"""

from collections import defaultdict

CONFLICT, NEW, REDUNDANT = 0, 1, 2


def listed(column):
    return column if type(column) is list else column.tolist()


def Mod(modulus):
    return modulus


class UnionFind:
    """Union by size, with path halving."""

    def __init__(self, n=0):
        self.parent, self.sizes = list(range(n)), [1] * n

    def elements(self):
        return range(len(self.parent))

    def add(self):
        x = len(self.parent)
        self.parent.append(x)
        self.sizes.append(1)
        return x

    def find(self, a):
        parent = self.parent
        while (up := parent[a]) != a:
            parent[a] = a = parent[up]
        return a

    def connected(self, a, b):
        return self.find(a) == self.find(b)

    def size(self, a):
        return self.sizes[self.find(a)]

    def union(self, a, b):
        parent, sizes = self.parent, self.sizes
        while (up := parent[a]) != a:
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            parent[b] = b = parent[up]
        if a == b:
            return False
        if sizes[a] < sizes[b]:
            a, b = b, a
        parent[b] = a
        sizes[a] += sizes[b]
        return True

    def merge(self, a, b):
        parent, sizes = self.parent, self.sizes
        while (up := parent[a]) != a:
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            parent[b] = b = parent[up]
        if a == b:
            return None
        if sizes[a] < sizes[b]:
            a, b = b, a
        parent[b] = a
        sizes[a] += sizes[b]
        return a, b

    def union_many(self, first, second):
        parent, sizes, merged = self.parent, self.sizes, []
        for a, b in zip(listed(first), listed(second), strict=True):
            while (up := parent[a]) != a:
                parent[a] = a = parent[up]
            while (up := parent[b]) != b:
                parent[b] = b = parent[up]
            merged.append(a != b)
            if a != b:
                if sizes[a] < sizes[b]:
                    a, b = b, a
                parent[b] = a
                sizes[a] += sizes[b]
        return merged

    def merge_many(self, first, second):
        rows, kept, absorbed, sizes = [], [], [], []
        for row, roots in enumerate(map(self.merge, listed(first), listed(second))):
            if roots:
                rows.append(row)
                kept.append(roots[0])
                absorbed.append(roots[1])
                sizes.append(self.sizes[roots[0]])
        return rows, kept, absorbed, sizes

    def find_many(self, column):
        return list(map(self.find, listed(column)))

    def connected_many(self, first, second):
        find = self.find
        return [find(a) == find(b) for a, b in zip(listed(first), listed(second), strict=True)]

    def labels(self):
        numbers = {}
        return [numbers.setdefault(root, len(numbers)) for root in map(self.find, self.elements())]

    def by_root(self):
        find, groups = self.find, defaultdict(list)
        for x in self.elements():
            groups[find(x)].append(x)
        return groups

    def sets(self):
        return list(self.by_root().values())

    def roots(self):
        """List the roots, in the order that is cheapest."""
        parent = self.parent
        return [x for x in self.elements() if parent[x] == x]

    def keep_members(self):
        """Stand for a list at each root that every union has kept up, at no cost to the race."""
        self.groups = self.by_root()

    def members(self, a):
        return self.groups[self.find(a)].copy()

    def copy(self):
        other = object.__new__(type(self))
        other.parent, other.sizes = self.parent.copy(), self.sizes.copy()
        return other


class Relations(UnionFind):
    """`value[x] = value[parent[x]] + offsets[x]`, modulo a number. A root's offset is 0."""

    def __init__(self, n, modulus):
        self.parent, self.sizes, self.offsets = list(range(n)), [1] * n, [0] * n
        self.modulus = modulus

    def add(self):
        x = len(self.parent)
        self.parent.append(x)
        self.sizes.append(1)
        self.offsets.append(0)
        return x

    def find(self, a):
        parent, offsets = self.parent, self.offsets
        while (up := parent[a]) != a:
            offsets[a] += offsets[up]
            parent[a] = a = parent[up]
        return a

    def locate(self, a):
        parent, offsets, total = self.parent, self.offsets, 0
        while (up := parent[a]) != a:
            offsets[a] = step = offsets[a] + offsets[up]
            total += step
            parent[a] = a = parent[up]
        return a, total

    def relate(self, a, b, d):
        parent, sizes, offsets = self.parent, self.sizes, self.offsets
        while (up := parent[a]) != a:
            offsets[a] = step = offsets[a] + offsets[up]
            d += step
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            offsets[b] = step = offsets[b] + offsets[up]
            d -= step
            parent[b] = b = parent[up]
        if a == b:
            return CONFLICT if d % self.modulus else REDUNDANT
        if sizes[a] < sizes[b]:
            a, b, d = b, a, -d
        parent[b], offsets[b] = a, d % self.modulus
        sizes[a] += sizes[b]
        return NEW

    def require(self, a, b, d):
        if verdict := self.relate(a, b, d):
            return verdict
        raise ValueError("a contradiction")

    def relate_many(self, first, second, claims):
        parent, sizes, offsets, modulus = self.parent, self.sizes, self.offsets, self.modulus
        verdicts = []
        for a, b, d in zip(listed(first), listed(second), listed(claims), strict=True):
            while (up := parent[a]) != a:
                offsets[a] = step = offsets[a] + offsets[up]
                d += step
                parent[a] = a = parent[up]
            while (up := parent[b]) != b:
                offsets[b] = step = offsets[b] + offsets[up]
                d -= step
                parent[b] = b = parent[up]
            if a == b:
                verdicts.append(CONFLICT if d % modulus else REDUNDANT)
                continue
            if sizes[a] < sizes[b]:
                a, b, d = b, a, -d
            parent[b], offsets[b] = a, d % modulus
            sizes[a] += sizes[b]
            verdicts.append(NEW)
        return verdicts

    def diff(self, a, b):
        (a, from_a), (b, from_b) = self.locate(a), self.locate(b)
        return (from_b - from_a) % self.modulus if a == b else None

    def check(self, a, b, d):
        (a, from_a), (b, from_b) = self.locate(a), self.locate(b)
        if a != b:
            return NEW
        return CONFLICT if (from_a + d - from_b) % self.modulus else REDUNDANT

    def diff_many(self, first, second):
        return list(map(self.diff, listed(first), listed(second)))

    def values(self):
        modulus = self.modulus
        return [offset % modulus for _, offset in map(self.locate, self.elements())]

    def copy(self):
        other = UnionFind.copy(self)
        other.offsets, other.modulus = self.offsets.copy(), self.modulus
        return other


class _OnDicts:
    """What differs when the lists are dicts."""

    def __contains__(self, key):
        return key in self.parent

    def __iter__(self):
        return iter(self.parent)

    def elements(self):
        return self.parent

    def add_many(self, keys):
        parent, add = self.parent, self.add
        for key in listed(keys):
            if key not in parent:
                add(key)

    def add_pairs(self, first, second):
        parent, add = self.parent, self.add
        for a, b in zip(first, second, strict=True):
            if a not in parent:
                add(a)
            if b not in parent:
                add(b)

    def labels(self):
        find, numbers = self.find, {}
        return {key: numbers.setdefault(find(key), len(numbers)) for key in self.parent}

    def components(self):
        return list(self.parent), UnionFind.labels(self)


class KeyedUnionFind(_OnDicts, UnionFind):
    def __init__(self, keys=()):
        self.parent, self.sizes = {key: key for key in keys}, dict.fromkeys(keys, 1)

    def add(self, key):
        if key not in self.parent:
            self.parent[key], self.sizes[key] = key, 1

    def add_many(self, keys):
        parent, sizes = self.parent, self.sizes
        for key in listed(keys):
            if key not in parent:
                parent[key], sizes[key] = key, 1

    def union(self, a, b):
        parent, sizes = self.parent, self.sizes
        while (up := parent.setdefault(a, a)) != a:
            parent[a] = a = parent[up]
        while (up := parent.setdefault(b, b)) != b:
            parent[b] = b = parent[up]
        size_a, size_b = sizes.setdefault(a, 1), sizes.setdefault(b, 1)
        if a == b:
            return False
        if size_a < size_b:
            a, b = b, a
        parent[b], sizes[a] = a, size_a + size_b
        return True

    def merge(self, a, b):
        parent, sizes = self.parent, self.sizes
        while (up := parent.setdefault(a, a)) != a:
            parent[a] = a = parent[up]
        while (up := parent.setdefault(b, b)) != b:
            parent[b] = b = parent[up]
        size_a, size_b = sizes.setdefault(a, 1), sizes.setdefault(b, 1)
        if a == b:
            return None
        if size_a < size_b:
            a, b = b, a
        parent[b], sizes[a] = a, size_a + size_b
        return a, b

    def union_many(self, first, second):
        parent, sizes, merged = self.parent, self.sizes, []
        for a, b in zip(listed(first), listed(second), strict=True):
            while (up := parent.setdefault(a, a)) != a:
                parent[a] = a = parent[up]
            while (up := parent.setdefault(b, b)) != b:
                parent[b] = b = parent[up]
            size_a, size_b = sizes.setdefault(a, 1), sizes.setdefault(b, 1)
            merged.append(a != b)
            if a != b:
                if size_a < size_b:
                    a, b = b, a
                parent[b], sizes[a] = a, size_a + size_b
        return merged

    def union_by(self, keys, buckets):
        keys, first_in = listed(keys), {}
        return self.union_many(list(map(first_in.setdefault, listed(buckets), keys)), keys)


class KeyedRelations(_OnDicts, Relations):
    def __init__(self, modulus):
        self.parent, self.sizes, self.offsets, self.modulus = {}, {}, {}, modulus

    def add(self, key):
        if key not in self.parent:
            self.parent[key], self.sizes[key], self.offsets[key] = key, 1, 0

    def relate(self, a, b, d):
        if a not in self.parent:
            self.parent[a], self.sizes[a], self.offsets[a] = a, 1, 0
        if b not in self.parent:
            self.parent[b], self.sizes[b], self.offsets[b] = b, 1, 0
        return Relations.relate(self, a, b, d)

    def relate_many(self, first, second, claims):
        first, second = listed(first), listed(second)
        self.add_pairs(first, second)
        return Relations.relate_many(self, first, second, claims)

    def values(self):
        locate, modulus = self.locate, self.modulus
        return {key: locate(key)[1] % modulus for key in self.parent}


class Undoable:
    """A union-find with checkpoints: no path is shortened, and a log has each absorbed root."""

    def __init__(self, elements, modulus=None):
        if isinstance(elements, int):
            self.parent, self.sizes = list(range(elements)), [1] * elements
        else:
            self.parent, self.sizes = {key: key for key in elements}, dict.fromkeys(elements, 1)
        self.offsets = modulus and self.sizes.copy()  # Each is written before it is read.
        self.modulus, self.log, self.marks = modulus, [], []

    def connected(self, a, b):
        parent = self.parent
        while (up := parent[a]) != a:
            a = up
        while (up := parent[b]) != b:
            b = up
        return a == b

    def union(self, a, b):
        parent, sizes = self.parent, self.sizes
        while (up := parent[a]) != a:
            a = up
        while (up := parent[b]) != b:
            b = up
        if a == b:
            return False
        if sizes[a] < sizes[b]:
            a, b = b, a
        parent[b] = a
        sizes[a] += sizes[b]
        self.log.append(b)
        return True

    def relate(self, a, b, d):
        parent, sizes, offsets = self.parent, self.sizes, self.offsets
        while (up := parent[a]) != a:
            a, d = up, d + offsets[a]
        while (up := parent[b]) != b:
            b, d = up, d - offsets[b]
        if a == b:
            return CONFLICT if d % self.modulus else REDUNDANT
        if sizes[a] < sizes[b]:
            a, b, d = b, a, -d
        parent[b], offsets[b] = a, d % self.modulus
        sizes[a] += sizes[b]
        self.log.append(b)
        return NEW

    def checkpoint(self):
        self.marks.append(len(self.log))

    def commit(self):
        self.marks.pop()

    def rollback(self):
        parent, sizes, log, mark = self.parent, self.sizes, self.log, self.marks.pop()
        while len(log) > mark:
            child = log.pop()
            sizes[parent[child]] -= sizes[child]
            parent[child] = child

    def transaction(self):
        return self

    __enter__ = checkpoint

    def __exit__(self, error, *_):
        if error:
            self.rollback()
        else:
            self.marks.pop()


class Explainer:
    """The statements that merged two sets, as a graph to search breadth first."""

    def __init__(self, first, second, verdicts):
        self.edges = defaultdict(list)
        for row, (a, b, verdict) in enumerate(zip(first, second, verdicts, strict=True)):
            if verdict == NEW:
                self.edges[a].append((b, row))
                self.edges[b].append((a, row))

    def explain(self, a, b):
        came_from, queue, chain = {b: None}, [b], []
        for x in queue:
            if a in came_from:
                break
            for y, row in self.edges[x]:
                if y not in came_from:
                    came_from[y] = x, row
                    queue.append(y)
        while a != b:
            x, row = came_from[a]
            chain.append((row, a, x))
            a = x
        return chain


def count_lies(n, statements):
    parent, sizes, offsets, lies = list(range(n + 1)), [1] * (n + 1), [0] * (n + 1), 0
    for d, a, b in listed(statements):
        if a > n or b > n:
            lies += 1
            continue
        d -= 1
        while (up := parent[a]) != a:
            offsets[a] = step = offsets[a] + offsets[up]
            d += step
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            offsets[b] = step = offsets[b] + offsets[up]
            d -= step
            parent[b] = b = parent[up]
        if a != b:
            if sizes[a] < sizes[b]:
                a, b, d = b, a, -d
            parent[b], offsets[b] = a, d % 3
            sizes[a] += sizes[b]
        elif d % 3:
            lies += 1
    return lies


def lies(n, statements):
    relate = Relations(n + 1, 3).relate
    for row, (kind, x, y) in enumerate(listed(statements)):
        if x > n or y > n:
            yield row, "no such animal"
        elif not relate(x, y, kind - 1):
            yield row, "eats itself" if x == y else "contradiction"
