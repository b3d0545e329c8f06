"""Short numbers in plain containers take short ways, which must agree with the general ones."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

HUGE = 2**300


def outcome(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except (TypeError, ValueError) as error:
        return type(error)


def fractions(count):
    draws = Random(0)
    for _ in range(count):
        bound = draws.choice([4, 30, 10**6, 2**64])
        yield [Fraction(draws.randint(1, bound), draws.randint(1, bound)) for _ in range(2)]


@pytest.mark.parametrize("inclusive", [False, True])
def test_the_simplest_fraction_moves_with_its_interval(rw, inclusive):
    for low, high in map(sorted, fractions(300)):
        for ends in (low, high), (low, None), (low // 1 + 1, low // 1 + 1 + high):
            moved = [None if end is None else end + HUGE for end in ends]
            short = outcome(rw.rationals.simplest_between, *ends, inclusive=inclusive)
            long = outcome(rw.rationals.simplest_between, *moved, inclusive=inclusive)
            assert short is long is ValueError or short + HUGE == long


def test_the_common_ancestor_moves_with_its_nodes(rw):
    for x, y in fractions(300):
        assert rw.stern_brocot.lca(x, y) + HUGE == rw.stern_brocot.lca(x + HUGE, y + HUGE)


def test_a_fraction_is_read_as_its_text_is(rw):
    tree = rw.stern_brocot
    for function, (x, _) in product(
        [tree.path, tree.depth, tree.bounds, rw.rationals.continued_fraction], fractions(100)
    ):
        for value in x, -x, x - x:
            assert outcome(function, value) == outcome(function, str(value))


def test_a_path_leads_to_one_fraction_however_it_is_cut_up(rw):
    draws = Random(0)
    for _ in range(30):
        runs = [(draws.choice("LR"), draws.randrange(40)) for _ in range(draws.randrange(20))]
        steps = ((side, np.int8(1)) for side, run in runs for _ in range(run))
        assert rw.stern_brocot.from_path(runs) == rw.stern_brocot.from_path(steps)


def test_an_ancestor_scales_with_its_position(rw):
    draws = Random(0)
    for _ in range(300):
        bound = draws.choice([4, 1000, 2**63])
        position = [draws.randrange(-bound, bound) for _ in range(3)]
        steps = draws.randrange(-1, 40)
        short = outcome(rw.checkers.ancestor, position, steps)
        long = outcome(rw.checkers.ancestor, (HUGE * x for x in position), steps)
        assert short is long is ValueError or tuple(HUGE * x for x in short) == long
