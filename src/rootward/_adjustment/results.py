"""What an `Adjustment` holds: its results, in the user's keys and units, and their stored form."""

from collections.abc import Hashable
from enum import Enum
from typing import Any, NamedTuple

from .._base.errors import unrelated
from .._base.lazy import Array, np
from .._base.pickles import expect, export_links, pack, stored_links, unpack
from .._base.threads import cached_property
from .._graphs.rivals import Rivals, Votes
from .._tables.known import KnownKeys
from .._tables.result_table import Keys, ResultTable
from . import criterion
from .fit import within_period
from .measurements import Measurements
from .network import networks_of
from .normal_equations import Factored, Iterated, normal_equations
from .readings import plain_readings


class Failure(Enum):
    """Why a set has not passed, gravest first."""

    DOUBTFUL_FIXED = "a fixed value is doubtful"
    SLIPPED = "too noisy for the period"
    NOISY = "noisier than sigma allows"
    FEW_LOOPS = "too few loops to rule out a sigma that is too small"


class Estimates(NamedTuple):
    """The fitted numbers. Only `errors`, `scores` and `redundancy` have no coordinates."""

    values: Array
    remainders: Array  # what floats leave out of the values
    errors: Array
    residuals: Array
    scores: Array  # These two mean nothing yet for a row on no loop of kept rows.
    redundancy: Array
    implied: Array  # per fixed key, the value that the rest imply; NaN unless it is doubtful


class SetResults(NamedTuple):
    """What was found of each set."""

    dof: Array
    scale: Array
    passed: Array
    noise: Array  # what the errors that `sigma` implies are multiplied by
    scale_of_all_rows: Array  # NaN if it was stored without


def pooled(scales: Array, dof: Array) -> float:
    """The scale of several sets together, or 1 if they have no degree of freedom."""
    total = dof.sum()
    return float(np.hypot.reduce(scales * np.sqrt(dof / total))) if total else 1.0


def renumbered(votes: Votes, rows: Array) -> Votes:
    """The votes with each row `i` as `rows[i]`, and without those for which that is -1."""
    wrong, kept = rows[votes.wrong], rows[votes.kept]
    ayes, noes = wrong >= 0, kept >= 0
    return Votes(wrong[ayes], votes.wrong_in[ayes], kept[noes], votes.kept_in[noes])


