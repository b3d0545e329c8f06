"""The key index against a dict."""

import gc
import weakref
from collections import UserString, namedtuple
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


class Colour(IntEnum):
    RED = 1


class Name(str):
    pass


class Caseless(str):
    def __hash__(self):
        return hash(self.lower())

    def __eq__(self, other):
        return isinstance(other, str) and self.lower() == other.lower()


Point = namedtuple("Point", "x y")
EDGES = [-(2**63) - 1, -(2**63), -2, -1, 2**61 - 1, 2**61, 2**63 - 1, 2**63, 2**64 - 1, 2**64]
INTEGERS = st.integers(0, 40) | st.sampled_from(EDGES)
TEXTS = st.text("a\0é€😀\ud800", max_size=2) | st.integers(0, 40).map(lambda n: "x" * n)
OTHERS = st.sampled_from(
    [
        *(True, 5.0, -1.0, 2.0**63, 0.5, Fraction(7), Decimal(8), 9 + 0j, Colour.RED),
        *(Name("a"), UserString("é"), Caseless("XX"), b"a", None, (1, "a"), Point(1, "a"), ()),
    ]
)


@pytest.fixture(params=[False, True], ids=["packed", "verbatim"], scope="module")
def new_index(rw, request):
    return lambda: rw._keys.KeyIndex(verbatim=request.param)


def same(keys, expected):
    return keys == expected and list(map(type, keys)) == list(map(type, expected))


@pytest.mark.slow
@pytest.mark.parametrize("usual", [INTEGERS, TEXTS], ids=["integers", "text"])
@given(data=st.data())
def test_it_is_a_dict(new_index, usual, data):
    anything = INTEGERS | TEXTS | OTHERS
    steps = st.one_of(
        st.tuples(st.just("add"), st.lists(usual, max_size=30)),
        st.tuples(st.just("add"), st.lists(anything, max_size=2)),
        st.tuples(st.just("get"), st.lists(anything, max_size=10)),
        st.tuples(st.sampled_from(["truncate", "copy"]), st.integers(0, 20)),
    )
    index, model = new_index(), {}
    for step, argument in data.draw(st.lists(steps, max_size=12)):
        if step == "add":
            for key in argument:
                assert index.number(key) == model.setdefault(key, len(model))
        elif step == "get":
            assert list(map(index.get, argument)) == [model.get(key, -1) for key in argument]
        elif step == "truncate":
            index.truncate(argument)
            dropped, model = list(model)[argument:], dict(list(model.items())[:argument])
            assert list(map(index.get, dropped)) == [-1] * len(dropped)
        else:
            original, index = index, index.copy()
            original.truncate(argument)
        assert len(index) == len(model)
        assert same(index.keys(), list(model))
        assert same(list(map(index.key, model.values())), list(model))
        assert list(map(index.get, model)) == list(model.values())


@pytest.mark.parametrize("key", [int, str, lambda n: (n, n)], ids=["int", "str", "tuple"])
def test_growing_and_shrinking(new_index, key):
    index, keys = new_index(), list(map(key, range(20_000)))
    for count in 12_000, 5, 20_000, 7000, 0, 100:
        index.truncate(count)
        assert [index.number(key) for key in keys[:count]] == list(range(count))
        assert list(map(index.get, keys)) == [*range(count), *[-1] * (len(keys) - count)]


def test_numpy_integers_and_text_come_back_as_pythons_own(rw):
    for keys, plain in ([np.uint8(3), np.int64(-4)], [3, -4]), ([np.str_("a")], ["a"]):
        index = rw._keys.KeyIndex()
        assert list(map(index.number, keys)) == list(map(index.get, plain))
        assert same(index.keys(), plain)


def test_bad_arguments(new_index):
    index = new_index()
    index.number("a")
    for call, argument, error in [
        (index.number, [], TypeError),
        (index.get, (1, []), TypeError),
        (index.key, 1, IndexError),
        (index.key, -1, IndexError),
        (index.truncate, -1, ValueError),
    ]:
        with pytest.raises(error):
            call(argument)
    assert (index.number("b"), index.keys()) == (1, ["a", "b"])


class Meddler:
    """A key that runs `action` the first time it is compared."""

    def __init__(self, action=None):
        self.action = action

    def __hash__(self):
        return 7

    def __eq__(self, other):
        for key in self, other:
            if action := getattr(key, "action", None):
                key.action = None
                action()
        return self is other


@pytest.mark.parametrize("first", [7, Meddler()], ids=["packed", "object"])
def test_a_key_may_change_the_index_during_a_look_up_only(new_index, first):
    index = new_index()
    for action in lambda: list(map(index.number, range(100, 900))), lambda: index.truncate(0):
        index.number(first)
        before = index.keys()
        with pytest.raises(RuntimeError, match="in the middle"):
            index.number(Meddler(action))
        assert index.keys() == before
        assert index.get(Meddler(action)) == -1
        assert len(index) != len(before)


def test_truncating_runs_no_hash(new_index):
    class Once:
        def __hash__(self):
            Once.__hash__ = None
            return 1

    index = new_index()
    index.number(Once())
    index.truncate(0)
    assert index.keys() == []


def test_a_key_that_refers_to_its_index_is_collected(new_index):
    key = Meddler()
    key.index = new_index()
    key.index.number(key)
    alive = weakref.ref(key)
    del key
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("stranger", [5 + 2**61 - 1, -1, 5.5, "5"])
def test_small_integers_beside_a_key_that_may_share_a_hash(new_index, stranger):
    index = new_index()
    keys = np.random.default_rng(0).choice(2**29, 200_000, replace=False) * 2
    assert [index.number(key) for key in keys.tolist()] == list(range(len(keys)))
    # Among so many, 32 bits of an ordinary hash would tie a few times.
    assert {index.get(key + 1) for key in keys.tolist()} == {-1}
    index.truncate(3)
    assert index.number(stranger) == 3
    for copy in index, index.copy():
        assert [copy.get(key) for key in (5, -2, stranger, int(keys[2]))] == [-1, -1, 3, 2]
