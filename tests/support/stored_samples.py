"""One object of each class that pickles, and what a loaded one must show."""

import numpy as np
import pyarrow as pa


def build(rw):
    sets, dsu = rw.UnionFind(4), rw.compat.atcoder.DSU(4)
    sets.union(3, 1)
    dsu.merge(3, 1)
    scipy, networkx = rw.compat.scipy.DisjointSet("abc"), rw.compat.networkx.UnionFind("abc")
    scipy.merge("c", "b")
    networkx.union("c", "b")
    keyed = rw.KeyedRelations(rw.Ratio(), record=True)
    keyed.relate_many(["ft", "ft", "yd"], ["in", "in", "ft"], [12, 13, 3])
    samples = {
        "UnionFind": sets,
        "DSU": dsu,
        "DisjointSet": scipy,
        "NetworkX": networkx,
        "KeyedRelations": keyed,
        "Solution": rw.solve_keyed(list("aba"), list("bcc"), [1, 2, 4], order=[2, 1, 0]),
    }
    for name, group, d in [
        ("Int", rw.Int(), -5),
        ("big Int", rw.Int(), 10**30),
        ("Mod", rw.Mod(7), 3),
        ("Xor", rw.Xor(), 2**64 - 1),
        ("Vector", rw.Vector(2), (1, -2)),
        ("Real", rw.Real(0.5), 2.25),
    ]:
        samples[name] = rw.Relations(3, group, record=name == "Mod")
        samples[name].relate(2, 0, d)
    return samples


def check(samples):
    assert (samples["UnionFind"].sets(), samples["UnionFind"].find(1)) == ([[0], [1, 3], [2]], 3)
    assert samples["DSU"].groups() == [[0], [2], [1, 3]]
    assert [samples["DisjointSet"][key] for key in "abc"] == ["a", "b", "b"]
    assert dict(samples["NetworkX"].parents) == {"a": "a", "b": "c", "c": "c"}
    keyed = samples["KeyedRelations"]
    keyed.relate("in", "mil", 1000)
    assert keyed.explain("yd", "mil") == [
        (2, "yd", "ft", 3),
        (0, "ft", "in", 12),
        (3, "in", "mil", 1000),
    ]
    assert (samples["Solution"].keys, samples["Solution"].conflicts.tolist()) == (list("abc"), [0])
    names = "Int", "big Int", "Mod", "Xor", "Vector", "Real"
    assert [samples[name].diff(0, 2) for name in names] == [
        5,
        -(10**30),
        4,
        2**64 - 1,
        (-1, 2),
        -2.25,
    ]
    assert samples["Real"].check(2, 0, 2.5)


def build_results(rw):
    """Results whose state is their input and what was found, and cannot be changed."""
    a, b = [("crm", 1), ("crm", 2), ("crm", 1)], [("crm", 2), ("shop", 1), ("shop", 1)]
    return {
        "Components": rw.components(a[:1], b[:1], keys=b[1:2]),
        "Clustering": rw.cluster(a, b, [0.9, 0.6, 0.0]),
        "Repair": rw.solve(2, [0, 0, 0], [1, 1, 1], [9, 5, 5]).repair([10, 1, 2.5]),
        "Adjustment": rw.adjust(list("ppp"), list("qqq"), [1.25, 0.75, 70], 0.25, fixed={"p": 10}),
    }


def check_results(results):
    for name in ("Components", "Clustering"):
        assert results[name].members(("crm", 2)) == [("crm", 1), ("crm", 2)]
        assert results[name].members(("shop", 1)) == [("shop", 1)]
    assert results["Clustering"].overruled.tolist() == [1]
    assert (results["Repair"].wrong.tolist(), results["Repair"].cost) == ([1, 2], 3.5)
    adjustment = results["Adjustment"]
    assert (adjustment.keys, adjustment.wrong.tolist()) == (["p", "q"], [2])
    # The mean of the two good rows, and its standard error.
    assert adjustment.values.round(9).tolist() == [10, 11]
    assert adjustment.errors.round(9).tolist() == [0, 0.25]


