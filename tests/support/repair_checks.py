"""Checks every promise of a `Repair` by brute force, with none of the package's arithmetic."""

from fractions import Fraction
from functools import reduce
from math import fsum, prod

import networkx as nx
import numpy as np
import pytest
from planted import incidence
from sample_groups import plain
from scipy.optimize import linprog


def check_exact(rw, solution, rows, arithmetic, weights=None):
    repair = solution.repair(weights)
    combine, invert = arithmetic.combine, arithmetic.invert
    values = plain(repair.values)
    implied = [combine(invert(values[a]), values[b]) for a, b, _ in rows]
    assert repair.wrong.tolist() == [i for i, row in enumerate(rows) if row[2] != implied[i]]
    assert plain(repair.corrected) == implied
    assert all(values[x] == arithmetic.identity for x in lowest_elements(solution))
    for loop in repair.witnesses:
        turned = [d if forward else invert(d) for d, forward in walk(rows, loop)]
        assert reduce(combine, turned) != arithmetic.identity
    check_costs(repair, solution, weights, [d == arithmetic.identity for _, _, d in rows])

    def holding_after_a_move(i, key, others):
        a, b, d = rows[i]
        value = combine(values[a], d) if key == b else combine(values[b], invert(d))
        moved = [value if x == key else old for x, old in enumerate(values)]
        return {
            j for j in others if combine(invert(moved[rows[j][0]]), moved[rows[j][1]]) == rows[j][2]
        }

    check_chains(rw, repair, solution, rows, weights, invert, holding_after_a_move)
    return repair


def check_measured(rw, solution, rows, tolerance, ratios=False, weights=None):
    """`rows` hold numbers, or tuples of them, that floats resolve far below the tolerance."""
    repair, tolerance = solution.repair(weights), Fraction(str(tolerance))
    a, b = np.array([row[:2] for row in rows]).T
    claims, values = np.array([row[2] for row in rows], float), repair.values
    implied = values[b] / values[a] if ratios else values[b] - values[a]
    assert np.allclose(repair.corrected, implied, rtol=1e-9, atol=1e-7 * float(tolerance))
    errors = np.abs(claims - implied) / (np.abs(implied) if ratios else 1)
    assert np.delete(errors, repair.wrong, axis=0).max(initial=0) <= tolerance * (1 + 1e-8)
    assert (values[lowest_elements(solution)] == int(ratios)).all()
    assert np.allclose(repair.exact_values.astype(float), values, 1e-12, 1e-9 * float(tolerance))

    def cannot_close(loop):
        return (ratios_cannot_close if ratios else sums_cannot_close)(walk(rows, loop), tolerance)

    assert all(map(cannot_close, repair.witnesses))
    at_identity = np.abs(claims - int(ratios)).reshape(len(rows), -1).max(axis=1) <= tolerance
    check_costs(repair, solution, weights, at_identity)
    check_chains(rw, repair, solution, rows, weights, None, None, cannot_close)
    return repair


def sums_cannot_close(steps, tolerance):
    coordinates = [
        [Fraction(str(x)) * (1 if forward else -1) for x in np.ravel(d)] for d, forward in steps
    ]
    return any(
        abs(sum(coordinate)) > len(steps) * tolerance
        for coordinate in zip(*coordinates, strict=True)
    )


def ratios_cannot_close(steps, tolerance):
    """Each claim is its true ratio times a factor within the tolerance of 1."""
    closure = prod(Fraction(str(d)) ** (1 if forward else -1) for d, forward in steps)
    along = sum(forward for _, forward in steps)
    low, high, against = 1 - tolerance, 1 + tolerance, len(steps) - along
    return not low**along / high**against <= closure <= high**along / low**against


def walk(rows, loop):
    """A witness's claims, each with whether it points along the loop."""
    end, here, first = rows[loop[0]][1], *rows[loop[0]][::2]
    steps = [(first, False)]
    for row in loop[1:]:
        a, b, d = rows[row]
        assert here in (a, b)
        steps.append((d, here == a))
        here = b if here == a else a
    assert here == end
    return steps


