"""One level of the multilevel search: elements, their values, and the weighted arcs between them.

An arc `(to, weight, claim)` proposes the value `combine(values[to], claim)` to its element, and is
*violated* if the element has another. Each row is two arcs, one at either end. A coarser level has
an element for each cluster of this one. Its value is a shift of the whole cluster, so a move there
changes the violated weight here by just as much.

Nothing here hashes or orders values, so any group will do, and equal groups give equal moves.
Weights are added in the order of the arcs, one at a time, so that C rounds just the same.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import frexp
from operator import eq, xor
from typing import Any

from .._base.arrays import object_array
from .._base.lazy import Array, np
from .._graphs.reproducible import scramble

# The first two bound the work at a hub, and change nothing for an element of up to 16 arcs.
CANDIDATES = 32  # proposals that are counted at once for one element
BUNDLES = 16  # violated arcs between two clusters that a further one is compared with
GREEDY_SWEEPS = 32  # Sweeps nearly always settle within ten.
LARGEST_AGGREGATE = 64  # elements in one cluster, beyond which it attracts no more
BASE_SCORE = 16  # Preference and a random draw each add up to 1. With more, meshes come out worse.

InArc = tuple[int, float, Any]  # an arc, as the element that it leads into lists it
Proposal = tuple[float, Any]  # a weight and a value


@dataclass(frozen=True)
class Operations:
    identity: Any
    combine: Callable[[Any, Any], Any]
    invert: Callable[[Any], Any]
    agree: Callable[[Any, Any], bool]
    # Where values that merely lie close agree: the weighted mean of proposals near a value.
    mean: Callable[[Any, list[Proposal]], Any] | None = None


class Level:
    """`links` has each element's arcs, and `state` its value. `arcs` is their number."""

    __slots__ = "arcs", "arithmetic", "cluster", "links", "n", "state"

    def __init__(self, arithmetic: Operations, links: list[list[InArc]], values: list[Any]) -> None:
        self.arithmetic, self.links, self.state = arithmetic, links, values
        self.n, self.arcs = len(links), sum(map(len, links))
        self.cluster: list[int] = []

    def values(self) -> Array:
        """Copy the elements' values."""
        return object_array(self.state)

    def restore(self, values: Array) -> None:
        """Set the values to ones that `values` gave."""
        self.state = list(values)

    def relax(self, random_sweeps: int, temperature: float, seed: int) -> int:
        """Move each element in turn to its heaviest proposal, and return the number of moves.

        In the first `random_sweeps`, a coin settles ties, and a move that loses weight is taken by
        the Metropolis rule, at a `temperature` that falls to 0. Then only gains are taken, until
        none is left (iterated conditional modes).
        """
        return self._sweep(random_sweeps, temperature, seed, by_row_order=False)

    def favour_earlier_rows(self) -> None:
        """Where an element has two proposals of equal weight, take that of the earlier row."""
        self._sweep(0, 0.0, 0, by_row_order=True)

    def recentre(self) -> None:
        """Move each element to the mean of the proposals that agree with it (mean shift)."""
        agree, mean = self.arithmetic.agree, self.arithmetic.mean
        assert mean
        for x, own in enumerate(self.state):
            if near := [each for each in self._proposals(x) if agree(each[1], own)]:
                self.state[x] = mean(own, near)

    def violations(self) -> Array:
        """Add up the weight of each element's violated arcs."""
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        totals = [0.0] * self.n
        for x, (own, links) in enumerate(zip(state, self.links, strict=True)):
            for to, weight, claim in links:
                if not agree(combine(state[to], claim), own):
                    totals[x] += weight
        return np.array(totals)

    def coarsen(self, aggregate: bool, penalty: float, seed: int) -> Level:
        """Build the next level. Arcs that are violated weigh `penalty` times as much there.

        Clusters are mostly pairs (heavy-edge matching), or with `aggregate`, larger stars.
        """
        clusters = self._gather(aggregate, seed)
        links = [self._bundles(members, penalty) for members in clusters]
        return Level(self.arithmetic, links, [self.arithmetic.identity] * len(links))

    def follow(self, coarse: Level) -> None:
        """Shift each element as its cluster has shifted."""
        for x, cluster in enumerate(self.cluster):
            if cluster >= 0:
                self.state[x] = self.arithmetic.combine(coarse.state[cluster], self.state[x])

    def _sweep(self, random_sweeps: int, temperature: float, seed: int, by_row_order: bool) -> int:
        """Visit the unsettled elements in turn, sweep after sweep, and count the moves."""
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        unsettled, moves = [True] * self.n, 0
        for sweep in range(random_sweeps + GREEDY_SWEEPS):
            moves_before, is_random = moves, sweep < random_sweeps
            heat = temperature * (random_sweeps - sweep) / random_sweeps if is_random else 0.0
            for x, links in enumerate(self.links):
                if not unsettled[x]:
                    continue
                own, held, violated, others = state[x], 0.0, 0.0, []
                for to, weight, claim in links:
                    if agree(proposal := combine(state[to], claim), own):
                        held += weight
                    else:
                        violated += weight
                        others.append((weight, proposal))
                unsettled[x] = bool(heat and others)
                if not others:
                    continue
                draw = scramble(seed + (sweep << 32) + x) if is_random else 0
                # The unit of temperature is a violated arc's mean weight, so that it suits any.
                # Metropolis's rule takes a loss with probability 2**(-loss / temperature), which
                # is to take any loss below the temperature times an exponential variate.
                affordable = heat * violated / len(others) * _exponential(draw) if heat else 0.0
                if held - violated > affordable:
                    continue
                other = self._heaviest(others, draw >> 1)
                offered = 0.0
                for weight, proposal in self._proposals(x) if self.arithmetic.mean else others:
                    if agree(proposal, other):
                        offered += weight
                if offered != held:
                    wins = held - offered < affordable
                else:
                    wins = self._comes_first(x, other) if by_row_order else bool(draw & 1)
                if wins:
                    state[x] = other
                    moves += 1
                    for to, _, _ in links:
                        unsettled[to] = True
            if moves == moves_before and not heat:
                break
        return moves

    def _proposals(self, x: int) -> list[Proposal]:
        """List the values that the arcs of `x` propose to it, with their weights."""
        state, combine = self.state, self.arithmetic.combine
        return [(weight, combine(state[to], claim)) for to, weight, claim in self.links[x]]

    def _heaviest(self, proposals: list[Proposal], turn: int) -> Any:
        """Find the value with the most weight. `turn` settles a tie.

        The weights are counted in bounded space (Metwally and others' Space-Saving).
        """
        agree = self.arithmetic.agree
        candidates: list[Any] = []
        counts: list[float] = []
        for weight, proposal in proposals:
            for slot, candidate in enumerate(candidates):
                if agree(proposal, candidate):
                    counts[slot] += weight
                    break
            else:
                if len(candidates) < CANDIDATES:
                    candidates.append(proposal)
                    counts.append(weight)
                else:
                    slot = counts.index(min(counts))
                    candidates[slot] = proposal
                    counts[slot] += weight
        slot, most = turn % len(counts), max(counts)
        return candidates[slot if counts[slot] == most else counts.index(most)]

    def _comes_first(self, x: int, other: Any) -> bool:
        """Tell whether an arc for the `other` value comes before any for the present one."""
        for _, proposal in self._proposals(x):
            if self.arithmetic.agree(proposal, self.state[x]):
                return False
            if self.arithmetic.agree(proposal, other):
                return True
        return False

    def _gather(self, aggregate: bool, seed: int) -> list[list[int]]:
        """Join each element to the neighbour at the end of a heavy arc that is not violated.

        It prefers one that is still alone or, to `aggregate`, one that is not. That preference
        and a random draw together add up to an eighth to an arc's score, which is its weight.
        """
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        cluster = self.cluster = [-1] * self.n
        clusters: list[list[int]] = []
        for x, links in enumerate(self.links):
            if cluster[x] >= 0 or not links:
                continue
            partner, best = x, 0.0
            for to, weight, claim in links:
                if not agree(combine(state[to], claim), state[x]):
                    continue
                if cluster[to] < 0:
                    preferred = not aggregate
                else:
                    preferred = aggregate and len(clusters[cluster[to]]) < LARGEST_AGGREGATE
                # In units of 2**-32: the base, 1 for the preference, and a draw below 1.
                factor = ((BASE_SCORE + preferred) << 32) + scramble(seed + (x << 32) + to)
                score = weight * factor
                if score > best:
                    partner, best = to, score
            if cluster[partner] < 0:
                cluster[partner] = len(clusters)
                clusters.append([] if partner == x else [partner])
            cluster[x] = cluster[partner]
            clusters[cluster[x]].append(x)
        return [sorted(members) for members in clusters]

    def _bundles(self, members: list[int], penalty: float) -> list[InArc]:
        """List one cluster's arcs to the others. A *bundle* sums those that say the same."""
        state, cluster, arithmetic = self.state, self.cluster, self.arithmetic
        agree, combine, mean = arithmetic.agree, arithmetic.combine, arithmetic.mean
        bundles: list[list[Any]] = []
        satisfied: dict[int, list[Any]] = {}
        violated: dict[int, list[list[Any]]] = {}
        for x in members:
            undone, home = arithmetic.invert(state[x]), cluster[x]
            for neighbour, weight, claim in self.links[x]:
                to = cluster[neighbour]
                if to == home or to < 0:
                    continue
                shift = combine(combine(state[neighbour], claim), undone)
                fresh = [to, weight, shift]
                if agree(shift, arithmetic.identity):
                    bundle = satisfied.setdefault(to, fresh)
                else:
                    fresh[1] *= penalty
                    known = violated.setdefault(to, [])
                    for bundle in known[: -BUNDLES - 1 : -1]:
                        if agree(shift, bundle[2]):
                            break
                    else:
                        known.append(bundle := fresh)
                if bundle is fresh:
                    bundles.append(fresh)
                    continue
                if mean:
                    bundle[2] = mean(bundle[2], [(bundle[1], bundle[2]), (fresh[1], shift)])
                bundle[1] += fresh[1]
        return [(to, weight, shift) for to, weight, shift in bundles]