class AdjustmentCore:
    """The arrays behind an `Adjustment`, which words them for the user."""

    def __init__(
        self,
        given: Measurements,
        kept: Array,
        estimates: Estimates,
        sets: SetResults | None,
        votes: Votes,
        scale: float,
        exact: bool,
    ) -> None:
        self.given, self.kept, self.estimates = given, kept, estimates
        if sets is not None:
            self.sets = sets
        self.votes, self.scale, self.exact = votes, scale, exact
        self.width = given.d.floats.shape[1]

    @cached_property
    def rivals(self) -> Rivals:
        given, n = self.given, len(self.given.keys)
        elements = np.where(given.is_free, np.arange(n), n + given.labels).astype(np.int32)
        ends = elements[given.a], elements[given.b]
        return Rivals(2 * n, *ends, self.kept, lambda: self.votes)

    @cached_property
    def scores(self) -> Array:
        """Per row, its score: 0 if only wrong rows check it, and NaN if none does."""
        scores = self.estimates.scores.copy()
        scores[self.rivals.bridges.rows], scores[self.rivals.unchecked] = 0, np.nan
        return scores

    @cached_property
    def redundancy(self) -> Array:
        redundancy = np.where(self.kept, self._redundancy_as_fitted(), np.nan)
        redundancy[self.rivals.bridges.rows] = 0
        return redundancy

    def shaped(self, table: Array) -> Array:
        """Copy a table with a column for each coordinate into the shape of the user's `d`."""
        return np.array(table if self.given.is_vector else table[:, 0])

    def errors(self) -> Array:
        return self.shaped(self.estimates.errors[:, None].repeat(self.width, axis=1))

    def between(self, a: Array, b: Array) -> Array:
        """The differences that the values imply, from these keys to those."""
        values, remainders = self.estimates[:2]
        differences = (values[b] - values[a]) + (remainders[b] - remainders[a])
        return self.shaped(within_period(differences, self.given.period))

    def difference(self, a: Hashable, b: Hashable) -> tuple[Any, Any]:
        given = self.given
        ends = np.array([given.keys.number_of(a), given.keys.number_of(b)])
        sets = given.labels[ends]
        if sets[0] != sets[1]:
            if not np.isin(sets, given.labels[given.fixed]).all():
                raise unrelated(a, b)
            error = np.hypot(*self.estimates.errors[ends])
        elif ends[0] == ends[1] or not given.is_free[ends].any():
            error = 0
        else:
            all_equations, places = self._equations
            (which, x), (_, y) = places[ends].tolist()
            network = (equations := all_equations[which]).network
            unit = network.units[network.set_of_element[x]]
            error = self.sets.noise[sets[0]] * unit * equations.resistance(x, y) ** 0.5
        [value] = self.between(ends[:1], ends[1:])
        return (
            (value, np.full(self.width, error)) if given.is_vector else (float(value), float(error))
        )

    def summary(self) -> str:
        """The result in one line, for its `repr` and its plots."""
        found = (
            f"{np.count_nonzero(~self.kept)} of {len(self.kept)} rows wrong, scale {self.scale:.3g}"
        )
        if count := np.count_nonzero(~self.sets.passed):
            where = f" in {count} of {len(self.sets.dof)} sets" * (len(self.sets.dof) > 1)
            found += f", not passed{where}: {self.failures()[0].value}"
        if (scale := self.scale_of_all_rows()) is not None:
            found += f", scale {scale:.3g} with all rows"
        return found if self.exact else f"{found}, errors estimated"

    def failures(self) -> list[Failure]:
        """Each reason for which some set has not passed, gravest first."""
        sets, given = self.sets, self.given
        has_doubtful = np.isin(np.arange(len(sets.dof)), given.labels[given.fixed[self.doubtful]])
        is_noisy = ~criterion.passes_global_test(sets.scale, sets.dof)
        reasons = np.argmax([has_doubtful, np.isinf(sets.noise), is_noisy, ~sets.passed], axis=0)
        return [list(Failure)[reason] for reason in np.unique(reasons[~sets.passed])]

    def scale_of_all_rows(self) -> float | None:
        """The scale with no row dropped, of the sets that lost rows and have not passed, if any."""
        sets, given = self.sets, self.given
        lost = np.bincount(given.labels[given.a[~self.kept]], minlength=len(sets.dof))
        if not (shown := ~sets.passed & (lost > 0) & ~np.isnan(sets.scale_of_all_rows)).any():
            return None
        return pooled(sets.scale_of_all_rows[shown], (sets.dof + lost * self.width)[shown])

    @property
    def doubtful(self) -> Array:
        """The places in `given.fixed` of the doubtful values, in the order of their keys."""
        places = np.flatnonzero(~np.isnan(self.estimates.implied[:, 0]))
        return places[self.given.fixed[places].argsort()]

    def doubtful_fixed(self) -> dict[Hashable, Any]:
        keys = self.given.keys.tolist(self.given.fixed[self.doubtful])
        values = self.shaped(self.estimates.implied[self.doubtful])
        return dict(zip(keys, values if self.given.is_vector else values.tolist(), strict=True))

    def worst_first(self) -> Array:
        """The wrong rows, by descending score."""
        wrong = np.flatnonzero(~self.kept)
        return wrong[np.argsort(-self.scores[wrong], kind="stable")]

    def by_row(self) -> ResultTable:
        given = self.given
        return ResultTable(
            {
                "row": np.arange(len(self.kept)),
                "a": Keys(given.keys, given.a),
                "b": Keys(given.keys, given.b),
                "d": self.shaped(given.d.floats),
                "corrected": self.between(given.a, given.b),
                "status": self.rivals.statuses(),
                "residual": self.shaped(self.estimates.residuals),
                "score": self.scores,
                "redundancy": self.redundancy,
            }
        )

    def by_key(self) -> ResultTable:
        keys = self.given.keys
        return ResultTable(
            {
                "key": Keys(keys, np.arange(len(keys))),
                "set": self.given.labels,
                "value": self.shaped(self.estimates.values),
                "error": self.errors(),
            }
        )

    def by_set(self) -> ResultTable:
        dof, scale, passed, *_ = self.sets
        return ResultTable(
            {"set": np.arange(len(dof)), "dof": dof, "scale": scale, "passed": passed}
        )

    def export(self) -> dict[str, Any]:
        """The fields of a pickle. It holds the results too, so they never change on loading."""
        given = self.given
        floats = {"d": given.d.floats, "sigma": given.sigma, **self.estimates._asdict()}
        floats |= {"fixed_values": given.fixed_values.floats, "scores": self.scores}
        floats |= {"redundancy": self.redundancy}
        floats |= {"set_scales": self.sets.scale, "set_noises": self.sets.noise}
        floats |= {"set_scales_of_all_rows": self.sets.scale_of_all_rows}
        integers = {"fixed": given.fixed, "wrong": np.flatnonzero(~self.kept)}
        integers |= {"set_dof": self.sets.dof, "failed": np.flatnonzero(~self.sets.passed)}
        return {
            **export_links(len(given.keys), given.a, given.b),
            **{name: x if x is None else pack("d", x.ravel()) for name, x in floats.items()},
            **{name: pack("q", x.astype(np.int64)) for name, x in integers.items()},
            **given.keys.export(),
            "votes": [pack("q", x.astype(np.int64)) for x in self.votes],
            "coordinates": self.width if given.is_vector else None,
            "period": given.period,
            "scale": self.scale,
            "exact": self.exact,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "AdjustmentCore":
        """Load the fields that `export` gave, in this format or an older one."""

        def floats(name: str, *shape: int) -> Array:
            return np.array(unpack("d", state[name]), np.float64).reshape(shape)

        def later_floats(name: str, *shape: int) -> Array:
            """Read a field that formats 1 and 2 lack."""
            return floats(name, *shape) if name in state else np.full(shape, np.nan)

        def integers(stored: object) -> Array:
            return np.array(unpack("q", stored), np.int64)

        keys = KnownKeys.restored(state)
        n, *ends = stored_links(state)
        expect(n == len(keys), "the keys do not match the elements")
        (a, b), width = np.array(ends, np.int32), state["coordinates"] or 1
        expect(np.array_equal(np.union1d(a, b), np.arange(n)), "the keys do not match the rows")
        rows, fixed = len(a), integers(state["fixed"])
        kept = np.ones(rows, np.bool_)
        kept[integers(state["wrong"])] = False
        given = Measurements(
            *(keys, a, b, plain_readings(floats("d", rows, width))),
            is_vector=state["coordinates"] is not None,
            sigma=None if state["sigma"] is None else floats("sigma", rows),
            fixed=fixed,
            fixed_values=plain_readings(floats("fixed_values", len(fixed), width)),
            period=state["period"],
        )
        scale, residuals = float(state["scale"]), floats("residuals", rows, width)
        values, errors = floats("values", n, width), floats("errors", n)
        scores, exact = floats("scores", rows), bool(state["exact"])
        implied = later_floats("implied", len(fixed), width)
        if state["format"] == 1:
            estimates = Estimates(
                values, 0 * values, errors, residuals, scores, scores[:0], implied
            )
            return _OfFormat1(given, kept, estimates, None, Votes.none(), scale, exact)
        count = int(given.labels.max(initial=-1)) + 1
        passed = ~np.isin(np.arange(count), integers(state["failed"]))
        dof = integers(state["set_dof"]).reshape(count)
        scales, noises = floats("set_scales", count), floats("set_noises", count)
        sets = SetResults(
            dof, scales, passed, noises, later_floats("set_scales_of_all_rows", count)
        )
        remainders, redundancy = floats("remainders", n, width), floats("redundancy", rows)
        estimates = Estimates(values, remainders, errors, residuals, scores, redundancy, implied)
        return cls(
            given, kept, estimates, sets, Votes(*map(integers, state["votes"])), scale, exact
        )

    @cached_property
    def _equations(self) -> tuple[list[Factored | Iterated], Array]:
        """Each network's equations; and for each key, its network and its element there."""
        found = list(map(normal_equations, networks_of(self.given)))
        places = np.empty((len(self.given.keys), 2), np.int64)
        for which, equations in enumerate(found):
            network = equations.network
            equations.keep(self.kept[network.rows])
            places[network.keys, 0], places[network.keys, 1] = which, np.arange(network.n)
        return found, places

    def _redundancy_as_fitted(self) -> Array:
        return self.estimates.redundancy


class _OfFormat1(AdjustmentCore):
    """A result of pickle format 1, whose sets and redundancy are worked out when first read."""

    @cached_property
    def sets(self) -> SetResults:
        dof, scales = np.empty((2, self.given.labels.max(initial=-1) + 1))
        for network in networks_of(self.given):
            kept, residuals = self.kept[network.rows], self.estimates.residuals[network.rows]
            squares = network.totals(np.square(residuals).sum(axis=1) * kept / network.variances)
            dof[network.sets] = network.dof(kept)
            scales[network.sets] = network.scales(squares, dof[network.sets])
        passed = criterion.passes_global_test(scales, dof) | (self.given.sigma is None)
        noises = np.full(len(dof), self.scale)  # All its errors were multiplied by the one scale.
        return SetResults(dof.astype(np.int64), scales, passed, noises, np.full(len(dof), np.nan))

    def _redundancy_as_fitted(self) -> Array:
        redundancy = np.empty(len(self.kept))
        for equations in self._equations[0]:
            own = equations.network.variances
            redundancy[equations.network.rows] = own / (own + equations.variances().of_others)
        return redundancy
