"""Judges' problems on sets and relations."""

import pytest
from judges import cases, judge, numbers

P = 998244353


def test_parity(rw, data):
    for question, answer in cases(data / "parity"):
        _, count, *words = question.read_text().split()
        prefixes, believed = rw.KeyedRelations(rw.Mod(2)), 0
        for left, right, parity in zip(*[iter(words[: 3 * int(count)])] * 3, strict=True):
            if not prefixes.relate(int(left) - 1, int(right), parity == "odd"):
                break
            believed += 1
        assert believed == int(answer.read_text()), question.name


@pytest.mark.slow
def test_unionfind(rw, data):
    def solver(n, lines):
        sets = rw.UnionFind(n)
        for asks, u, v in numbers(lines):
            if asks:
                yield [int(sets.connected(u, v))]
            else:
                sets.union(u, v)

    judge(data, "unionfind", solver)


@pytest.mark.slow
def test_unionfind_with_potential(rw, data):
    def solver(n, lines):
        relations = rw.Relations(n, rw.Mod(P))
        for asks, u, v, *x in numbers(lines):
            yield [relations.diff(v, u, -1) if asks else int(bool(relations.relate(v, u, *x)))]

    judge(data, "unionfind_with_potential", solver)


def test_unionfind_with_matrices(rw, data):
    class Matrices(rw.Group):
        identity = 1, 0, 0, 1

        def combine(self, x, y):
            return tuple((x[i] * y[j] + x[i + 1] * y[j + 2]) % P for i in (0, 2) for j in (0, 1))

        def invert(self, x):
            return x[3], -x[1] % P, -x[2] % P, x[0]

    def solver(n, lines):
        relations = rw.Relations(n, Matrices())
        for asks, u, v, *x in numbers(lines):
            yield (
                relations.diff(v, u, [-1])
                if asks
                else [min(1, int(relations.relate(v, u, tuple(x))))]
            )

    judge(data, "unionfind_with_potential_non_commutative_group", solver)


def test_persistent_unionfind(rw, data):
    def solver(n, lines):
        queries, children = list(map(tuple, numbers(lines))), {}
        for place, (_, parent, _, _) in enumerate(queries):
            children.setdefault(parent, []).append(place)
        sets, answers, stack = rw.UnionFind(n), {}, children[-1][:]
        while stack:
            if (place := stack.pop()) is None:
                sets.rollback()
                continue
            asks, _, u, v = queries[place]
            if asks:
                answers[place] = [int(sets.connected(u, v))]
            else:
                sets.checkpoint()
                sets.union(u, v)
                stack += [None, *children.get(place, ())]
        return [answers[place] for place in sorted(answers)]

    judge(data, "persistent_unionfind", solver)