class WordLevel(Level):
    """A finest level of words that start at 0, and add modulo `modulus`, or by XOR if it is 0.

    The modulus 2**64 is for measurements, which may have several coordinates and a reach.
    """

    def __init__(
        self, modulus: int, n: int, a: Array, b: Array, claims: Array, weights: Array | None
    ) -> None:
        self.modulus, self.dims = modulus, claims.shape[1]
        arithmetic = _words(modulus, self.dims, 0)
        links = links_of(arithmetic, n, a, b, self._unpacked(claims), weights)
        super().__init__(arithmetic, links, [arithmetic.identity] * n)

    def set_reach(self, reach: int) -> None:
        """Let values agree if they lie this close in every coordinate."""
        self.arithmetic = _words(self.modulus, self.dims, reach)

    def values(self) -> Array:
        return np.array(self.state, np.uint64).reshape(self.n, self.dims)

    def restore(self, values: Array) -> None:
        self.state = self._unpacked(values)

    def _unpacked(self, column: Array) -> list[Any]:
        """Turn a table of words into integers, or into tuples of them."""
        return list(column[:, 0].tolist() if self.dims == 1 else map(tuple, column.tolist()))


def links_of(
    arithmetic: Operations, n: int, a: Array, b: Array, claims: list[Any], weights: Array | None
) -> list[list[InArc]]:
    """List each element's arcs, in the order of their rows."""
    links: list[list[InArc]] = [[] for _ in range(n)]
    each_weight = [1.0] * len(a) if weights is None else weights.tolist()
    for x, y, claim, weight in zip(a.tolist(), b.tolist(), claims, each_weight, strict=True):
        if x != y:
            links[y].append((x, weight, claim))
            links[x].append((y, weight, arithmetic.invert(claim)))
    return links