def check_costs(repair, solution, weights, holds_at_identity):
    wrong, count = repair.wrong.tolist(), len(repair.kept)
    assert wrong == np.flatnonzero(~repair.kept).tolist()
    assert plain(repair.corrections) == plain(repair.corrected[repair.wrong])
    assert bool(repair.witnesses) == bool(wrong)
    if weights is None:
        assert type(repair.cost) is type(repair.at_least) is int
        assert repair.shares.tolist() == [1] * repair.at_least
    weights = np.ones(count) if weights is None else np.asarray(weights, float)
    assert repair.at_least <= repair.cost == fsum(weights[wrong])
    assert repair.at_least == pytest.approx(fsum(repair.shares), rel=1e-12)
    assert repair.cost <= fsum(weights[solution.conflicts])
    assert repair.cost <= fsum(weights[~np.array(holds_at_identity, bool)])
    carried = [0] * count
    for loop, share in zip(repair.witnesses, repair.shares.tolist(), strict=True):
        assert share > 0
        assert repair.kept[loop].tolist() == [False] + [True] * (len(loop) - 1)
        for row in loop:
            carried[row] += Fraction(share)
    assert all(map(Fraction.__le__, map(Fraction, carried), weights.tolist()))


def check_chains(rw, repair, solution, rows, weights, invert, holding, cannot_close=None):
    """For tables of up to 60 rows. Under a tolerance, test_replacements.py checks the rivals."""
    if len(rows) > 60:
        return
    everything = set(range(len(rows)))
    kept, scores = everything - set(repair.wrong.tolist()), {}

    def distance(i, through):
        graph = nx.Graph([rows[row][:2] for row in through - {i}])
        graph.add_nodes_from(rows[i][:2])
        return nx.single_source_shortest_path_length(graph, rows[i][0]).get(rows[i][1])

    def outvoted(i):
        """The kept rows that a move of one of the row's keys would break, for no loss of weight."""
        for key in set(rows[i][:2]) if rows[i][0] != rows[i][1] else ():
            voters = {j for j in everything - set(repair.unchecked) if rows[j][:2].count(key) == 1}
            gained, lost = holding(i, key, voters) - kept, kept & voters
            gain, loss = (
                fsum(1 if weights is None else weights[j] for j in x) for x in (gained, lost)
            )
            yield from lost if gain >= loss * (1 - 1e-12) else ()

    assert repair.unchecked.tolist() == [i for i in sorted(kept) if distance(i, everything) is None]
    for i, (here, end, _) in enumerate(rows):
        rivals = []
        if distance(i, kept) is None:
            assert i in kept
            with pytest.raises(rw.Unrelated):
                repair.explain(i)
        else:
            steps = repair.explain(i)
            if cannot_close and i not in kept:
                assert cannot_close([i, *(step.row for step in steps)])
            else:
                assert len(steps) == distance(i, kept)
            for row, a, b, d in steps:
                assert row in kept - {i}
                assert a == here
                assert (a, b) in (rows[row][:2], rows[row][1::-1])
                if invert:
                    assert d == (rows[row][2] if a == rows[row][0] else invert(rows[row][2]))
                here = b
            assert here == end
            if i not in kept:
                bridges = {s.row for s in steps if distance(i, kept - {s.row}) is None}
                assert weights is None or all(weights[i] <= weights[row] for row in bridges)
                others = outvoted(i) if holding else kept & set(repair.rivals(i).tolist())
                rivals = sorted({*bridges, *others})
                scores |= {i: 1 if rivals else 2} | dict.fromkeys(rivals, 1)
        assert repair.rivals(i).tolist() == rivals
    if weights is None:
        assert solution.suspects() == sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))


def lowest_elements(solution):
    return np.unique(solution.labels, return_index=True)[1]


def least_tolerance(n, a, b, d):
    """The smallest error for each row under which all agree, by a linear program."""
    matrix, ones = incidence(n, a, b).toarray(), np.ones((len(a), 1))
    limits = np.block([[matrix, -ones], [-matrix, -ones]])
    return linprog(np.r_[np.zeros(n), 1], limits, np.r_[d, np.negative(d)], bounds=(None, None)).fun
