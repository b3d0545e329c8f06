import os
import random
import re
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from atcoder.dsu import DSU
from networkx.utils import UnionFind
from scipy.cluster.hierarchy import DisjointSet

KEYS = [*range(12), 3.0, True, *"abcdef", (1, 2), (), None, frozenset()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "path", "fewest"),
    [
        ("scipy", "scipy/cluster/tests/test_disjoint_set.py", 21),
        ("scipy", "scipy/sparse/csgraph/tests/test_connected_components.py", 7),
        ("networkx", "networkx/utils/tests/test_unionfind.py", 5),
        ("networkx", "networkx/algorithms/tree/tests/test_mst.py", 50),
        ("networkx", "networkx/algorithms/tree/tests/test_branchings.py", 20),
        ("networkx", "networkx/algorithms/tests/test_lowest_common_ancestors.py", 20),
        ("ac-library-python", "tests/test_dsu.py", 6),
    ],
)
def test_the_originals_own_tests(rw, tmp_path, package, path, fewest):
    (tmp_path / "pytest.ini").touch()
    suite = str(distribution(package).locate_file(path))
    options = ["-c", "pytest.ini", "--noconftest", "-m", "not slow", "-p", "no:cacheprovider"]
    search_path = [str(Path(__file__).parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "swap_in_drop_ins", *options, suite],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(search_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= fewest
    assert re.search(rf"drop-ins made: [1-9]\d* \({rw.BACKEND}\)", done.stdout)


def outcome(target, name, *args, **kwargs):
    try:
        found = getattr(target, name)
        result = found(*args, **kwargs) if callable(found) else found
        return list(result) if name in ("__iter__", "to_sets") else result
    except (AssertionError, KeyError, TypeError) as error:
        return type(error)


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_against_scipy(rw, seed):
    draw = random.Random(seed)
    start = [*range(seed % 5), *draw.sample(KEYS, draw.randrange(len(KEYS)))]
    ours, theirs = rw.compat.scipy.DisjointSet(elements=start), DisjointSet(elements=start)
    calls = {"merge": "xy", "connected": "xy", "subsets": "", "n_subsets": ""}
    calls |= dict.fromkeys(["add", "subset", "subset_size", "__getitem__", "__contains__"], "x")
    calls |= dict.fromkeys(["__len__", "__iter__"], "")
    for name in draw.choices(list(calls), k=200):
        keys = {argument: draw.choice([*KEYS, []]) for argument in calls[name]}
        args, kwargs = (keys.values(), {}) if name.startswith("_") else ((), keys)
        assert outcome(ours, name, *args, **kwargs) == outcome(theirs, name, *args, **kwargs)


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_against_networkx(rw, seed):
    draw = random.Random(seed)
    start = [*range(seed % 5), *draw.sample(KEYS, 5)]
    ours, theirs = rw.compat.networkx.UnionFind(elements=start), UnionFind(elements=start)
    for _ in range(25):
        keys = draw.choices([*KEYS, []], k=draw.choice([0, 1, 2, 2, 2, 3, 5]))
        weights = {ours[key]: ours.weights[ours[key]] for key in ours if key in keys}
        assert outcome(ours, "union", *keys) == outcome(theirs, "union", *keys)
        if [] not in keys and max(weights.values(), default=1) > 1:
            assert weights[ours[keys[0]]] == max(weights.values())
        for key in draw.choice(KEYS), []:
            assert (key in ours) == (key in theirs)
        assert list(ours.to_sets()) == list(theirs.to_sets())
        assert list(ours) == list(theirs) == list(ours.parents) == list(ours.weights)
        assert all(ours.weights[ours[key]] == theirs.weights[theirs[key]] for key in theirs)


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_against_atcoder(rw, seed):
    draw = random.Random(seed)
    n = draw.randrange(-1, 30)
    ours, theirs = rw.compat.atcoder.DSU(n=n), DSU(n=n)
    elements = [*range(-1, n + 1), np.int64(2), 10**30, 1.5, 99.5, "a", None]
    calls = {"merge": "ab", "same": "ab", "leader": "a", "size": "a", "groups": ""}
    for name in draw.choices(list(calls), k=200):
        kwargs = {argument: draw.choice(elements) for argument in calls[name]}
        assert outcome(ours, name, **kwargs) == outcome(theirs, name, **kwargs)


def test_networkx_details(rw):
    sets = rw.compat.networkx.UnionFind()
    assert sets and not hasattr(sets, "__len__")
    assert "absent" not in sets.parents and list(sets) == []
    lazy = sets.to_sets()
    for keys in (1, 4, 7), (2, 5, 8), (3, 6, 9), range(1, 10):
        sets.union(*keys)
    assert (sets.weights[sets[1]], list(lazy)) == (9, [set(range(1, 10))])


def test_keys_that_trouble_the_originals(rw):
    keys = [np.int64(5), (60, 80), float("nan")]
    networkx, scipy = rw.compat.networkx.UnionFind(), rw.compat.scipy.DisjointSet(keys)
    networkx.union(*keys)
    assert scipy.merge(keys[0], keys[1]) and scipy.merge(keys[2], keys[1])
    assert list(networkx.to_sets()) == scipy.subsets() == [set(keys)]


def test_a_subclass_sees_the_first_elements_added(rw):
    class Lowered(rw.compat.scipy.DisjointSet):
        def add(self, x):
            super().add(x.lower())

    assert list(Lowered("AaB")) == ["a", "b"]


def test_the_views_are_live_read_only_mappings(rw):
    sets = rw.compat.networkx.UnionFind("ab")
    parents, weights = sets.parents, sets.weights
    assert "a" in parents and "c" not in parents and "c" not in weights
    sets.union("a", "c")
    assert isinstance(parents, Mapping) and parents == {"a": "a", "b": "b", "c": "a"}
    assert (weights["c"], weights.get("z"), len(weights)) == (2, None, 3)
    assert repr(weights) == "{'a': 2, 'b': 1, 'c': 2}"
    with pytest.raises(KeyError):
        weights["z"]
    with pytest.raises(TypeError):
        parents["a"] = "b"
    assert list(sets) == ["a", "b", "c"]