def build_others(rw):
    """One of every other class that can be pickled, tables of results included."""
    sets = rw.KeyedUnionFind(["z"], record=True)
    sets.union("x", "y")
    results = build_results(rw)
    far_off = np.array([2**62], "M8[s]")
    timed = rw.KeyedUnionFind(pa.array(far_off).cast(pa.timestamp("s", "UTC")))
    rivals = rw.solve_keyed(list("pqp"), list("qrr"), [1, 2, 4]).repair()
    return {
        "KeyedUnionFind": sets,
        "Merges": rw.UnionFind(3).merge_many([0, 1], [1, 2]),
        "Step": sets.explain("y", "x")[0],
        "Verdict": rw.Verdict.REDUNDANT,
        "Contradiction": rw.Contradiction(6, 5),
        "Unrelated": rw.Unrelated("no statements relate 0 to 1"),
        "ExactTime": next(iter(timed)),
        "Lie": next(rw.food_chain.lies(3, [(2, 1, 2), (2, 2, 3), (1, 1, 3)])),
        "groups": [rw.Int(), rw.Mod(3), rw.Xor(), rw.Vector(2, 0.5), rw.Real(), rw.Ratio(0.25)],
        "no keys": rw.components(pa.array([], pa.string()), pa.array([], pa.string())),
        "rivals": rivals,
        "Clustering.by_row": results["Clustering"].by_row,
        "Repair.by_row": rivals.by_row,
        "Repair.by_key": rivals.by_key,
        "Adjustment.by_row": results["Adjustment"].by_row,
        "Adjustment.by_key": results["Adjustment"].by_key,
        "Adjustment.by_set": results["Adjustment"].by_set,
    }


def check_others(rw, others):
    sets = others["KeyedUnionFind"]
    assert (sets.sets(), sets.explain("y", "x")) == ([["z"], ["x", "y"]], [(0, "y", "x", None)])
    assert [column.tolist() for column in others["Merges"]] == [[0, 1], [0, 0], [1, 2], [2, 3]]
    assert (type(others["Merges"]), type(others["Step"])) == (rw.Merges, rw.Step)
    assert others["Verdict"] is rw.Verdict.REDUNDANT
    assert (others["Contradiction"].claimed, others["Contradiction"].implied) == (6, 5)
    assert type(others["Unrelated"]) is rw.Unrelated
    assert (others["ExactTime"].kind, others["ExactTime"].nanoseconds) == ("instant", 2**62 * 10**9)
    assert (*others["Lie"], others["Lie"].because) == (2, "contradiction", [0, 1])
    groups = [rw.Int(), rw.Mod(3), rw.Xor(), rw.Vector(2, 0.5), rw.Real(), rw.Ratio(0.25)]
    assert others["groups"] == groups
    assert pa.table(others["no keys"]).schema.field("key").type == pa.large_string()
    assert others["rivals"].wrong.tolist() == [2]
    assert others["rivals"].rivals(2).tolist() == [0, 1]

    def column(table, name):
        return pa.table(others[table])[name].to_pylist()

    assert column("Clustering.by_row", "overruled") == [False, True, False]
    assert tuple(column("Clustering.by_row", "b")[1].values()) == ("shop", 1)
    assert column("Repair.by_row", "status") == ["rival", "rival", "wrong"]
    assert column("Repair.by_row", "corrected") == [1, 2, 3]
    assert column("Repair.by_key", "key") == ["p", "q", "r"]
    assert column("Repair.by_key", "value") == [0, 1, 3]
    assert column("Adjustment.by_row", "residual") == [0.25, -0.25, 69]
    assert column("Adjustment.by_key", "value") == [10, 11]
    assert column("Adjustment.by_set", "dof") == [1]
