"""`audit` without --sigma: the fewest or lightest rows to change."""

from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ... import Repair, Solution
from ..tables.columns import Array
from ..tables.files import TableFiles
from ..terminal import Progress
from .figures import magnitude
from .findings import Findings
from .measures import Offsets
from .overflow import check_digits, naming_refusals
from .statements import StatementTable

_FLOAT_STEPS = 2.0**48  # This many tolerances from zero, floats are a sixteenth of one apart.
_PLACES_BELOW_TOLERANCE = 10  # as many as are written of a float


class Repaired(Findings):
    result: Repair

    def __init__(
        self,
        files: TableFiles,
        statements: StatementTable,
        solution: Solution,
        unit: Fraction | None,
    ) -> None:
        """If there is a `unit`, the solution counts in whole numbers of it."""
        with naming_refusals(files.name):
            result = solution.repair(statements.rows.measure)
        super().__init__(files, statements, result)
        self._solution, self._unit = solution, unit

    def key_columns(self) -> dict[str, Array]:
        if self.needs_fractions:
            return {"value": self._exact_values}
        return {"value": self._in_own_units(self.result.values)}

    @cached_property
    def needs_fractions(self) -> bool:
        """Whether the values are too large for floats to show the tolerance."""
        kind = self.kind.scalar
        if not (isinstance(kind, Offsets) and kind.tolerance):
            return False
        return bool(abs(self.result.values).max() / _FLOAT_STEPS > kind.tolerance)

    @cached_property
    def _exact_values(self) -> Array:
        """Without the digits that are only the fit's rounding."""
        places = _PLACES_BELOW_TOLERANCE - magnitude(self.kind.tolerance)
        return np.asarray(np.frompyfunc(round, 2, 1)(self.result.exact_values, places))

    def _corrected(self) -> Array:
        if not self.needs_fractions:
            return self._in_own_units(self.result.corrections)
        a, b = self._solution.elements[self.wrong].T
        return np.asarray(self._exact_values[b] - self._exact_values[a])

    def _in_own_units(self, values: Array) -> Array:
        return values if self._unit is None else np.asarray(values.astype(object) * self._unit)

    def _error(self, row: int) -> Any:
        return self.kind.error(self.statements.claim(row), self.corrections[row])

    def _chain(self, row: int) -> list[int]:
        return [step.row for step in self.result.explain(row)]


def repair(files: TableFiles, statements: StatementTable, progress: Progress) -> Repaired:
    progress.status = f"solving {len(statements):,} statements"
    columns, unit = statements.kind.columns(statements.rows.d)
    check_digits(statements, columns)
    solution = statements.solve(columns, statements.kind.group)
    del columns
    progress.status = "looking for the fewest rows to change"
    findings = Repaired(files, statements, solution, unit)
    # These are worked out when first read, and progress is shown only until the report starts.
    _ = findings.corrections, findings.result.at_least
    return findings
