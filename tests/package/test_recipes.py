"""The manual's recipes, on the types that people hold."""

import numpy as np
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
