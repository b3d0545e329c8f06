import copy
import gc
import pickle
import re
import weakref
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import stored_samples
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_round_trip(rw, protocol):
    stored_samples.check(pickle.loads(pickle.dumps(stored_samples.build(rw), protocol)))


def test_every_released_format_loads(rw):
    for version in range(1, rw._base.pickles.FORMAT + 1):
        fixture = Path(__file__).parents[1] / "fixtures" / f"format-{version}.pickle"
        stored_samples.check(pickle.loads(fixture.read_bytes()))


def test_stored_results_load(rw):
    for version in range(1, rw._base.pickles.FORMAT + 1):
        fixture = Path(__file__).parents[1] / "fixtures" / f"format-{version}-results.pickle"
        stored_samples.check_results(pickle.loads(fixture.read_bytes()))
    stored_samples.check_results(copy.deepcopy(stored_samples.build_results(rw)))


@pytest.mark.skipif(np.__version__ < "2", reason="the fixtures hold arrays that NumPy 2 pickled")
@pytest.mark.parametrize("version", [2, 3])
def test_every_other_stored_class_loads(rw, version):
    fixture = Path(__file__).parents[1] / "fixtures" / f"format-{version}-others.pickle"
    stored_samples.check_others(rw, pickle.loads(fixture.read_bytes()))


def test_every_other_class_makes_the_round_trip(rw):
    stored_samples.check_others(rw, pickle.loads(pickle.dumps(stored_samples.build_others(rw))))


def test_new_pickles_name_no_private_module(rw):
    samples = [getattr(stored_samples, f"build{x}")(rw) for x in ("", "_results", "_others")]
    modules = set(re.findall(rb"crootward([\w.]*)\n", pickle.dumps(samples, 0)))
    assert b"" in modules and [name for name in modules if b"._" in name] == []


def is_as_released(sample, found, name):
    expected = sample["answers"][name]
    if sample["answers"]["dtype"] == "float64":  # Each step was rounded, and now the result is.
        return found == pytest.approx(expected, rel=1e-15, abs=2e-15 * ("Real" in sample["group"]))
    return found == expected


def test_released_pickles_of_every_group_give_the_released_answers(rw):
    class WithSubclasses(pickle.Unpickler):
        def find_class(self, module, name):
            if name.startswith("Own"):
                return type(name, (getattr(rw, name.removeprefix("Own")),), {})
            return super().find_class(module, name)

    with (Path(__file__).parents[1] / "fixtures" / "format-1-groups.pickle").open("rb") as file:
        samples = WithSubclasses(file).load()
    assert len(samples) == 21
    for sample in samples:
        released, solution, rows = sample["answers"], sample["solution"], sample["rows"]
        assert type(sample["step"]) is rw.Step

        same = partial(is_as_released, sample)
        agreeing = list(map(bool, released["verdicts"]))
        for relations in sample["relations"]:
            assert repr(relations.group) == sample["group"]
            assert not {"_arguments", "_tolerance"} & vars(relations.group).keys()
            assert same([relations.diff(a, b) for a, b, _ in rows], "diffs"), sample["group"]
            if "e-30" not in sample["group"]:  # The stored floats are coarser than that.
                assert [bool(relations.check(*row)) for row in rows] == agreeing, sample["group"]
        assert relations.explain(2, 0) == released["chain"]
        assert solution.verdicts.tolist() == released["verdicts"]
        assert solution.values.dtype.name == released["dtype"]
        assert same(solution.values.tolist(), "values"), sample["group"]
        assert same(solution.residuals.tolist(), "residuals"), sample["group"]


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_copies_are_independent(rw, copier):
    originals = stored_samples.build(rw)
    copies = {name: copier(sample) for name, sample in originals.items()}
    copies["UnionFind"].union(0, 2)
    copies["DSU"].merge(0, 2)
    copies["DisjointSet"].merge("a", "b")
    copies["NetworkX"].union("a", "z")
    copies["KeyedRelations"].relate("mil", "ft", 1)
    stored_samples.check(originals)