def _exponential(draw: int) -> float:
    """Turn 32 random bits into an exponential variate: about `-log2(u)` for a uniform `u`."""
    mantissa, exponent = frexp(draw + 1)
    # u = mantissa * 2**(exponent - 32), and between ½ and 1, log2(m) is about 2 m - 2.
    return 34 - exponent - 2 * mantissa


def _words(modulus: int, dims: int, reach: int) -> Operations:
    """Make the arithmetic of words, in which values that lie within `reach` agree."""
    if not modulus:
        return Operations(0, xor, lambda x: x, eq)
    word = Operations(0, lambda x, y: (x + y) % modulus, lambda x: -x % modulus, eq)

    def close(x: int, y: int) -> bool:
        return (x - y + reach) % modulus <= 2 * reach

    def mean(centre: int, near: list[Proposal]) -> int:
        moment = total = 0.0
        for weight, value in near:
            moment += weight * ((value - centre + modulus // 2) % modulus - modulus // 2)
            total += weight
        return (centre + int(moment / total)) % modulus

    if dims == 1:
        return replace(word, agree=close, mean=mean) if reach else word
    return Operations(
        (0,) * dims,
        lambda x, y: tuple(map(word.combine, x, y)),
        lambda x: tuple(map(word.invert, x)),
        lambda x, y: all(map(close, x, y)),
        lambda centre, near: tuple(
            mean(centre[dim], [(weight, value[dim]) for weight, value in near])
            for dim in range(dims)
        ),
    )
