"""The keyed classes against a plain dict, through batches, single calls and rollback."""

import copy
import pickle

import numpy as np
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
from key_columns import ANY_FORMS, INTEGER_FORMS, TEXT_FORMS

INTEGERS = st.sampled_from([*range(-2, 9), 2**32, 2**62, 2**62 + 1]), INTEGER_FORMS
TEXTS = st.sampled_from([*"5abcdé😀", "", " a", "x" * 20, "x" * 20 + "y"]), TEXT_FORMS
OTHERS = st.sampled_from([5.0, 0.5, True, 2**63, 2**70, (1, "a"), b"a", 5, "5"]), ANY_FORMS


class Model:
    """Each key maps to the first key of its set, and to its value above that key."""

    def __init__(self):
        self.places = {}

    def add(self, *keys):
        for key in keys:
            self.places.setdefault(key, (key, 0))

    def relate(self, a, b, d):
        self.add(a, b)
        (first, x), (second, y) = self.places[a], self.places[b]
        if first == second:
            return 2 if y - x == d else 0
        shift, order = x + d - y, list(self.places)
        if order.index(second) < order.index(first):
            first, second, shift = second, first, -shift
        for key, (leader, value) in self.places.items():
            if leader == second:
                self.places[key] = first, value + shift
        return 1

    def labels(self):
        sets = {}
        return {key: sets.setdefault(first, len(sets)) for key, (first, _) in self.places.items()}


def machine(rw, related, kinds):
    keys = st.sampled_from(kinds).flatmap(lambda kind: kind[0])
    values = st.integers(0, 2 if related else 0)

    @st.composite
    def columns(draw, count):
        """Equally long columns, each as a list and in some library's form."""
        rows, drawn = draw(st.integers(0, 6)), []
        for _ in range(count):
            cells, forms = draw(st.sampled_from(kinds))
            listed = draw(st.lists(cells, min_size=rows, max_size=rows))
            drawn.append((listed, forms[draw(st.sampled_from(sorted(forms)))]))
        return drawn

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.sets = rw.KeyedRelations() if related else rw.KeyedUnionFind()
            self.model, self.saved = Model(), []

        def join_many(self, a, b, d):
            return self.sets.relate_many(a, b, d) if related else self.sets.union_many(a, b)

        def verdict(self, a, b, d):
            verdict = self.model.relate(a, b, d)
            return verdict if related else verdict == 1

        @rule(a=keys, b=keys, d=values)
        def join(self, a, b, d):
            verdict = self.sets.relate(a, b, d) if related else self.sets.union(a, b)
            assert verdict == self.verdict(a, b, d)

        @rule(drawn=columns(2), d=values)
        def join_a_batch(self, drawn, d):
            (a, form_a), (b, form_b) = drawn
            verdicts = self.join_many(form_a(a), form_b(b), [d] * len(a))
            assert verdicts.tolist() == [self.verdict(x, y, d) for x, y in zip(a, b, strict=True)]

        @rule(drawn=columns(2), bad=st.sampled_from([None, np.nan, []]))
        def join_a_bad_batch(self, drawn, bad):
            (a, form), (b, _) = drawn
            if a:
                with pytest.raises(TypeError, match=f"row {len(a) - 1}: "):
                    self.join_many(form(a), [*b[:-1], bad], [0] * len(a))

        @precondition(lambda self: related)
        @rule(a=keys, b=keys)
        def state_a_bad_value(self, a, b):
            with pytest.raises(TypeError):
                self.sets.relate(a, b, 0.5)
            with pytest.raises(TypeError, match="row 1: "):
                self.sets.relate_many([a, b, None], [b, a, a], [0, 0.5, 0])

        @precondition(lambda self: not related)
        @rule(drawn=columns(2))
        def join_by_bucket(self, drawn):
            (members, form), (buckets, bucket_form) = drawn
            self.sets.union_by(form(members), bucket_form(buckets))
            firsts = {}
            for key, bucket in zip(members, buckets, strict=True):
                self.model.relate(firsts.setdefault(bucket, key), key, 0)

        @rule(key=keys, drawn=columns(1))
        def add(self, key, drawn):
            [(listed, form)] = drawn
            self.sets.add(key)
            self.sets.add_many(form(listed))
            self.model.add(key, *listed)

        @rule(drawn=columns(2))
        def ask(self, drawn):
            (a, form_a), (b, form_b) = drawn
            labels, rows = self.model.labels(), list(zip(a, b, strict=True))
            assert [key in self.sets for key in a] == [key in labels for key in a]
            unknown = [row for row, pair in enumerate(rows) if not labels.keys() >= set(pair)]
            if unknown:
                with pytest.raises(KeyError, match=f"row {unknown[0]}: "):
                    self.sets.connected_many(form_a(a), form_b(b))
                return
            expected = [labels[x] == labels[y] for x, y in rows]
            assert self.sets.connected_many(form_a(a), form_b(b)).tolist() == expected
            assert [labels[x] for x in self.sets.find_many(form_a(a))] == [labels[x] for x in a]

        @rule()
        def checkpoint(self):
            self.sets.checkpoint()
            self.saved.append(dict(self.model.places))

        @precondition(lambda self: self.saved)
        @rule(keep=st.booleans())
        def close(self, keep):
            places = self.saved.pop()
            if keep:
                self.sets.commit()
            else:
                self.sets.rollback()
                self.model.places = places

        @precondition(lambda self: not self.saved)
        @rule(clone=st.sampled_from([copy.copy, lambda x: pickle.loads(pickle.dumps(x))]))
        def replace(self, clone):
            self.sets = clone(self.sets)

        @invariant()
        def agrees(self):
            labels, found = self.model.labels(), self.sets.components()
            assert list(map(repr, self.sets)) == list(map(repr, labels))
            assert self.sets.labels() == labels
            assert (found.keys, found.labels.tolist()) == (list(labels), list(labels.values()))
            if related:
                assert self.sets.values() == {key: x for key, (_, x) in self.model.places.items()}

    return Machine


@pytest.mark.slow
@pytest.mark.parametrize("related", [False, True], ids=["KeyedUnionFind", "KeyedRelations"])
@pytest.mark.parametrize(
    "kinds", [[INTEGERS], [TEXTS], [INTEGERS, TEXTS, OTHERS]], ids=["integers", "text", "mixed"]
)
def test_against_a_dict(rw, related, kinds):
    quick = settings(max_examples=20, stateful_step_count=25)
    run_state_machine_as_test(machine(rw, related, kinds), settings=quick)


@pytest.mark.parametrize(
    ("keys", "buckets", "message"),
    [
        (["a", "b", None], [1, None, 1], "row 1: the bucket is missing"),
        (["a", None, "c"], [1, 1, None], "row 1: the key is missing"),
    ],
)
def test_a_bad_row_of_buckets_is_named(rw, keys, buckets, message):
    sets = rw.KeyedUnionFind()
    with pytest.raises(TypeError, match=message):
        sets.union_by(keys, buckets)
    assert list(sets) == []
