"""Twin against twin: the same names, signatures, results, errors and pickles."""

import inspect
import pickle
import random
import sys

import numpy as np
import pytest
import stored_samples
from backends import BACKENDS, using
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_clusters import Case

pytestmark = pytest.mark.skipif(len(BACKENDS) < 2, reason="built with ROOTWARD_BUILD=python")

EDGES = [0, 1, 2, 2**31, 2**32, 2**62, 2**63 - 1, 2**63, 2**64]
INTEGERS = st.builds(
    lambda x, sign, off: sign * x + off,
    st.sampled_from(EDGES),
    st.sampled_from([1, -1]),
    st.integers(-3, 3),
)


def on_both(function):
    results = []
    for backend in BACKENDS:
        with using(backend) as rw:
            results.append(function(rw))
    return results


def outcome(function, *args):
    try:
        return repr(function(*args))
    except Exception as error:
        return type(error).__name__, str(error)


def parameters(function):
    return [
        (p.name, repr(p.default), p.kind)
        for p in inspect.signature(function, follow_wrapped=False).parameters.values()
    ]


def test_names_and_signatures_agree():
    with using("compiled"):
        twins = [
            (module, sys.modules[f"{name[:-2]}_py"])
            for name, module in sys.modules.items()
            if name.startswith("rootward.")
            and name.endswith("_c")
            and f"{name[:-2]}_py" in sys.modules
        ]
    compared = 0
    for compiled, pure in twins:
        for name, member in vars(compiled).items():
            if getattr(member, "__module__", None) != compiled.__name__ or name[0] == "_":
                continue
            if name in ("DisjointSet", "UnionFind", "DSU"):  # The next test has their methods.
                continue
            twin, pairs = getattr(pure, name), [(member, getattr(pure, name))]
            if isinstance(member, type):
                public = [{n for n in dir(cls) if n[0] != "_"} for cls in (member, twin)]
                assert public[0] <= public[1]  # The pure twin's own state is in plain sight.
                own = [n for n, m in vars(member).items() if callable(m) and n[:2] != "__"]
                pairs = [(getattr(member, n), getattr(twin, n)) for n in own]
            for first, second in pairs:
                assert parameters(first) == parameters(second), first
                compared += 1
    assert compared > 40


def test_hot_methods_are_compiled_with_the_signatures_that_they_document():
    with using("compiled") as rw:
        classes = [rw.UnionFind, rw.Relations, rw.KeyedUnionFind, rw.KeyedRelations]
        classes += [
            rw.compat.scipy.DisjointSet,
            rw.compat.networkx.UnionFind,
            rw.compat.atcoder.DSU,
        ]
    for cls in classes:
        wrappers = inspect.getmembers(cls, lambda member: hasattr(member, "__wrapped__"))
        methods = [(name, method) for name, method in wrappers if name[0] != "_"]
        assert methods
        for name, method in methods:
            assert not inspect.isfunction(method) and method.__name__ == name
            assert parameters(method) == parameters(method.__wrapped__), method


def test_public_classes_have_the_same_members():
    def members(rw):
        drop_ins = rw.compat.scipy.DisjointSet, rw.compat.networkx.UnionFind, rw.compat.atcoder.DSU
        classes = [x for name in rw.__all__ if isinstance(x := getattr(rw, name), type)]
        return [{name for name in dir(cls) if name[:2] != "__"} for cls in (*classes, *drop_ins)]

    compiled, pure = on_both(members)
    assert compiled == pure


@settings(max_examples=300)
@given(text=st.text("0123456789" * 3 + "  \n\t+-_x\0\x1c/:é", max_size=60))
def test_scanners(text):
    def scan(rw):
        found = rw._puzzles.scan.scan(text)
        return found and (list(found[0]), found[1])

    compiled, pure = on_both(scan)
    assert compiled == pure


@settings(max_examples=300)
@given(numbers=st.lists(INTEGERS, min_size=5, max_size=5))
def test_ascents_at_the_edges_of_64_bits(numbers):
    a, b, c, d, e = numbers

    def results(rw):
        left, middle, right = sorted((a, b, c))
        goal = d, e, left - middle + right - d + e
        return [
            outcome(rw.checkers.distance, (a, b, c), goal),
            outcome(rw.checkers.root, (a, b, c)),
            outcome(rw.rationals.bracket, f"{a}/{abs(b)}", c),
            outcome(lambda: rw.rationals.closest(f"{a}/{abs(b)}", abs(c), max_numerator=abs(d))),
            outcome(lambda: rw.rationals.closest(1 / (a or 1), abs(c), max_numerator=abs(d))),
        ]

    compiled, pure = on_both(results)
    assert compiled == pure


@pytest.mark.parametrize("seed", range(30))
def test_random_calls_good_and_bad(seed):
    def transcript(rw):
        draw = random.Random(seed)
        group = [rw.Int(), rw.Xor(), rw.Mod(5), rw.Mod(2**61)][seed % 4]
        relations = rw.Relations(9, group, record=seed % 3 > 0)
        calls = {"relate": 3, "require": 3, "check": 3, "diff": 2, "explain": 2, "find": 1}
        calls |= dict.fromkeys(["checkpoint", "rollback", "commit", "values", "__getstate__"], 0)
        pool = [*range(9)] * 4 + [-1, 9, 1.0, None, 2**62, 2**63, -(2**63), 10**30]
        return [
            outcome(getattr(relations, name), *draw.choices(pool, k=calls[name]))
            for name in draw.choices(list(calls), k=200)
        ]

    compiled, pure = on_both(transcript)
    assert compiled == pure


def test_clusterings_give_the_same_reasons():
    def reasons(rw):
        found = [Case(seed).solved(rw) for seed in range(150)]
        return repr([[each.why(row) for row in each.overruled] for each in found])

    compiled, pure = on_both(reasons)
    assert compiled == pure


def test_pickles_cross_backends():
    for stored in on_both(lambda rw: pickle.dumps(stored_samples.build(rw))):
        on_both(lambda rw, stored=stored: stored_samples.check(pickle.loads(stored)))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("group", ["Real(1e-6)", "Real(50)", "Ratio(1e-12)", "Vector(2, 0.001)"])
def test_floats_round_alike(seed, group):
    draws = np.random.default_rng(seed)
    a, b = draws.integers(0, 60, (2, 150))
    shape = (150, 2) if "Vector" in group else 150
    sizes = 10.0 ** draws.integers(-12, 12, shape)
    if "Ratio" in group:  # to powers of ten that no float holds
        sizes **= 3
    d = np.choose(
        draws.integers(0, 3, shape),
        [draws.normal(size=shape) * sizes, draws.integers(1, 9999, shape) / sizes, 3],
    )

    def results(rw):
        made = eval(f"rw.{group}")
        batched, single = rw.Relations(60, made), rw.Relations(60, made, record=True)
        solution = rw.solve(60, a, b, d, made)
        verdicts = [single.relate(*row) for row in zip(a, b, d, strict=True)]
        assert verdicts == batched.relate_many(a, b, d).tolist()
        assert batched.compiled == single.compiled == (rw.BACKEND == "compiled")
        diffs = [single.diff(x, y) for x, y in zip(a, b, strict=True)]
        assert np.array_equal(diffs, batched.diff_many(a, b)[0])
        arrays = batched.values(), solution.values, solution.residuals
        stored = batched.__getstate__()["d"], single.__getstate__()["d"]
        return repr((verdicts, diffs, [array.tolist() for array in arrays], stored))

    compiled, pure = on_both(results)
    assert compiled == pure
