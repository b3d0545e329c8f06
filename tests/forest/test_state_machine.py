"""Every operation, in every group, against a model that stores each value outright."""

import copy
import pickle
from functools import reduce

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from oracles import Arithmetic, Model
from sample_groups import GROUPS, plain

ELEMENT = st.integers(0, 11)
SETTINGS = settings(max_examples=12, stateful_step_count=40)
COPIERS = [lambda x: x.copy(), copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]


def as_itself(value):
    """A float beyond 2**64 may count as the shorter decimal that it prints as, but no int does."""
    if isinstance(value, tuple):
        return tuple(map(as_itself, value))
    return int(value) if isinstance(value, float) and abs(value) >= 2**64 else value


class Sets(RuleBasedStateMachine):
    """What all three classes share. Keys are the numbers, so that one model serves."""

    def __init__(self, real, arithmetic, keyed=False):
        super().__init__()
        self.real, self.keyed, self.model, self.saved = real, keyed, Model(0, arithmetic), []
        for _ in range(5):
            self.add()

    def wrap(self, *elements):
        return [x % len(self.model.root) for x in elements]

    def columns(self, rows, width):
        rows = [(*self.wrap(*row[:2]), *row[2:]) for row in rows]
        return rows, [[row[place] for row in rows] for place in range(width)]

    @rule()
    def add(self):
        new = len(self.model.root)
        assert self.real.add(new) is None if self.keyed else self.real.add() == new
        self.model.add()

    @rule()
    def checkpoint(self):
        self.real.checkpoint()
        self.saved.append(copy.deepcopy(self.model))

    @precondition(lambda self: self.saved)
    @rule(keep=st.booleans())
    def close(self, keep):
        saved = self.saved.pop()
        if keep:
            self.real.commit()
        else:
            self.real.rollback()
            self.model = saved

    @rule(copier=st.sampled_from(COPIERS))
    def carry_on_in_a_copy(self, copier):
        self.real, self.saved = copier(self.real), []

    @rule(pairs=st.lists(st.tuples(ELEMENT, ELEMENT), max_size=4))
    def query(self, pairs):
        pairs, (a, b) = self.columns(pairs, 2)
        root = self.model.root
        together = [root[x] == root[y] for x, y in pairs]
        assert self.real.connected_many(a, b).tolist() == together
        assert [self.real.connected(*pair) for pair in pairs] == together
        assert self.real.find_many(a).tolist() == [root[x] for x in a]
        assert [self.real.find(x) for x in b] == [root[x] for x in b]
        assert [self.real.size(x) for x in a] == [len(self.model.members(x)) for x in a]

    @rule()
    def list_sets(self):
        sets, labels = self.model.sets(), self.real.labels()
        assert self.real.sets() == sets
        assert all(labels[x] == place for place, members in enumerate(sets) for x in members)
        assert self.real.roots() == [self.model.root[members[0]] for members in sets]

    @rule(a=ELEMENT)
    def members(self, a):
        [a] = self.wrap(a)
        assert self.real.members(a) == self.model.members(a)

    @invariant()
    def counts(self):
        assert len(self.real) == len(self.model.root)
        assert self.real.n_sets == len(set(self.model.root))


@pytest.mark.parametrize("keyed", [False, True])
def test_union_find(rw, keyed):
    class Unions(Sets):
        @rule(a=ELEMENT, b=ELEMENT)
        def union(self, a, b):
            a, b = self.wrap(a, b)
            assert self.real.union(a, b) is (self.model.relate(a, b, 0) == 1)

        @rule(a=ELEMENT, b=ELEMENT)
        def merge(self, a, b):
            a, b = self.wrap(a, b)
            roots = {self.model.root[a], self.model.root[b]}
            merged = self.model.relate(a, b, 0) == 1
            kept = self.model.root[a]
            assert self.real.merge(a, b) == ((kept, *roots - {kept}) if merged else None)

        @rule(pairs=st.lists(st.tuples(ELEMENT, ELEMENT), max_size=4))
        def union_many(self, pairs):
            pairs, columns = self.columns(pairs, 2)
            expected = [self.model.relate(a, b, 0) == 1 for a, b in pairs]
            assert self.real.union_many(*columns).tolist() == expected

    trivial = Arithmetic(0, max, abs)
    run_state_machine_as_test(
        lambda: Unions(rw.KeyedUnionFind() if keyed else rw.UnionFind(), trivial, keyed),
        settings=settings(SETTINGS, max_examples=50),
    )


@pytest.mark.slow
@pytest.mark.parametrize("style", ["plain", "recorded", "keyed"])
@pytest.mark.parametrize("name", GROUPS)
def test_relations(rw, name, style):
    make_group, arithmetic, values = GROUPS[name]

    class Statements(Sets):
        @rule(a=ELEMENT, b=ELEMENT, d=values, agree=st.booleans(), required=st.booleans())
        def relate(self, a, b, d, agree, required):
            a, b = self.wrap(a, b)
            implied = self.model.diff(a, b)
            d = as_itself(implied) if agree and implied is not None else d
            assert self.real.check(a, b, d) is rw.Verdict(self.model.check(a, b, d))
            if required and not self.model.check(a, b, d):
                with pytest.raises(rw.Contradiction) as caught:
                    self.real.require(a, b, d)
                assert (caught.value.claimed, caught.value.implied) == (d, implied)
            else:
                state = self.real.require if required else self.real.relate
                assert state(a, b, d) is rw.Verdict(self.model.relate(a, b, d))

        @rule(rows=st.lists(st.tuples(ELEMENT, ELEMENT, values), max_size=5))
        def relate_many(self, rows):
            rows, columns = self.columns(rows, 3)
            expected = [self.model.relate(*row) for row in rows]
            assert self.real.relate_many(*columns).tolist() == expected

        @rule(d=values)
        def bad_batch(self, d):
            with pytest.raises(TypeError, match="row 1"):
                self.real.relate_many([0, 1], [2, None], [d, d])

        @rule(pairs=st.lists(st.tuples(ELEMENT, ELEMENT), max_size=4))
        def diff(self, pairs):
            pairs, columns = self.columns(pairs, 2)
            expected = [self.model.diff(*pair) for pair in pairs]
            assert [self.real.diff(*pair, None) for pair in pairs] == expected
            diffs, related = self.real.diff_many(*columns)
            assert related.tolist() == [d is not None for d in expected]
            assert plain(diffs) == [arithmetic.identity if d is None else d for d in expected]

        @rule()
        def solution(self):
            found = self.real.values()
            assert (list(found.values()) if self.keyed else plain(found)) == self.model.values()

        @precondition(lambda _: style != "plain")
        @rule(a=ELEMENT)
        def explain(self, a):
            [a] = self.wrap(a)
            for b in range(len(self.model.root)):
                if (expected := self.model.chain(a, b)) is None:
                    with pytest.raises(rw.Unrelated):
                        self.real.explain(a, b)
                    continue
                steps = self.real.explain(a, b)
                assert steps == expected
                total = reduce(arithmetic.combine, (s.d for s in steps), arithmetic.identity)
                assert total == self.model.diff(a, b)

    def machine():
        if style == "keyed":
            return Statements(rw.KeyedRelations(make_group(rw), record=True), arithmetic, True)
        return Statements(rw.Relations(0, make_group(rw), record=style == "recorded"), arithmetic)

    run_state_machine_as_test(machine, settings=SETTINGS)
