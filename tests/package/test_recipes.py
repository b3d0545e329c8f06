"""The manual's recipes, on the types that people hold."""

import numpy as np
import planted
import pytest
from manual import examples_of


@pytest.fixture
def recipes(rw):
    return examples_of("recipes.md")


@pytest.mark.parametrize("form", [list, np.array, lambda faces: np.array(faces, np.uint32)])
def test_orienting_a_mesh(recipes, form):
    orient = recipes["orient"]
    tetrahedron = orient(form([(0, 1, 2), (0, 1, 3), (1, 3, 2), (2, 3, 0)]))
    assert (tetrahedron.consistent.tolist(), tetrahedron.values.tolist()) == ([True], [0, 1, 0, 0])
    assert orient(form([(0, 1, 2), (3, 4, 5)])).values.tolist() == [0, 0]
    assert orient(form([])).values.tolist() == []


@pytest.mark.parametrize("form", [list, np.array])
def test_wrapping_the_box(recipes, form):
    ring = [(x, 2, 1, 0) for x in range(5)]
    assert recipes["bonds_until_wrapping"](5, form(ring)) == 5
    assert recipes["bonds_until_wrapping"](5, form(ring[1:])) is None


def test_phasing_haplotypes(recipes):
    truth, reads = planted.reads(60, 250)
    values = recipes["haplotype"](60, reads).values
    assert values.tolist() == (truth ^ truth[0]).tolist()


def test_unwrapping_a_phase_image(recipes):
    phase, wrapped = planted.terrain(30, noise=0.8)
    by_rows = np.unwrap(np.unwrap(wrapped, axis=1), axis=0)
    assert planted.share_unwrapped_wrongly(phase, by_rows) > 0.02
    assert planted.share_unwrapped_wrongly(phase, recipes["unwrap"](wrapped)) < 0.005
