"""Each compiled group against `Int()`, on the same pairs."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import workloads
from race import OURS, race

GROUPS, INT, N = "Groups", "`Int()`", 10**5


def differences(lanes=(), *, whole=False, ratios=False):
    """Statements that agree, as most real ones do. Measurements have three decimals."""
    a, b, _ = workloads.statements(N)
    truth = np.random.default_rng(0).integers(1, 10**6, (N, *lanes))
    if ratios:
        return truth[b] / truth[a]
    return truth[b] - truth[a] if whole else (truth[b] - truth[a]) / 1000


def decimals():
    thousandths = differences(whole=True).tolist()
    return pa.array([Decimal(d).scaleb(-3) for d in thousandths], pa.decimal128(18, 3))


def batch(make_group, d):
    a, b, _ = workloads.statements(N)
    return lambda rw: rw.Relations(N, make_group(rw)).relate_many(a, b, d)


def singly(make_group, d):
    a, b, _ = workloads.statements(N)
    claims = d.tolist() if d.ndim == 1 else map(tuple, d.tolist())
    rows = list(zip(a.tolist(), b.tolist(), claims, strict=True))

    def relate(rw):
        relations = rw.Relations(N, make_group(rw))
        return [relations.relate(a, b, d) for a, b, d in rows]

    return relate


for label, make_group, make_claims, most, also_singly in [
    ("`Vector(3)`", lambda rw: rw.Vector(3), lambda: differences([3], whole=True), 3, True),
    ("`Real(0.01)`", lambda rw: rw.Real(0.01), differences, 4, True),
    ("`Ratio(1e-6)`", lambda rw: rw.Ratio(1e-6), lambda: differences(ratios=True), 4, True),
    ("`Vector(2, 0.01)`", lambda rw: rw.Vector(2, 0.01), lambda: differences([2]), 6, True),
    ("`Real()` on integers", lambda rw: rw.Real(), lambda: differences(whole=True), 4, False),
    ("`Real()` on Arrow decimals", lambda rw: rw.Real(), decimals, 4, False),
]:
    for call, way, goal in [("relate_many", batch, most), ("relate", singly, 4)][: 1 + also_singly]:

        @race(GROUPS, f"`{call}`, {label}, 100,000 elements", {INT: 1 / goal}, rounds=7)
        def against_integers(way=way, make_group=make_group, make_claims=make_claims):
            return {
                OURS: way(make_group, make_claims()),
                INT: way(lambda rw: rw.Int(), differences(whole=True)),
            }


@race(GROUPS, "`relate_many`, `Int()`, after a conflict of 2⁷⁰", {INT: 1 / 1.3}, rounds=7)
def after_a_huge_conflict():
    (a, b, _), d = workloads.statements(N), differences(whole=True)

    def ours(rw):
        relations = rw.Relations(N)
        assert not relations.relate(0, 0, 2**70)
        return relations.relate_many(a, b, d)

    return {OURS: ours, INT: batch(lambda rw: rw.Int(), d)}
