"""One level of the multilevel vote: elements, their values, and the weighted arcs between them.

An arc `(to, weight, claim)` asks its element to take the value `combine(values[to], claim)`.
Nothing here hashes or orders values, so any group will do, and equal groups give equal moves.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import eq, xor
from typing import Any

import numpy as np

from .._columns.results import Array
from .scramble import scramble

# What an element does when another value has as much support as its own: stay; side with the
# earlier row; or toss a coin. A kick also moves a quarter of those with any dissent, at a loss.
STAY, EARLIEST, SHAKE, KICK = range(4)
# Where clusters grow large at once: nowhere, at elements with no dissent, or everywhere.
NOWHERE, AT_PEACE, EVERYWHERE = range(3)

CANDIDATES = 32  # values counted at once for one element
BUNDLES = 16  # arcs between two clusters that a further one is compared with
SWEEPS = 32
SHAKEN_SWEEPS = 2
GREEDY_SIZE = 64

Arc = tuple[int, int, Any]


@dataclass(frozen=True)
class Arithmetic:
    identity: Any
    combine: Callable[[Any, Any], Any]
    invert: Callable[[Any], Any]
    agree: Callable[[Any, Any], bool]
    # Where values that merely lie close agree: the mean of `(weight, value)`s near a value.
    mean: Callable[[Any, list[tuple[int, Any]]], Any] | None = None


class Level:
    n = arcs = 0

    def __init__(self, arithmetic: Arithmetic, links: list[list[Arc]], values: list[Any]) -> None:
        self.arithmetic, self.links, self.state = arithmetic, links, values
        self.n, self.arcs = len(links), sum(map(len, links))
        self.cluster: list[int] = []

    def values(self) -> Any:
        return self.state[:]

    def restore(self, values: Any) -> None:
        self.state = values[:]

    def vote(self, ties: int, salt: int) -> int:
        """Move elements to the value with most support, until none moves. Returns the moves."""
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        unsettled, moves = [True] * self.n, 0
        for sweep in range(SWEEPS):
            before = moves
            if ties >= SHAKE and sweep:
                ties = SHAKE if sweep < SHAKEN_SWEEPS else STAY
            for x, links in enumerate(self.links):
                if not unsettled[x]:
                    continue
                unsettled[x] = False
                own, held, against, others = state[x], 0, 0, []
                for to, weight, claim in links:
                    if agree(proposal := combine(state[to], claim), own):
                        held += weight
                    else:
                        against += weight
                        others.append((weight, proposal))
                if not against:
                    continue
                chance = scramble(salt + (sweep << 32) + x) if ties >= SHAKE else 0
                kicked = ties == KICK and chance >> 30 == 0
                if held + (ties == STAY) > against and not kicked:
                    continue
                rival = self._challenger(others, chance >> 1)
                asked = self._proposals(x) if self.arithmetic.mean else others
                offered = sum(weight for weight, proposal in asked if agree(proposal, rival))
                wins = offered > held
                if offered == held:
                    wins = self._comes_first(x, rival) if ties == EARLIEST else bool(chance & 1)
                if wins or kicked:
                    state[x] = rival
                    moves += 1
                    for to, _, _ in links:
                        unsettled[to] = True
            if moves == before:
                break
        return moves

    def smooth(self) -> None:
        """Move each element to the mean of the arcs that agree with it."""
        agree, mean = self.arithmetic.agree, self.arithmetic.mean
        assert mean
        for x, own in enumerate(self.state):
            if near := [each for each in self._proposals(x) if agree(each[1], own)]:
                self.state[x] = mean(own, near)

    def dissent(self) -> int:
        """The weight of the statements that disagree."""
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        against = sum(
            weight
            for own, links in zip(state, self.links, strict=True)
            for to, weight, claim in links
            if not agree(combine(state[to], claim), own)
        )
        return against // 2

    def coarsen(self, haste: int, boost: int, salt: int) -> Level:
        """The level whose elements are clusters of these, and whose values are their shifts.

        Arcs that disagree count `boost` times there.
        """
        clusters = self._gather(haste, salt)
        links = [self._bundles(members, boost) for members in clusters]
        return Level(self.arithmetic, links, [self.arithmetic.identity] * len(links))

    def follow(self, coarse: Level) -> None:
        """Shift each element as its cluster has shifted."""
        for x, cluster in enumerate(self.cluster):
            if cluster >= 0:
                self.state[x] = self.arithmetic.combine(coarse.state[cluster], self.state[x])

    def _proposals(self, x: int) -> list[tuple[int, Any]]:
        state, combine = self.state, self.arithmetic.combine
        return [(weight, combine(state[to], claim)) for to, weight, claim in self.links[x]]

    def _challenger(self, proposals: list[tuple[int, Any]], turn: int) -> Any:
        """The heaviest proposal, counted in bounded space (Metwally, Agrawal and El Abbadi)."""
        agree = self.arithmetic.agree
        candidates: list[Any] = []
        counts: list[int] = []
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

    def _comes_first(self, x: int, rival: Any) -> bool:
        for _, proposal in self._proposals(x):
            if self.arithmetic.agree(proposal, self.state[x]):
                return False
            if self.arithmetic.agree(proposal, rival):
                return True
        return False

    def _gather(self, haste: int, salt: int) -> list[list[int]]:
        """Join each element to the neighbour at the end of its heaviest agreeing arc.

        Among equals it takes one that is still alone or, in haste, one that is not.
        """
        state, agree, combine = self.state, self.arithmetic.agree, self.arithmetic.combine
        cluster = self.cluster = [-1] * self.n
        clusters: list[list[int]] = []
        for x, links in enumerate(self.links):
            if cluster[x] >= 0 or not links:
                continue
            partner, best = x, 0
            agreeing = [link for link in links if agree(combine(state[link[0]], link[2]), state[x])]
            greedy = haste == EVERYWHERE or (haste == AT_PEACE and len(agreeing) == len(links))
            for to, weight, _ in agreeing:
                if cluster[to] < 0:
                    preferred = not greedy
                else:
                    preferred = greedy and len(clusters[cluster[to]]) < GREEDY_SIZE
                rank = 2 * weight + preferred
                if rank >= best >> 32:
                    appeal = rank << 32 | scramble(salt + (x << 32) + to)
                    if appeal > best:
                        partner, best = to, appeal
            if cluster[partner] < 0:
                cluster[partner] = len(clusters)
                clusters.append([] if partner == x else [partner])
            cluster[x] = cluster[partner]
            clusters[cluster[x]].append(x)
        return [sorted(members) for members in clusters]

    def _bundles(self, members: list[int], boost: int) -> list[Arc]:
        """One cluster's arcs to the others, with those that say the same summed."""
        state, cluster, arithmetic = self.state, self.cluster, self.arithmetic
        agree, combine, mean = arithmetic.agree, arithmetic.combine, arithmetic.mean
        bundles: list[list[Any]] = []
        agreeing: dict[int, list[Any]] = {}
        disagreeing: dict[int, list[list[Any]]] = {}
        for x in members:
            undone, home = arithmetic.invert(state[x]), cluster[x]
            for neighbour, weight, claim in self.links[x]:
                to = cluster[neighbour]
                if to == home or to < 0:
                    continue
                shift = combine(combine(state[neighbour], claim), undone)
                fresh = [to, weight, shift]
                if agree(shift, arithmetic.identity):
                    bundle = agreeing.setdefault(to, fresh)
                else:
                    fresh[1] *= boost
                    known = disagreeing.setdefault(to, [])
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

    The modulus 2**64 is for measurements, which may have several lanes and a reach.
    """

    def __init__(self, modulus: int, n: int, a: Array, b: Array, claims: Array) -> None:
        self.modulus, self.lanes = modulus, claims.shape[1]
        arithmetic = _words(modulus, self.lanes, 0)
        links = links_of(arithmetic, n, a, b, self._unpacked(claims))
        super().__init__(arithmetic, links, [arithmetic.identity] * n)

    def set_reach(self, reach: int) -> None:
        """Let values agree if they lie this close in every lane."""
        self.arithmetic = _words(self.modulus, self.lanes, reach)

    def values(self) -> Array:
        return np.array(self.state, np.uint64).reshape(self.n, self.lanes)

    def restore(self, values: Array) -> None:
        self.state = self._unpacked(values)

    def _unpacked(self, column: Array) -> list[Any]:
        return list(column[:, 0].tolist() if self.lanes == 1 else map(tuple, column.tolist()))


def links_of(
    arithmetic: Arithmetic, n: int, a: Array, b: Array, claims: list[Any]
) -> list[list[Arc]]:
    """Each element's arcs, in the order of their rows."""
    links: list[list[Arc]] = [[] for _ in range(n)]
    for x, y, claim in zip(a.tolist(), b.tolist(), claims, strict=True):
        if x != y:
            links[y].append((x, 1, claim))
            links[x].append((y, 1, arithmetic.invert(claim)))
    return links


def _words(modulus: int, lanes: int, reach: int) -> Arithmetic:
    if not modulus:
        return Arithmetic(0, xor, lambda x: x, eq)
    word = Arithmetic(0, lambda x, y: (x + y) % modulus, lambda x: -x % modulus, eq)

    def close(x: int, y: int) -> bool:
        return (x - y + reach) % modulus <= 2 * reach

    def mean(centre: int, near: list[tuple[int, int]]) -> int:
        pull = total = 0
        for weight, value in near:
            pull += weight * ((value - centre + modulus // 2) % modulus - modulus // 2)
            total += weight
        return (centre + (pull // total if pull >= 0 else -(-pull // total))) % modulus  # as C

    if lanes == 1:
        return replace(word, agree=close, mean=mean) if reach else word
    return Arithmetic(
        (0,) * lanes,
        lambda x, y: tuple(map(word.combine, x, y)),
        lambda x: tuple(map(word.invert, x)),
        lambda x, y: all(map(close, x, y)),
        lambda centre, near: tuple(
            mean(centre[lane], [(weight, value[lane]) for weight, value in near])
            for lane in range(lanes)
        ),
    )
