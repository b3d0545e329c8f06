"""Every public call of the core against hand-written Python, at four sizes.

`pytest bench/test_calls.py -k size100-` is a quick sample, and so is `-k Keyed`. With
ROOTWARD_BACKEND=python, the fallback runs in the place of the compiled backend.

The size is the number of elements, or the rows of a batch. For a single call of the ascent it is
the largest number given. A call that builds counts the making of its object.
"""

import os
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from importlib import import_module
from itertools import count, islice
from math import isqrt
from random import Random

import by_hand
import numpy as np
import pytest
import workloads
from by_hand_ascent import HAND
from race import BY_HAND, CALLS, OURS, Exactly, Race, run

SIZES = 10, 100, 10**4, 10**6
MOST_QUESTIONS = 50_000  # put to an object that is built already
SAMPLE = 200  # inputs, for a single call of the ascent
FORMS = {"lists": np.ndarray.tolist, "arrays": np.asarray}
BACKEND = os.environ.get("ROOTWARD_BACKEND") or "compiled"
WORK = []


def plain(result):
    """Make arrays, tuples and lists comparable."""
    if isinstance(result, tuple):
        return list(map(plain, result))
    return result.tolist() if isinstance(result, np.ndarray) else result


def call(label, *, columns=False, answer=plain):
    """Register `setup(package, n, form)`, which gives the work that is timed."""

    def register(setup):
        WORK.extend((label, form, setup, answer) for form in (FORMS if columns else [""]))

    return register


# The union-find classes, and the drop-ins


@lru_cache(2)
def table(n, keyed):
    """As many random statements as elements, as arrays and as lists. Keys are sparse integers."""
    a, b, d = (column[:n] for column in workloads.statements(n))
    keys = np.random.default_rng(0).integers(0, 2**62, n) if keyed else np.arange(n)
    arrays = {"keys": keys, "a": keys[a], "b": keys[b], "d": d}
    arrays["true_d"] = (d[b] - d[a]) % 3
    return arrays, {name: column.tolist() for name, column in arrays.items()}


