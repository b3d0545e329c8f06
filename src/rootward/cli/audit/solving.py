"""The rows to change: the fewest or lightest by a repair, or with --sigma the blunders."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from heapq import nlargest
from typing import Any

import numpy as np

from ... import Adjustment, Repair, adjust
from ..._base.lazy import Array, pa
from ..._base.threads import cached_property
from ..messages import InputError, StatusLine, quoted
from ..tables.cells import TEXT, among
from .kinds import Kind, Offsets, Ratios, magnitude
from .request import Noise
from .statement_table import StatementTable

_CHAIN_ENDS = 10  # rows shown at each end of a very long loop
_FLOAT_STEPS = 2.0**48  # This many tolerances from zero, floats are a sixteenth of one apart.
_PLACES_BELOW_TOLERANCE = 10  # as many as are written of a float
_LEAST_NOISE = 1e-12  # of the largest number. Less is the fit's own rounding, and is not shown.


@dataclass
class Conflict:
    """A row to change."""

    row: int
    corrected: Any
    rivals: Array
    chain: list[int]  # in a repair, the kept rows that lead from its A to its B

    def chain_ends(self) -> tuple[list[int], int, list[int]]:
        """The rows to show first, how many are left out, and the rows to show last."""
        chain = self.chain
        if len(chain) <= 3 * _CHAIN_ENDS:
            return chain, 0, []
        return chain[:_CHAIN_ENDS], len(chain) - 2 * _CHAIN_ENDS, chain[-_CHAIN_ENDS:]


class Audit(ABC):
    """`result` is a `Repair` or an `Adjustment`, which name their common members alike."""

    def __init__(self, statements: StatementTable, result: Any) -> None:
        self.files, self.statements, self.result = statements.files, statements, result
        self.kind: Kind = statements.kind  # which words the results
        self.places, self.limit = statements.rows.places, self.files.limit
        self.wrong: Array = result.wrong
        self.unchecked: Array = result.unchecked
        self.labels: Array = result.labels
        keys, self.by = result.keys, None  # `by` has each key's value of --by
        if statements.rows.by is not None:
            self.by, keys = pa.array([by for by, _ in keys], TEXT), [key for _, key in keys]
        self.keys = pa.array(keys, TEXT)

    @abstractmethod
    def key_columns(self) -> dict[str, Array]:
        """For --values: `value`, and anything more."""

    @cached_property
    def corrections(self) -> dict[int, Any]:
        """What each wrong row should say."""
        return dict(zip(self.wrong.tolist(), self._corrected().tolist(), strict=True))

    def counts(self) -> dict[str, int]:
        statements, conflicts = len(self.statements), len(self.wrong)
        elements, sets = len(self.keys), int(self.labels.max()) + 1
        new = min(elements - sets, statements - conflicts)  # Fixed keys can refute a lone row.
        counts = {
            "statements": statements,
            "new": new,
            "redundant": statements - new - conflicts,
            "conflicts": conflicts,
            "elements": elements,
            "sets": sets,
            "skipped_lines": self.files.skipped_lines,
        }
        if self.files.options.drop_invalid:
            counts["invalid"] = self.files.invalid_rows
        return counts

    def conflicts(self) -> Iterator[Conflict]:
        """The largest errors, up to the limit. Loops may be long, so one is held at a time."""
        for row in self._worst_rows:
            yield Conflict(row, self.corrections[row], self.result.rivals(row), self._chain(row))

    def suspects(self) -> tuple[list[int], Array]:
        """The wrong rows that have no rival; and the rows of ties."""
        certain, is_tied = [], np.zeros(len(self.statements), np.bool_)
        for row in self.wrong.tolist():
            if len(rivals := self.result.rivals(row)):
                is_tied[row] = is_tied[rivals] = True
            else:
                certain.append(row)
        return certain, np.flatnonzero(is_tied)

    def error_text(self, row: int) -> str:
        return self.kind.error_text(self.statements.claim(row), self.corrections[row])

    @cached_property
    def _worst_rows(self) -> list[int]:
        return nlargest(self.limit, self.corrections, self._error)

    @abstractmethod
    def _corrected(self) -> Array:
        """For each wrong row."""

    @abstractmethod
    def _error(self, row: int) -> Any:
        """Of a wrong row, for sorting."""

    def _chain(self, row: int) -> list[int]:
        return []


class Repaired(Audit):
    result: Repair

    def __init__(self, statements: StatementTable, progress: StatusLine) -> None:
        progress.status = f"solving {len(statements):,} statements"
        # If there is a unit, the solution counts in whole numbers of it.
        columns, self._unit = statements.kind.columns(statements.rows.d)
        statements.check_digits(columns)
        self._solution = statements.solve(columns, statements.kind.group)
        del columns
        progress.status = "looking for the fewest rows to change"
        with statements.naming_refusals():
            result = self._solution.repair(statements.measure)
        super().__init__(statements, result)
        # These are worked out when first read, and progress is shown only until the report starts.
        _ = self.corrections, self.result.at_least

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


class Adjusted(Audit):
    result: Adjustment

    def __init__(self, statements: StatementTable, noise: Noise, progress: StatusLine) -> None:
        progress.status = f"adjusting {len(statements):,} statements"
        self.noise, self.is_ratio = noise, isinstance(statements.kind, Ratios)
        d = [self._additive(numbers.floats()) for numbers in statements.rows.d]
        sigma = float(noise.sigma) if noise.sigma else statements.measure
        arguments = statements.arguments(d)
        if noise.column:
            arguments["data"]["sigma"] = sigma
        with statements.naming_refusals():
            result = adjust(
                **arguments,
                sigma="sigma" if noise.column else sigma,
                fixed=self._fixed_values(statements) or None,
                period=float(noise.period) if noise.period else None,
                significance=noise.significance,
            )
        super().__init__(statements, result)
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

    def _fixed_values(self, statements: StatementTable) -> dict[Any, Any]:
        """Under --by, a key is fixed for each value in whose rows it stands."""
        rows, fixed = statements.rows, dict[Any, Any]()
        for key, coordinates in self.noise.fixed.items():
            has_key = among(rows.a, [key]) | among(rows.b, [key])
            if not has_key.any():
                cause = f"--fix names {quoted(key)}, which is in no row"
                raise InputError(statements.files.name, None, cause)
            value = self._additive(np.array(coordinates, np.float64)).squeeze().tolist()
            if rows.by is None:
                fixed[key] = value
            else:
                fixed |= {(by, key): value for by in rows.by.filter(has_key).unique().to_pylist()}
        return fixed
