"""One adjustment's results, in the user's keys and units. Nothing here needs SciPy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np

from .._base.errors import checked_row
from .._base.lazy import Array
from .._base.pickles import expect, export_links, pack, stored_links, unpack
from .._keys.known import KnownKeys
from .._repair.forests import Bridges
from .._repair.reports import statuses
from .._results.table import Keys, ResultTable
from .measurements import Measurements
from .network import Network


@dataclass
class AdjustmentOutcome:
    """`values` and `residuals` have a column for each coordinate."""

    network: Network
    kept: Array
    values: Array
    errors: Array
    residuals: Array
    scores: Array
    scale: float
    exact: bool

    def shaped(self, table: Array) -> Array:
        """A copy, with as many dimensions as the user's `d`."""
        return np.array(table if self.network.given.is_vector else table[:, 0])

    def shaped_errors(self) -> Array:
        return self.shaped(np.broadcast_to(self.errors[:, None], self.values.shape))

    def corrected(self) -> Array:
        given = self.network.given
        return within_period(self.values[given.b] - self.values[given.a], given.period)

    def unchecked(self) -> Array:
        return np.flatnonzero(~self.network.is_checked)

    def rivals(self, i: SupportsIndex) -> Array:
        network = self.network
        row = checked_row(i, network.rows)
        ends = int(network.a[row]), int(network.b[row])
        return np.array([] if self.kept[row] else self._bridges.between(*ends), np.int64)

    def summary(self) -> str:
        wrong, estimated = np.count_nonzero(~self.kept), "" if self.exact else ", errors estimated"
        return f"{wrong} of {len(self.kept)} rows wrong, scale {self.scale:.3g}{estimated}"

    def worst_first(self) -> Array:
        wrong = np.flatnonzero(~self.kept)
        return wrong[np.argsort(-self.scores[wrong], kind="stable")]

    def statuses(self) -> Any:
        unchecked = self.unchecked()
        rivals = np.setdiff1d(self._bridges.rows, unchecked, assume_unique=True)
        return statuses(self.kept, unchecked, rivals)

    def by_row(self) -> ResultTable:
        given = self.network.given
        return ResultTable(
            {
                "row": np.arange(len(self.kept)),
                "a": Keys(given.keys, given.a),
                "b": Keys(given.keys, given.b),
                "d": self.shaped(given.d),
                "corrected": self.shaped(self.corrected()),
                "status": self.statuses(),
                "residual": self.shaped(self.residuals),
                "score": self.scores,
            }
        )

    def by_key(self) -> ResultTable:
        keys = self.network.given.keys
        return ResultTable(
            {
                "key": Keys(keys, np.arange(len(keys))),
                "set": self.network.labels,
                "value": self.shaped(self.values),
                "error": self.shaped_errors(),
            }
        )

    def export(self) -> dict[str, Any]:
        """The fields of a pickle. It holds the results too, so they never change on loading."""
        given = self.network.given
        floats = {name: getattr(self, name) for name in ("values", "errors", "residuals", "scores")}
        floats |= {"d": given.d, "sigma": given.sigma, "fixed_values": given.fixed_values}
        return {
            **export_links(len(given.keys), given.a, given.b),
            **{name: x if x is None else pack("d", x.ravel()) for name, x in floats.items()},
            **given.keys.export(),
            "coordinates": self.network.width if given.is_vector else None,
            "fixed": pack("q", given.fixed),
            "period": given.period,
            "wrong": pack("q", np.flatnonzero(~self.kept).astype(np.int64)),
            "scale": self.scale,
            "exact": self.exact,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "AdjustmentOutcome":
        def floats(name: str, *shape: int) -> Array:
            return np.array(unpack("d", state[name]), np.float64).reshape(shape)

        keys = KnownKeys.restored(state)
        n, *ends = stored_links(state)
        expect(n == len(keys), "the keys do not match the elements")
        (a, b), width = np.array(ends, np.int32), state["coordinates"] or 1
        fixed, kept = np.array(unpack("q", state["fixed"]), np.int64), np.ones(len(a), np.bool_)
        kept[np.array(unpack("q", state["wrong"]), np.int64)] = False
        sigma = None if state["sigma"] is None else floats("sigma", len(a))
        given = Measurements(
            *(keys, a, b, floats("d", len(a), width), state["coordinates"] is not None, sigma),
            *(fixed, floats("fixed_values", len(fixed), width), state["period"]),
        )
        return cls(
            *(Network(given), kept, floats("values", n, width), floats("errors", n)),
            *(floats("residuals", len(a), width), floats("scores", len(a))),
            *(float(state["scale"]), bool(state["exact"])),
        )

    @cached_property
    def _bridges(self) -> Bridges:
        return self.network.bridges(self.kept)


def within_period(values: Array, period: float | None) -> Array:
    if period is None:
        return values
    wrapped = values % period
    return np.where(wrapped < period, wrapped, 0)  # A tiny negative number rounds up to the period.
