from concurrent.futures import ThreadPoolExecutor

import numpy as np
import workloads
from race import OURS, power, race
from set_races import SCIPY, lowest_members, scipy_labels

RELATIONS, GROWTH, C, GOOD_C = "Relations", "Growth", "textbook C", "good C"
MOD_3 = "`Mod(3)`"
GROUPS = {
    "Mod(3)": lambda rw: rw.Mod(3),
    "Int()": lambda rw: rw.Int(),
    "Xor()": lambda rw: rw.Xor(),
}


def relating(n, columns, group="Mod(3)"):
    return lambda rw: rw.Relations(n, GROUPS[group](rw)).relate_many(*columns)


def in_c(name, n, columns):
    function, verdicts = workloads.c_function(name, "relate_many"), np.empty(2 * n, np.uint8)
    return lambda _: (function(n, 2 * n, *columns, verdicts), verdicts)[1]


for n, goals, rounds in [
    (50_000, {GOOD_C: 1.4, C: 2.5}, 60),
    (10**6, {GOOD_C: 2.5, C: 8}, 5),
    (10**7, {GOOD_C: 2}, 2),
]:

    @race(RELATIONS, f"`relate_many`, `Mod(3)`, {power(n)} elements", goals, rounds=rounds)
    def against_c(n=n):
        columns = workloads.statements(n)
        return {
            OURS: relating(n, columns),
            GOOD_C: in_c("good_union_find", n, columns),
            C: in_c("textbook/food_chain", n, columns),
        }


for group in "Int()", "Xor()":

    @race(
        RELATIONS,
        f"`relate_many`, `{group}`, 50,000 elements",
        {MOD_3: None},
        rounds=20,
        answer=None,
    )
    def batch(group=group, n=50_000):
        columns = workloads.statements(n)
        return {OURS: relating(n, columns, group), MOD_3: relating(n, columns)}


@race(RELATIONS, "`relate_many` on two objects in two threads", {"one after the other": None})
def threads(n=10**6):
    work = relating(n, workloads.statements(n))

    def both(rw, workers):
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(work, [rw, rw]))

    return {OURS: lambda rw: both(rw, 2), "one after the other": lambda rw: both(rw, 1)}


@race(RELATIONS, "`solve`, `Int()`, 10⁶ elements", {SCIPY: 2}, rounds=3, answer=lowest_members)
def solve(n=10**6):
    a, b, d = workloads.statements(n, values=2)
    return {OURS: lambda rw: rw.solve(n, a, b, d).labels, SCIPY: lambda _: scipy_labels(n, a, b)}


@race(RELATIONS, "`solve`, `Vector(3)`, 10⁶ elements", {"`Int()`": 1 / 4})
def vectors(n=10**6):
    a, b, d = workloads.statements(n)
    shifts = np.random.default_rng(0).integers(-1, 2, (2 * n, 3))
    return {
        OURS: lambda rw: rw.solve(n, a, b, shifts, rw.Vector(3)).labels,
        "`Int()`": lambda rw: rw.solve(n, a, b, d).labels,
    }


MEMORY = "bare memory traffic"

for zeros in 3, 4, 5, 7:

    @race(
        GROWTH,
        f"`relate_many`, `Mod(3)`, {power(10**zeros)} elements",
        {MEMORY: None},
        rounds=200 if zeros < 7 else 2,
        answer=None,
    )
    def sized(n=10**zeros):
        a, b, d = workloads.statements(n, np.int32)
        touch = workloads.c_function("good_union_find", "touch_nodes")
        return {OURS: relating(n, (a, b, d)), MEMORY: lambda _: touch(n, 2 * n, a, b)}


def chain_columns(n):
    return np.arange(n - 1), np.arange(1, n), np.ones(n - 1, np.int64)


def explain_whole(rw, n):
    chain = rw.Relations(n, record=True)
    chain.relate_many(*chain_columns(n))
    assert len(chain.explain(0, n - 1)) == n - 1


def explain_between_statements(rw, n):
    chain = rw.Relations(n, record=True)
    for x in range(1, n):
        chain.relate(x, x - 1, 1)
        chain.explain(x - 1, x)


def roll_back_between_statements(rw, n):
    """Joins two long chains at either end in turn, which makes re-rooting quadratic."""
    halves = rw.Relations(n, record=True)
    halves.relate_many(*(np.delete(column, n // 2) for column in chain_columns(n)))
    for turn in range(n // 4):
        a, b = (0, n - 1) if turn % 2 else (n // 2, n // 2 + 1)
        halves.checkpoint()
        halves.relate(a, b, 1)
        halves.explain(a, b)
        halves.rollback()


TENTHS = "ten chains of 100,000"

for label, work in [
    ("`explain`, end to end", explain_whole),
    ("`explain` after each statement", explain_between_statements),
    ("`relate`, `explain` and `rollback` in turn", roll_back_between_statements),
]:

    @race(GROWTH, f"{label}, chain of 10⁶", {TENTHS: None}, rounds=1, answer=None)
    def near_linear(work=work):
        return {
            OURS: lambda rw: work(rw, 10**6),
            TENTHS: lambda rw: [work(rw, 10**5) for _ in range(10)],
        }
