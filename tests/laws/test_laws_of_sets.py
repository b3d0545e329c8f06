"""The laws, for every call that puts keys or rows into sets."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from laws import (
    N_KEYS,
    ContainerLaw,
    DirectionLaw,
    IndependenceLaw,
    MachineLaw,
    OrderLaw,
    TableLaw,
    UnitLaw,
    partition,
)


class Sets(OrderLaw, DirectionLaw, IndependenceLaw, MachineLaw):
    """For calls that give a `Components`."""

    def everything(self, found):
        return found.keys, found.labels.tolist(), pa.table(found).to_pydict()

    def facts(self, found, rows):
        return partition(found.keys, found.labels.tolist())


class SetsOfKeys(Sets):
    """For those that also take `keys`."""

    def ids(self, found):
        """Each key's stable id on a first day, and after a day whose sets were quite different."""
        old_keys = sorted(found.keys)[::2]
        first, _ = found.stable_ids([], [], 0)
        later, _ = found.stable_ids(old_keys, [place // 3 for place in range(len(old_keys))], 50)
        return set(zip(found.keys, first.tolist(), later.tolist(), strict=True))

    def test_order_of_rows_and_keys_changes_no_set_and_no_id(self, rw):
        for rows, options, draws in self.cases():
            expected = self.result(rw, rows, options)
            order = draws.sample(range(count := len(options.get("keys", ()))), count)
            beside = options.keys() & {"keys", "one_per", "agree"}
            options |= {name: [options[name][place] for place in order] for name in beside}
            rows = [self.turned(row, options) for row in draws.sample(rows, len(rows))]
            found = self.result(rw, rows, options)
            assert self.facts(found, rows) == self.facts(expected, rows)
            assert self.ids(found) == self.ids(expected)


class TestComponents(SetsOfKeys, TableLaw):
    def options(self, draws, rows, keys):
        return draws.choice([{}, {"keys": draws.sample(keys, 3)}])

    def call(self, rw, **arguments):
        return rw.components(**arguments)


class TestCluster(SetsOfKeys, TableLaw, UnitLaw):
    n_tables = 60
    scores = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.8, 0.9, 0.9, 1.0)
    thresholds = (None, 0.2, 0.75, 0.9)
    neutrals = (None, None, 0.5, 0.75)
    factors = (100, 0.1, 3, 2.0**-70, 1e30 / 7)

    def rows(self, draws, keys):
        return [
            {"a": a, "b": b, "score": float(draws.choice(self.scores))}
            for _ in range(3 * len(keys))
            for a, b in [draws.choices(keys, k=2)]
        ]

    def options(self, draws, rows, keys):
        """The rules are about `keys[2:]` and leave room for two, so `together` breaks none."""
        x, y, *others = keys
        rules = {
            "together": ([x], [y]),
            "apart": (others[:-1], others[1:]),
            "one_per": [None, None, *draws.choices([None, *range(9)], k=len(others))],
            "agree": [None, None, *draws.choices([None, "x", "y"], k=len(others))],
            "max_size": draws.choice([2, 3, 5]),
        }
        chosen = {name: rules[name] for name in draws.sample(list(rules), draws.randrange(6))}
        if chosen.keys() & {"apart", "one_per", "agree"}:
            chosen["keys"] = keys
        chosen["threshold"] = draws.choice(self.thresholds)
        return {**chosen, "neutral": draws.choice(self.neutrals)}

    def call(self, rw, **arguments):
        return rw.cluster(**arguments)

    def everything(self, found):
        reasons = [found.why(row) for row in found.overruled]
        chains = [found.explain(key, found.members(key)[0]) for key in found.keys]
        return super().everything(found), pa.table(found.by_row).to_pydict(), reasons, chains

    def facts(self, found, rows):
        """Of rows that are alike, any one may merge. So a row is known by what it says."""
        table = pa.table(found.by_row).to_pylist()
        return super().facts(found, rows) | {
            (frozenset([row["a"], row["b"]]), row["score"], row["overruled"], row["merged"])
            for row in table
        }

    def verdicts(self, found):
        return found.labels.tolist(), found.overruled.tolist()

    def in_unit(self, rows, options, factor):
        threshold = 0.5 if options["threshold"] is None else options["threshold"]
        usual = 0.5 if 0 < threshold <= 1 else threshold
        neutral = usual if options["neutral"] is None else options["neutral"]
        scaled = {"threshold": threshold * factor, "neutral": neutral * factor}
        return [{**row, "score": row["score"] * factor} for row in rows], options | scaled

    def test_independence_whatever_the_other_scores(self, rw):
        for rows, options, draws in self.cases():
            if options["threshold"] is not None:
                own = {row["line"] for row in rows}
                mixed = [
                    row if row["line"] in own else {**row, "score": draws.uniform(-20, 20)}
                    for row in self.beside_others(rows, draws)
                ]
                alone = self.facts(self.result(rw, rows, options), rows)
                assert alone <= self.facts(self.result(rw, mixed, options), mixed)

    def test_ids_order_alike_as_numbers_and_as_digits(self, rw):
        for rows, options, _ in self.cases():
            if isinstance(rows[0]["a"], int):
                rules = {name: options.get(name) for name in ("threshold", "max_size")}
                digits = [{**row, "a": str(row["a"]), "b": str(row["b"])} for row in rows]
                found, expected = self.result(rw, digits, rules), self.result(rw, rows, rules)
                assert np.array_equal(found.labels, expected.labels)

    def test_scores_that_were_saved_as_narrow_floats(self, rw):
        narrow = [
            np.float32,
            np.float16,
            lambda x: list(np.float32(x)),
            lambda x: pa.array(x, "f4"),
        ]
        narrow += [lambda x: pd.array(x, "Float32"), lambda x: pd.Categorical(np.float32(x))]
        for place, (rows, options, _) in enumerate(self.cases()):
            a, b, scores = ([row[name] for row in rows] for name in ("a", "b", "score"))
            found = rw.cluster(a, b, narrow[place % len(narrow)](scores), **options)
            assert np.array_equal(found.overruled, self.result(rw, rows, options).overruled)


class TestClusterOfMatchWeights(TestCluster):
    scores = (-9.5, -1.3, -0.1, 0.3, 1.9, 2.3, 3.5, 3.5, 11.7)
    thresholds = (0, 1.1, -0.7)
    neutrals = (None, 0)


class TestClusterWithNoScores(TableLaw, DirectionLaw, IndependenceLaw, MachineLaw):
    """Here the order of the rows is part of the question."""

    options, call, everything = TestCluster.options, TestCluster.call, Sets.everything
    facts, thresholds, neutrals = Sets.facts, [None], [None]


class TestKeyedUnionFind(Sets, ContainerLaw):
    def options(self, draws, rows, keys):
        return {"record": draws.random() < 0.5}

    def call(self, rw, a, b, record):
        sets = rw.KeyedUnionFind(record=record)
        return sets.union_many(a, b).tolist(), sets

    def everything(self, result):
        merged, sets = result
        return merged, sets.sets(), list(map(sets.find, sets))

    def facts(self, result, rows):
        return set(map(frozenset, result[1].sets()))


class TestUnionBy(TestKeyedUnionFind):
    test_direction = None  # A key and a bucket are not of a kind.

    def call(self, rw, a, b, record):
        sets = rw.KeyedUnionFind(record=record)
        return sets.union_by(a, b).tolist(), sets


class TestUnionFind(ContainerLaw, OrderLaw, DirectionLaw, MachineLaw):
    spellings = (int,)

    def options(self, draws, rows, keys):
        return {"method": draws.choice(["union_many", "merge_many"])}

    def call(self, rw, a, b, method):
        sets = rw.UnionFind(N_KEYS)
        return np.array(getattr(sets, method)(a, b)).tolist(), sets.sets()

    def everything(self, result):
        return result

    def facts(self, result, rows):
        return set(map(frozenset, result[1]))


class TestLinkRows(TableLaw, OrderLaw, IndependenceLaw, MachineLaw):
    spellings = (int, str)
    test_container_of_columns = None  # It takes only a table.

    def rows(self, draws, keys):
        values = [*keys, None, *[""] * isinstance(keys[0], str)]
        return [dict(zip("xyz", draws.choices(values, k=3), strict=True)) for _ in keys]

    def options(self, draws, rows, keys):
        columns = draws.choice([["x"], ["y", "x"], ["x", ["y", "z"]]])
        return {"columns": columns, "max_bucket": draws.choice([2, 3, None])}

    def call(self, rw, columns, max_bucket, data=None, **table):
        return rw.link_rows(table if data is None else data, columns, max_bucket=max_bucket)

    def everything(self, labels):
        return labels.tolist()

    def facts(self, labels, rows):
        return partition([row["line"] for row in rows], labels.tolist())


class TestTheDropIn(OrderLaw, DirectionLaw, MachineLaw):
    spellings = (int,)

    def options(self, draws, rows, keys):
        return draws.choice([{}, {"directed": False, "connection": "strong"}])

    def call(self, rw, a, b, held=lambda matrix: matrix, **options):
        sparse = pytest.importorskip("scipy.sparse")
        matrix = sparse.coo_array((np.ones(len(a)), (a, b)), (N_KEYS, N_KEYS))
        return rw.compat.scipy.connected_components(held(matrix), **options)

    def everything(self, result):
        return result[0], result[1].tolist()

    def facts(self, result, rows):
        return partition(range(N_KEYS), result[1].tolist())

    @pytest.mark.parametrize(
        "held",
        [
            *(
                lambda m, form=form: m.asformat(form)
                for form in ("csr", "csc", "dia", "dok", "lil")
            ),
            *(lambda m, kind=kind: m.toarray().astype(kind) for kind in "?bfdD"),
            lambda m: m.tobsr((4, 5)),
            lambda m: m.toarray().tolist(),
            lambda m: np.ma.masked_equal(m.toarray(), 0),
            lambda m: pd.DataFrame(m.toarray()),
        ],
    )
    def test_container(self, rw, held):
        for rows, options, _ in self.cases(4):
            found = self.result(rw, rows, {**options, "held": held})
            assert self.everything(found) == self.everything(self.result(rw, rows, options))


class TestDask(OrderLaw, DirectionLaw, MachineLaw):
    """Its result has no order, so all of it is facts."""

    n_tables, spellings = 2, (int, str)

    def call(self, rw, a, b, partitions=3, kind=None):
        dd = pytest.importorskip("dask.dataframe")
        pairs = pd.DataFrame({"a": a, "b": b})
        frame = dd.from_pandas(pairs.astype(kind) if kind else pairs, npartitions=partitions)
        return set(rw.dask.components(frame, "a", "b").compute().itertuples(index=False))

    def everything(self, result):
        return result

    def facts(self, result, rows):
        return result

    def test_container(self, rw):
        for rows, options, _ in self.cases():
            expected = self.result(rw, rows, options)
            assert self.result(rw, rows, {"partitions": 1}) == expected
            assert self.result(rw, rows, {"partitions": 7, "kind": "category"}) == expected
