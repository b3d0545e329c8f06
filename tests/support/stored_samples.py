"""One object of each class that pickles, and what a loaded one must show."""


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