def load(sample, **changes):
    fresh = type(sample).__new__(type(sample))
    fresh.__setstate__({**sample.__getstate__(), **changes})
    return fresh


def test_an_unknown_format_is_refused_by_name(rw):
    for sample in stored_samples.build(rw).values():
        with pytest.raises(ValueError, match="pickle format 99"):
            load(sample, format=99)


def int32(*numbers):
    return b"".join(number.to_bytes(4, "little", signed=True) for number in numbers)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("UnionFind", {"a": int32(0, 1), "b": int32(1, 0)}),
        ("UnionFind", {"a": int32(4)}),
        ("UnionFind", {"a": b"\0"}),
        ("UnionFind", {"n": 2**31}),
        ("DSU", {"b": int32(-1)}),
        ("DisjointSet", {"roots": int32(1, 2, 0)}),
        ("DisjointSet", {"keys": ["a", "a", "b"]}),
        ("KeyedRelations", {"keys": ["ft"]}),
        ("KeyedRelations", {"d": [0, 1]}),
        ("Mod", {"given": 0}),
        ("Mod", {"rows": int32(1, 0)}),
        ("Vector", {"d": bytes(8)}),
        ("Int", {"group": "Int"}),
        ("Int", {"attributes": {"__core__": None}}),
        ("Solution", {"order": [0, 0, 0]}),
    ],
)
def test_inconsistent_states(rw, name, changes):
    with pytest.raises(ValueError, match="inconsistent"):
        load(stored_samples.build(rw)[name], **changes)


@pytest.mark.slow
@settings(max_examples=300)
@given(draws=st.data())
def test_a_damaged_state_is_refused_or_sound(rw, draws):
    sample = draws.draw(st.sampled_from(list(stored_samples.build(rw).values())))
    field = draws.draw(st.sampled_from(sorted(sample.__getstate__())))
    small = st.integers(-2, 5)
    columns = st.lists(small, max_size=4)
    value = draws.draw(st.none() | small | columns | columns.map(lambda column: int32(*column)))
    try:
        loaded = load(sample, **{field: value})
    except ValueError as error:
        assert re.match("inconsistent pickled|cannot load", str(error))
    else:
        assert load(loaded).__getstate__() == loaded.__getstate__()


def test_subclasses_keep_their_attributes(rw):
    for sample in stored_samples.build(rw).values():
        if not isinstance(sample, rw.Solution):
            tagged = type("Tagged", (type(sample),), {"__slots__": ("slot",)})()
            tagged.slot, tagged.note = [1], "kept"
            copied = copy.deepcopy(tagged)
            assert (type(copied), copied.slot, copied.note) == (type(tagged), [1], "kept")


class Key:
    pass


@pytest.mark.slow
def test_keys_that_refer_back_pickle_and_are_collected(rw):
    for cls in rw.KeyedRelations, rw.compat.scipy.DisjointSet, rw.compat.networkx.UnionFind:
        key = Key()
        key.owner = sets = cls()
        (sets.union if hasattr(sets, "union") else sets.add)(key)
        loaded = pickle.loads(pickle.dumps(sets))
        assert next(iter(loaded)).owner is loaded
        alive = weakref.ref(sets)
        del key, sets
        gc.collect()
        assert alive() is None


def test_released_pickles_of_every_kind_of_key(rw):
    """Each holds an object of these keys, with the first two joined."""
    fixture = Path(__file__).parents[1] / "fixtures" / "format-1-keys.pickle"
    samples = pickle.loads(fixture.read_bytes())
    assert len(samples) == 6
    for keys, sets, levels, found in samples:
        assert repr(list(sets)) == repr(list(levels)) == repr(found.keys) == repr(keys)
        assert sets.sets() == [keys[:2], keys[2:]]
        assert levels.values() == dict(zip(keys, [0, 5, 0], strict=True))
        assert found.labels_of(keys).tolist() == [0, 0, 1]
        assert found.members(keys[1]) == keys[:2]
        assert sets.connected_many(keys, keys[::-1]).tolist() == [False, True, False]
