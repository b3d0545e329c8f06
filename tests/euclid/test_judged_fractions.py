"""Judges' problems on fractions."""

from fractions import Fraction

import pytest
from judges import judge, numbers


def terms(*fractions):
    return [term for x in fractions for term in ((1, 0) if x is None else x.as_integer_ratio())]


@pytest.mark.slow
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


@pytest.mark.slow
def test_rational_approximation(rw, data):
    def solver(_, lines):
        for n, x, y in numbers(lines):
            yield terms(*rw.rationals.bracket(Fraction(x, y), n, max_numerator=n))

    judge(data, "rational_approximation", solver)