@dataclass(frozen=True)
class Kind:
    """One of the four classes."""

    name: str
    keyed: bool
    related: bool

    def columns(self, n, names=None, form="", rows=None):
        source = table(n, self.keyed)[form != "arrays"]
        return [source[name][:rows] for name in (names or "a b d"[: 3 + 2 * self.related]).split()]

    def asked(self, n, names, form=""):
        """Columns about the statements that `built` has taken."""
        return self.columns(n, names, form, min(n // 2, MOST_QUESTIONS))

    def maker(self, package, n, **options):
        arguments = [n] * (not self.keyed) + [package.Mod(3)] * self.related
        return partial(getattr(package, self.name), *arguments, **options)

    def state_many(self, sets, *columns):
        return (sets.relate_many if self.related else sets.union_many)(*columns)

    def build(self, package, n, **options):
        """Take half of the statements, which leaves sets of many sizes."""
        sets = self.maker(package, n, **options)()
        if self.keyed:
            sets.add_many(*self.columns(n, "keys"))
        return sets, self.state_many(sets, *self.columns(n, rows=n // 2))

    def built(self, package, n):
        return _built(self, package is HAND, n)[0]


@lru_cache(2)
def _built(kind, is_by_hand, n):
    return kind.build(HAND if is_by_hand else import_module("rootward"), n)


def race_building(kind, method, names=None, *, columns=False, answer=plain):
    @call(f"{kind.name}.{method}", columns=columns, answer=answer)
    def setup(package, n, form):
        make, given = kind.maker(package, n), kind.columns(n, names, form)
        if columns:
            return lambda _: getattr(make(), method)(*given)
        return lambda _: list(map(getattr(make(), method), *given))


def race_asking(kind, method, names="", *, columns=False, answer=plain):
    @call(f"{kind.name}.{method}", columns=columns, answer=answer)
    def setup(package, n, form):
        ask, given = getattr(kind.built(package, n), method), names and kind.asked(n, names, form)
        if columns or not names:
            return lambda _: ask(*given)
        return lambda _: list(map(ask, *given))


def race_adding(kind):
    @call(f"{kind.name}.add")
    def add(package, n, _):
        make, [keys] = kind.maker(package, 0), kind.columns(n, "keys")

        def work(_):
            sets = make()
            add = sets.add
            if not kind.keyed:
                return [add() for _ in keys]
            for key in keys:
                add(key)
            return keys[-1] in sets

        return work

    if kind.keyed:

        @call(f"{kind.name}.add_many", columns=True, answer=list)
        def add_many(package, n, form):
            make, [keys] = kind.maker(package, 0), kind.columns(n, "keys", form)
            return lambda _: ((sets := make()).add_many(keys), sets)[1]


def race_whole_sets(kind):
    def first_sizes(sets):
        return list(map(sets.size, islice(sets if kind.keyed else count(), SIZES[0])))

    race_asking(kind, "labels")
    race_asking(kind, "sets")
    race_asking(kind, "roots", answer=sorted)
    race_asking(kind, "copy", answer=first_sizes)

    @call(f"{kind.name}.members")
    def members(package, n, _):
        sets = kind.built(package, n)
        roots = sorted(sets.roots())[:MOST_QUESTIONS]
        sets.keep_members() if package is HAND else sets.members(roots[0])
        return lambda _: list(map(sets.members, roots))

    if kind.keyed:

        @call(f"{kind.name}.components")
        def components(package, n, _):
            sets = kind.built(package, n)
            if package is HAND:
                return lambda _: sets.components()
            return lambda _: ((found := sets.components()).keys, found.labels)


def race_values(kind):
    @call(f"{kind.name}.diff_many", columns=True)
    def diff_many(package, n, form):
        sets, (a, b) = kind.built(package, n), kind.asked(n, "a b", form)
        return lambda _: sets.diff_many(a, b) if package is HAND else sets.diff_many(a, b)[0]

    def differences(values):
        """Each set's values may be shifted."""
        pairs = zip(*kind.asked(len(values), "a b"), strict=True)
        return [(values[b] - values[a]) % 3 for a, b in pairs]

    race_asking(kind, "values", answer=differences)


def race_explaining(kind):
    @call(f"{kind.name}.explain", answer=lambda chains: [[s[:3] for s in c] for c in chains])
    def explain(package, n, _):
        if package is HAND:
            sets, verdicts = _built(kind, True, n)
            explainer = by_hand.Explainer(*kind.columns(n, "a b", rows=n // 2), verdicts)
        else:
            sets = explainer = kind.build(package, n, record=True)[0]
        ends = kind.asked(n, "a")[0][:SAMPLE]
        roots = list(map(sets.find, ends))
        return lambda _: list(map(explainer.explain, ends, roots))


def race_undoing(kind):
    def start(package, n):
        """Give a new object, its way to take one statement, and the statements."""
        [keys] = kind.columns(n, "keys")
        if package is HAND:
            sets = by_hand.Undoable(keys if kind.keyed else n, 3 if kind.related else None)
        else:
            sets = kind.maker(package, n)()
            if kind.keyed:
                sets.add_many(keys)
        rows = zip(*kind.columns(n, rows=MOST_QUESTIONS), strict=True)
        return sets, sets.relate if kind.related else sets.union, list(rows)

    @call(f"{kind.name}.checkpoint`, `commit`, `rollback")
    def checkpoints(package, n, _):
        sets, state, rows = start(package, n)

        def work(_):
            sets.checkpoint()
            kept = 0
            for row in rows:
                sets.checkpoint()
                if state(*row) == 1 and row[0] < row[1]:
                    sets.commit()
                    kept += 1
                else:
                    sets.rollback()
            sets.rollback()
            return kept

        return work

    @call(f"{kind.name}.transaction")
    def transactions(package, n, _):
        sets, state, rows = start(package, n)

        def work(_):
            sets.checkpoint()
            total = 0
            for row in rows:
                with sets.transaction():
                    total += state(*row)
            sets.rollback()
            return total

        return work


SETS, KEYED_SETS = Kind("UnionFind", False, False), Kind("KeyedUnionFind", True, False)
RELATIONS, KEYED_RELATIONS = Kind("Relations", False, True), Kind("KeyedRelations", True, True)

for kind in SETS, RELATIONS, KEYED_SETS, KEYED_RELATIONS:
    if kind.related:
        race_building(kind, "relate")
        race_building(kind, "require", "a b true_d")
        race_building(kind, "relate_many", columns=True)
        race_asking(kind, "check", "a b true_d")
        race_asking(kind, "diff", "a b")
        race_values(kind)
    else:
        race_building(kind, "union")
        race_building(kind, "merge")
        race_building(kind, "union_many", columns=True)
        race_building(kind, "union_by" if kind.keyed else "merge_many", columns=True)
    race_adding(kind)
    for method, names in ("find", "a"), ("size", "a"), ("connected", "a keys"):
        race_asking(kind, method, names)
    race_asking(kind, "find_many", "a", columns=True)
    race_asking(kind, "connected_many", "a keys", columns=True)
    race_whole_sets(kind)
    if kind is not SETS:
        race_explaining(kind)
    race_undoing(kind)

for name, kind in ("solve", RELATIONS), ("solve_keyed", KEYED_RELATIONS):

    @call(name, columns=True, answer=lambda found: plain(found[0]))
    def solve(package, n, form, name=name, kind=kind):
        columns, make = kind.columns(n, form=form), kind.maker(package, n)
        if package is HAND:
            return lambda _: ((sets := make()).relate_many(*columns), sets.labels(), sets.values())
        work = partial(getattr(package, name), *[n] * (not kind.keyed), *columns, package.Mod(3))
        return lambda _: ((found := work()).verdicts, found.labels, found.values)


def first_places(roots):
    """Make equal partitions equal, whichever elements are their roots."""
    numbers = {}
    return [numbers.setdefault(root, len(numbers)) for root in roots]


def sizes_of(sets):
    return sorted(map(len, sets))


# Each drop-in's names for the rival's methods.
DROP_INS = {
    "scipy.DisjointSet": {
        "union": "merge",
        "find": "__getitem__",
        "connected": "connected",
        "size": "subset_size",
        "members": "subset",
        "sets": "subsets",
    },
    "networkx.UnionFind": {"union": "union", "find": "__getitem__", "sets": "to_sets"},
    "atcoder.DSU": {
        "union": "merge",
        "find": "leader",
        "connected": "same",
        "size": "size",
        "sets": "groups",
    },
}


def merged(drop_in, is_by_hand, n, rows):
    """Give a function that makes an object, merges some rows, and gives its methods by name."""
    kind, (module, name) = SETS if "DSU" in drop_in else KEYED_SETS, drop_in.split(".")
    keys, (a, b) = kind.columns(n, "keys")[0], kind.columns(n, rows=rows)
    names = {method: method for method in DROP_INS[drop_in]} if is_by_hand else DROP_INS[drop_in]
    home = by_hand if is_by_hand else getattr(import_module("rootward").compat, module)
    make = partial(getattr(home, kind.name if is_by_hand else name), keys if kind.keyed else n)

    def work(_):
        sets = make()
        union = getattr(sets, names["union"])
        for x, y in zip(a, b, strict=True):
            union(x, y)
        return sets, names, kind, n

    return work


@lru_cache(2)
def half_merged(drop_in, is_by_hand, n):
    return merged(drop_in, is_by_hand, n, n // 2)(None)


def partition(result):
    sets, names, kind, n = result
    return first_places(map(getattr(sets, names["find"]), *kind.asked(n, "keys")))


for drop_in, methods in DROP_INS.items():
    call(f"{drop_in}.{methods['union']}", answer=partition)(
        lambda package, n, _, drop_in=drop_in: merged(drop_in, package is HAND, n, n)
    )
    for method, name in islice(methods.items(), 1, None):
        answer = {"find": first_places, "members": sizes_of, "sets": sizes_of}.get(method, plain)

        @call(f"{drop_in}.{name}".replace(".__getitem__", "[x]"), answer=answer)
        def ask(package, n, _, drop_in=drop_in, method=method):
            sets, names, kind, _ = half_merged(drop_in, package is HAND, n)
            ask = getattr(sets, names[method])
            given = kind.asked(n, "a keys" if method == "connected" else "a")
            # SciPy's and NetworkX's interfaces give each set as a `set`.
            as_sets = partial(map, set) if package is HAND and kind.keyed else iter
            if method == "sets":
                return lambda _: list(as_sets(ask()))
            if method == "members":
                sets.keep_members() if package is HAND else ask(given[0][0])
                return lambda _: list(as_sets(map(ask, given[0][:SAMPLE])))
            return lambda _: list(map(ask, *given))


@call("scipy.connected_components", answer=first_places)
def connected_components(package, n, _):
    from scipy.sparse import coo_array

    graph = coo_array((np.ones(n), tuple(SETS.columns(n, form="arrays"))), (n, n))
    if package is HAND:
        return lambda _: workloads.labels(by_hand, n, graph.row, graph.col)
    return lambda _: package.compat.scipy.connected_components(graph)[1]


# The puzzles and the ascent


for name, finish in ("count_lies", int), ("lies", list):

    @call(f"food_chain.{name}", columns=True)
    def food_chain(package, n, form, name=name, finish=finish):
        judge, rows = getattr(package.food_chain, name), FORMS[form](workloads.food_chain(n)[:n])
        return lambda _: finish(judge(n, rows))


@call("checkers.distance_many", columns=True)
def distance_many(package, n, form):
    starts, goals = map(FORMS[form], workloads.reachable_pairs(n, 1000))
    return lambda _: package.checkers.distance_many(starts, goals)


@call("rationals.closest_many", columns=True)
def closest_many(package, n, form):
    values = FORMS[form](np.random.default_rng(0).random(n))
    return lambda _: package.rationals.closest_many(values, 1000)


def positions(n):
    return [list(map(tuple, ends.tolist())) for ends in workloads.reachable_pairs(SAMPLE, n)]


def fractions(n, seed=0):
    draw = Random(seed).randint
    return [Fraction(draw(1, n), draw(1, n)) for _ in range(SAMPLE)]


def floats_and_limits(n):
    return np.random.default_rng(0).random(SAMPLE).tolist(), [n] * SAMPLE


def intervals(n):
    pairs = zip(fractions(n), fractions(n, 1), strict=True)
    return zip(*(sorted(pair) for pair in pairs if pair[0] != pair[1]), strict=True)


def residues(n):
    prime = next(p for p in count(n) if all(p % factor for factor in range(2, isqrt(p) + 1)))
    return Random(0).choices(range(prime), k=SAMPLE), [prime] * SAMPLE


def halfway_up(nodes, tree):
    return nodes, [tree.depth(node) // 2 for node in nodes]


def predicates_and_limits(n):
    def above_root_of(square):
        return lambda x: x.numerator**2 > square * x.denominator**2

    return list(map(above_root_of, range(2, 22))), [n] * 20


for label, arguments in {
    "checkers.distance": positions,
    "checkers.depth": lambda n: positions(n)[:1],
    "checkers.root": lambda n: positions(n)[:1],
    "checkers.ancestor": lambda n: halfway_up(positions(n)[0], HAND.checkers),
    "checkers.lca": positions,
    "checkers.moves": positions,
    "rationals.closest": floats_and_limits,
    "rationals.bracket": floats_and_limits,
    "rationals.simplest_between": intervals,
    "rationals.continued_fraction": lambda n: [fractions(n)],
    "rationals.convergents": lambda n: [fractions(n)],
    "rationals.reconstruct": residues,
    "stern_brocot.path": lambda n: [fractions(n)],
    "stern_brocot.from_path": lambda n: [list(map(HAND.stern_brocot.path, fractions(n)))],
    "stern_brocot.depth": lambda n: [fractions(n)],
    "stern_brocot.ancestor": lambda n: halfway_up(fractions(n), HAND.stern_brocot),
    "stern_brocot.lca": lambda n: [fractions(n), fractions(n, 1)],
    "stern_brocot.bounds": lambda n: [fractions(n)],
    "stern_brocot.search": predicates_and_limits,
}.items():

    @call(label)
    def one_at_a_time(package, n, _, label=label, arguments=arguments):
        module, name = label.split(".")
        function, given = getattr(getattr(package, module), name), list(arguments(n))
        if name in ("moves", "convergents"):
            return lambda _: list(map(list, map(function, *given)))
        return lambda _: list(map(function, *given))


@pytest.mark.parametrize(
    ("n", "label", "form", "setup", "answer"),
    [
        pytest.param(n, *work, id=f"size{n}-{work[0].partition('`')[0]}-{work[1]}".rstrip("-"))
        for n in SIZES
        for work in WORK
    ],
)
def test_against_hand_written_python(benchmark, results, n, label, form, setup, answer):
    def prepare():
        return {OURS: setup(import_module("rootward"), n, form), BY_HAND: setup(HAND, n, form)}

    race = Race(
        section=CALLS,
        work=f"`{label}`",
        goals={BY_HAND: 1 if BACKEND == "compiled" else None},
        prepare=prepare,
        rounds=1 if n == SIZES[-1] else 3,
        answer=lambda result: Exactly(answer(result)),
        backend=BACKEND,
        repeated=True,
        cell=(n, form),
    )
    run(race, benchmark, results)
