"""The laws, for the calls that answer each row on its own."""

import pytest
from laws import N_KEYS, ContainerLaw, IndependenceLaw, MachineLaw, OrderLaw

ELEMENTS = range(N_KEYS)


class Query(ContainerLaw, OrderLaw, IndependenceLaw, MachineLaw):
    """The result is a sequence of arrays, each with an answer for every row."""

    n_tables = 3

    def everything(self, arrays):
        return [array.tolist() for array in arrays]

    def facts(self, arrays, rows):
        return set(zip([row["line"] for row in rows], *self.everything(arrays), strict=True))


class TestKeyedQueries(Query):
    @pytest.fixture(autouse=True, params=["connected_many", "diff_many", "find_many", "labels_of"])
    def each_method(self, request):
        self.method = request.param

    def relations(self, rw):
        """Every spelling of every key, in sets of those that are equal modulo 3."""
        relations = rw.KeyedRelations()
        for spell in self.spellings:
            roots = [spell(x % 3) for x in ELEMENTS]
            relations.relate_many(roots, map(spell, ELEMENTS), [x - x % 3 for x in ELEMENTS])
        return relations

    def call(self, rw, a, b):
        relations = self.relations(rw)
        if self.method == "labels_of":
            found = relations.components()
            return found.labels_of(a), found.representatives_of(b)
        if self.method == "find_many":
            return relations.find_many(a), relations.find_many(b)
        if self.method == "diff_many":
            return relations.diff_many(a, b)
        return [relations.connected_many(a, b)]


class TestNumberedQueries(TestKeyedQueries):
    spellings = (int,)

    @pytest.fixture(autouse=True, params=["connected_many", "diff_many", "find_many"])
    def each_method(self, request):
        self.method = request.param

    def relations(self, rw):
        relations = rw.Relations(len(ELEMENTS))
        relations.relate_many([x % 3 for x in ELEMENTS], ELEMENTS, [x - x % 3 for x in ELEMENTS])
        return relations


class TestClosestMany(Query):
    spellings = (int, lambda number: number / 16, lambda number: number / 7)

    def rows(self, draws, keys):
        if isinstance(keys[0], int):
            return [{"x": x - 20, "denominators": draws.choice([2, 7, 12, 99])} for x in keys]
        return [{"x": x - 1} for x in keys]

    def options(self, draws, rows, keys):
        return {"max_denominator": draws.choice([1, 6]), "max_numerator": draws.choice([None, 4])}

    def call(self, rw, **arguments):
        return rw.rationals.closest_many(**arguments)


class TestDistanceMany(Query):
    spellings = (int,)

    def rows(self, draws, keys):
        def position():
            return tuple(draws.sample(range(-3, 4), 3))

        return [{"starts": position(), "goals": position()} for _ in keys]

    def call(self, rw, starts, goals):
        return [rw.checkers.distance_many(starts, goals)]
