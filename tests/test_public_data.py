"""Judges' files, read in place."""

import json
import lzma
from fractions import Fraction

import pytest

P = 998244353


def cases(folder, pattern="*.in"):
    paths = sorted(folder.glob(pattern))
    assert paths
    return [(path, path.with_name(path.name.replace(".in", ".out"))) for path in paths]


def judge(data, problem, solver):
    for question, answer in cases(data / "library-checker" / problem, "*.in.xz"):
        header, *lines = map(
            str.split, lzma.decompress(question.read_bytes()).decode().splitlines()
        )
        found = [str(word) for result in solver(int(header[0]), lines) for word in result]
        assert found == lzma.decompress(answer.read_bytes()).decode().split(), question.name


def numbers(lines):
    return (map(int, line) for line in lines)


@pytest.mark.parametrize("name", ["food-chain", "checkers"])
def test_puzzles(command, data, name):
    for question, answer in cases(data / name):
        status, out, err = command(name, question.read_bytes())
        assert (status, out.split()) == (0, answer.read_text().split()), question.name
        assert ("ignored 77 more" in err) == (question.name == "eat10.in")


def test_parity(rw, data):
    for question, answer in cases(data / "parity"):
        _, count, *words = question.read_text().split()
        prefixes, believed = rw.KeyedRelations(rw.Mod(2)), 0
        for left, right, parity in zip(*[iter(words[: 3 * int(count)])] * 3, strict=True):
            if not prefixes.relate(int(left) - 1, int(right), parity == "odd"):
                break
            believed += 1
        assert believed == int(answer.read_text()), question.name


def test_unionfind(rw, data):
    def solver(n, lines):
        sets = rw.UnionFind(n)
        for asks, u, v in numbers(lines):
            if asks:
                yield [int(sets.connected(u, v))]
            else:
                sets.union(u, v)

    judge(data, "unionfind", solver)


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


def terms(*fractions):
    return [term for x in fractions for term in ((1, 0) if x is None else x.as_integer_ratio())]


def test_stern_brocot_tree(rw, data):
    tree = rw.stern_brocot

    def answer(verb, *words):
        if verb == "DECODE_PATH":
            return terms(tree.from_path(zip(words[1::2], map(int, words[2::2]), strict=True)))
        x = Fraction(int(words[-2]), int(words[-1]))
        if verb == "ENCODE_PATH":
            return [len(tree.path(x)), *(word for run in tree.path(x) for word in run)]
        if verb == "LCA":
            return terms(tree.lca(Fraction(int(words[0]), int(words[1])), x))
        if verb == "ANCESTOR":
            steps = tree.depth(x) - int(words[0])
            return terms(tree.ancestor(x, steps)) if steps >= 0 else [-1]
        return terms(*tree.bounds(x))

    judge(data, "stern_brocot_tree", lambda _, lines: (answer(*line) for line in lines))


def test_rational_approximation(rw, data):
    def solver(_, lines):
        for n, x, y in numbers(lines):
            yield terms(*rw.rationals.bracket(Fraction(x, y), n, max_numerator=n))

    judge(data, "rational_approximation", solver)


BITCOIN = 24186, 3783, 5, 2613


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("highlandtribes.txt", None, (58, 16, 1, 11)),
        ("out.ucidata-gama", None, (58, 16, 1, 11)),
        ("cloister.txt", None, (125, 18, 1, 44)),
        ("congress.txt", None, (521, 219, 1, 60)),
        ("soc-sign-bitcoinalpha.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset-edge-table.csv", "source,TARGET,Weight", BITCOIN),
    ],
)
def test_signed_graphs(command, data, name, columns, expected):
    options = ["--group", "sign", "--json", *(["--columns", columns] if columns else [])]
    status, out, _ = command("audit", (data / "signed-graphs" / name).read_bytes(), *options)
    counts = tuple(json.loads(out)[key] for key in ("statements", "elements", "sets", "conflicts"))
    assert (status, counts) == (1, expected)
