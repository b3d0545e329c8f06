"""Checks every promise of a `Repair` by brute force, with none of the package's arithmetic."""

from fractions import Fraction
from functools import reduce
from math import prod

import networkx as nx
import numpy as np
import pytest
from planted import incidence
from sample_groups import plain
from scipy.optimize import linprog


def check_exact(rw, solution, rows, arithmetic):
    repair = solution.repair()
    combine, invert = arithmetic.combine, arithmetic.invert
    values = plain(repair.values)
    implied = [combine(invert(values[a]), values[b]) for a, b, _ in rows]
    assert repair.wrong.tolist() == [i for i, row in enumerate(rows) if row[2] != implied[i]]
    assert plain(repair.corrected) == implied
    assert all(values[x] == arithmetic.identity for x in lowest_elements(solution))
    for loop in repair.witnesses:
        turned = [d if forward else invert(d) for d, forward in walk(rows, loop)]
        assert reduce(combine, turned) != arithmetic.identity
    check_structure(rw, solution, rows, invert)
    return repair


def check_measured(rw, solution, rows, tolerance, ratios=False):
    """`rows` hold numbers, or tuples of them, that floats resolve far below the tolerance."""
    repair, tolerance = solution.repair(), Fraction(str(tolerance))
    a, b = np.array([row[:2] for row in rows]).T
    claims, values = np.array([row[2] for row in rows], float), repair.values
    implied = values[b] / values[a] if ratios else values[b] - values[a]
    assert np.allclose(repair.corrected, implied, rtol=1e-9, atol=1e-7 * float(tolerance))
    errors = np.abs(claims - implied) / (np.abs(implied) if ratios else 1)
    assert np.delete(errors, repair.wrong, axis=0).max(initial=0) <= tolerance * (1 + 1e-8)
    assert (values[lowest_elements(solution)] == int(ratios)).all()
    for loop in repair.witnesses:
        assert (ratios_cannot_close if ratios else sums_cannot_close)(walk(rows, loop), tolerance)
    check_structure(rw, solution, rows, None)
    return repair


def sums_cannot_close(steps, tolerance):
    lanes = [
        [Fraction(str(x)) * (1 if forward else -1) for x in np.ravel(d)] for d, forward in steps
    ]
    return any(abs(sum(lane)) > len(steps) * tolerance for lane in zip(*lanes, strict=True))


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


def check_structure(rw, solution, rows, invert):
    repair = solution.repair()
    wrong = repair.wrong.tolist()
    assert wrong == sorted(set(wrong))
    assert len(repair.witnesses) == repair.at_least <= len(wrong) <= len(solution.conflicts)
    used = [row for loop in repair.witnesses for row in loop]
    assert len(used) == len(set(used))
    assert bool(used) == bool(wrong)
    assert plain(repair.corrections) == plain(repair.corrected[repair.wrong])
    if len(rows) <= 60:
        check_chains(rw, solution, rows, invert)


def check_chains(rw, solution, rows, invert):
    repair, everything = solution.repair(), set(range(len(rows)))
    kept, scores = everything - set(repair.wrong.tolist()), {}

    def distance(i, through):
        graph = nx.Graph([rows[row][:2] for row in through - {i}])
        graph.add_nodes_from(rows[i][:2])
        return nx.single_source_shortest_path_length(graph, rows[i][0]).get(rows[i][1])

    assert repair.unchecked.tolist() == [i for i in sorted(kept) if distance(i, everything) is None]
    for i, (here, end, _) in enumerate(rows):
        rivals = []
        if distance(i, kept) is None:
            assert i in kept
            with pytest.raises(rw.Unrelated):
                repair.explain(i)
        else:
            steps = repair.explain(i)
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
                rivals = sorted(s.row for s in steps if distance(i, kept - {s.row}) is None)
                scores |= {i: 1 if rivals else 2} | dict.fromkeys(rivals, 1)
        assert repair.rivals(i).tolist() == rivals
    assert solution.suspects() == sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))


def lowest_elements(solution):
    return np.unique(solution.labels, return_index=True)[1]


def least_tolerance(n, a, b, d):
    """The smallest error for each row under which all agree, by a linear program."""
    matrix, ones = incidence(n, a, b).toarray(), np.ones((len(a), 1))
    limits = np.block([[matrix, -ones], [-matrix, -ones]])
    return linprog(np.r_[np.zeros(n), 1], limits, np.r_[d, np.negative(d)], bounds=(None, None)).fun
