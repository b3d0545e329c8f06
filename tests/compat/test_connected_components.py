"""The drop-in for `connected_components`, against SciPy's."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components


def outcome(function, graph, **options):
    try:
        count, labels = function(graph, **options)
    except Exception as error:
        return type(error), str(error)
    return type(count), count, labels.dtype, labels.tolist()


def check(rw, graph):
    for options in {}, {"directed": False, "connection": "STRONG"}, {"connection": "strong"}:
        ours = outcome(rw.compat.scipy.connected_components, graph, **options)
        assert ours == outcome(connected_components, graph, **options)


def untidy(seed, n=24):
    """With explicit zeros, NaN, and duplicates that cancel."""
    draws = np.random.default_rng(seed)
    row, col = draws.integers(0, n, (2, 14))
    data = draws.choice([0, 1, -2.5, np.nan, np.inf], 14)
    data[np.isinf(data) & (np.arange(14) < 3)] = 1
    ends = np.append(row, row[:3]), np.append(col, col[:3])
    return sp.coo_array((np.append(data, -data[:3]), ends), (n, n))


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_sparse_format(rw, form, kind):
    for seed in range(10):
        check(rw, getattr(sp, f"{form}_{kind}")(untidy(seed)))


@pytest.mark.parametrize("block", [(1, 1), (3, 3), (2, 6)])
def test_the_zeros_that_fill_a_block_are_no_edges(rw, block):
    """SciPy 1.17 takes them for edges, so its answer for the dense matrix is the one expected."""
    dense = np.eye(6)
    dense[0, 4] = 1
    graph = sp.bsr_array(dense, blocksize=block)
    for connection, count in ("weak", 5), ("strong", 6):
        found = outcome(rw.compat.scipy.connected_components, graph, connection=connection)
        assert found == outcome(connected_components, dense, connection=connection)
        assert found[1] == count and np.array_equal(graph.toarray(), dense)


@pytest.mark.slow
@pytest.mark.parametrize("fill", [0, np.inf, np.nan, 1])
def test_arrays_of_the_package_sparse(rw, fill):
    sparse = pytest.importorskip("sparse")
    graph = sparse.COO([[0, 3], [2, 1]], [1.5, 0], (5, 5), fill_value=fill)
    check(rw, graph)


@pytest.mark.parametrize("width", [np.int32, np.int64])
@pytest.mark.parametrize("form", [sp.csr_array, sp.csc_array])
def test_unsorted_and_repeated_indices_are_read_and_left_alone(rw, form, width):
    indices, starts = np.array([5, 2, 2, 0, 6, 4], width), np.array([0, 3, 3, 4, 6, 6, 6, 6], width)
    graph = form((np.array([1, 0, 0, 1, 1, 1], np.int8), indices, starts), (7, 7))
    graph.indices.flags.writeable = graph.indptr.flags.writeable = False
    count, labels = rw.compat.scipy.connected_components(graph)
    assert (graph.indices.dtype, graph.indices.tolist()) == (width, [5, 2, 2, 0, 6, 4])
    assert (count, labels.tolist()) == (3, [0, 1, 0, 2, 2, 0, 2])
    assert np.array_equal(labels, connected_components(graph.copy())[1])


WEIGHTS = [1, True, -1.0, 1e-8, 2e-8, 1e-30, np.nan, np.inf, -np.inf, np.float32(1e-9)]
WEIGHTS += [complex(1e-9), 1e-30j, np.complex64(1e-9), complex(1, np.inf), complex(np.nan)]


@pytest.mark.filterwarnings("ignore:Casting complex")  # as SciPy does, once it has the edges
@pytest.mark.parametrize("weight", WEIGHTS)
def test_dense_input(rw, weight):
    graph = np.zeros((3, 3), type(weight))
    graph[2, 0] = weight
    for form in graph, graph.T, np.ma.array(graph, mask=np.eye(3)[::-1] == 0):
        check(rw, form)


@pytest.mark.parametrize(
    "graph",
    [
        *(np.ones((2, 3)), np.ones(3), np.ones((2, 2, 2)), np.array(5), np.ma.ones((2, 3))),
        *(sp.csr_array((2, 3)), sp.coo_array(np.ones(3)), sp.csr_array((0, 0)), np.ones((0, 0))),
        sp.csr_array((4, 4)),
    ],
    ids=lambda graph: f"{type(graph).__name__} {np.shape(graph)}",
)
def test_odd_shapes(rw, graph):
    check(rw, graph)


def test_the_other_arguments(rw):
    ours, graph = rw.compat.scipy.connected_components, untidy(0)
    assert outcome(ours, graph, connection="x") == outcome(
        connected_components, graph, connection="x"
    )
    for connection in "weak", "strong":
        expected = connected_components(graph, True, connection, False)
        assert ours(graph, True, connection, False) == expected


@pytest.mark.parametrize(
    ("field", "place", "value"),
    [("indices", 0, 3), ("indices", 1, -1), ("indptr", 1, 9), ("indptr", 0, -1), ("indptr", 3, 4)],
)
def test_a_damaged_matrix_is_refused(rw, field, place, value):
    graph = sp.csr_array(np.eye(3))
    getattr(graph, field)[place] = value
    with pytest.raises(ValueError, match="damaged"):
        rw.compat.scipy.connected_components(graph)
