"""`audit --sigma`: the blunders among noisy rows. Ratios are adjusted as their logarithms."""

from fractions import Fraction
from typing import Any

import numpy as np

from ... import Adjustment, adjust
from ..tables.columns import Array
from ..tables.files import TableFiles
from ..terminal import InputError
from ..wording import quoted
from .findings import Findings
from .measures import Ratios
from .overflow import naming_refusals
from .request import Noise
from .statements import StatementTable

_LEAST_NOISE = 1e-12  # of the largest number. Less is the fit's own rounding, and is not shown.


class Adjusted(Findings):
    result: Adjustment

    def __init__(self, files: TableFiles, statements: StatementTable, noise: Noise) -> None:
        self.noise, self.is_ratio = noise, isinstance(statements.kind, Ratios)
        d = [self._additive(numbers.floats()) for numbers in statements.rows.d]
        sigma = float(noise.sigma) if noise.sigma else statements.rows.measure
        arguments = statements.arguments(d)
        if noise.column:
            arguments["data"]["sigma"] = sigma
        with naming_refusals(files.name):
            result = adjust(
                **arguments,
                sigma="sigma" if noise.column else sigma,
                fixed=self._fixed_values(files.name, statements) or None,
                period=float(noise.period) if noise.period else None,
            )
        super().__init__(files, statements, result)
        # Numbers are shown to a tenth of a typical row's noise, as they are of a tolerance.
        typical = result.scale * (1 if sigma is None else float(np.median(sigma)))
        self.kind = self.kind.within(Fraction(max(typical, _LEAST_NOISE * (np.abs(d).max() or 1))))

    def key_columns(self) -> dict[str, Array]:
        values, errors = self._plain(self.result.values), self.result.errors
        return {"value": values, "error": values * errors if self.is_ratio else errors}

    def error_text(self, row: int) -> str:
        claimed, corrected = self.statements.claim(row), self.corrections[row]
        if self.noise.period:  # 359 is off from 1 by 2.
            claimed = (self.result.corrected[row] + self.result.residuals[row]).tolist()
        size = self.kind.error_text(claimed, corrected)
        return f"{size}: {self.result.scores[row]:,.1f} standard deviations"

    def _corrected(self) -> Array:
        return self._plain(self.result.corrected[self.wrong])

    def _error(self, row: int) -> Any:
        return self.result.scores[row]

    def _additive(self, numbers: Array) -> Array:
        return np.log(numbers) if self.is_ratio else numbers

    def _plain(self, numbers: Array) -> Array:
        """Raises OverflowError."""
        with np.errstate(over="ignore", under="ignore"):
            plain = np.exp(numbers) if self.is_ratio else numbers
        if not np.isfinite(plain).all() or (self.is_ratio and not plain.all()):
            raise OverflowError
        return plain

    def _fixed_values(self, name: str, statements: StatementTable) -> dict[Any, Any]:
        """Under --by, a key is fixed for each value in whose rows it stands."""
        rows, fixed = statements.rows, dict[Any, Any]()
        for key, coordinates in self.noise.fixed.items():
            has_key = rows.a.among([key]) | rows.b.among([key])
            if not has_key.any():
                raise InputError(name, None, f"--fix names {quoted(key)}, which is in no row")
            value = self._additive(np.array(coordinates, np.float64)).squeeze().tolist()
            if rows.by is None:
                fixed[key] = value
            else:
                fixed |= {(by, key): value for part in rows.by.kept(has_key).parts() for by in part}
        return fixed
