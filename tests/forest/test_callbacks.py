"""Users' code that runs in the middle of a call, and uses the object."""

import pytest


class Meddler:
    """An integer, or a key, that acts whenever it is looked at."""

    def __init__(self, value, action):
        self.value, self.action = value, action

    def __index__(self):
        self.action()
        return self.value

    __hash__ = __index__


def test_an_index_that_grows_or_shrinks_the_object(rw):
    relations = rw.Relations(2)
    assert relations.relate(0, Meddler(5000, lambda: relations.add(9999)), 1)
    for arguments in lambda m, x: (x, m, 0), lambda m, x: (0, x, m):
        relations.checkpoint()
        last = relations.add(50_000) + 49_999
        with pytest.raises(IndexError):
            relations.relate(*arguments(Meddler(1, relations.rollback), last))
    with pytest.raises(RuntimeError, match="middle of one of its own calls"):
        relations.relate_many([0], [1], [Meddler(7, lambda: relations.__init__(2, rw.Mod(5)))])
    assert (relations.n_sets, relations.group) == (2, rw.Mod(5))


def test_a_hash_that_uses_the_object(rw):
    keyed, sets = rw.KeyedRelations(), rw.compat.networkx.UnionFind("abc")
    with pytest.raises(RuntimeError, match="middle of one of its own calls"):
        keyed.relate("a", Meddler(1, lambda: keyed.add("b")), 1)
    assert list(keyed) == []
    for action in lambda: sets[object()], sets.__init__:
        with pytest.raises(RuntimeError, match="middle of one of its own calls"):
            sets.union("c", Meddler(1, action))
        assert sum(map(len, sets.to_sets())) == len(list(sets))


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("meddle", ["add", "rollback", "__init__", "values", "raise"])
def test_a_group_that_uses_the_object_or_raises(rw, keyed, meddle):
    class Meddling(rw.Group):
        identity = 0

        def combine(self, x, y):
            if y == 13 and meddle == "raise":
                raise RuntimeError("the group's own")
            if y == 13:
                getattr(relations, meddle)(*[1] * (meddle == "add"))
            return x + y

        def invert(self, x):
            return -x

    relations = rw.KeyedRelations(Meddling()) if keyed else rw.Relations(4, Meddling())
    relations.checkpoint()
    relations.relate(0, 1, 1)
    before = relations.sets()
    with pytest.raises(RuntimeError, match="own"):
        relations.relate(2, 3, 13)
    with pytest.raises(RuntimeError, match="own"):
        relations.relate_many([1, 2], [2, 3], [1, 13])
    assert relations.sets() == before
    relations.rollback()
    assert relations.n_sets == len(relations)
