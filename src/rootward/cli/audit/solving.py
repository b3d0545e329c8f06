"""A table's statements, and the rows to change: by a repair, or with --sigma by an adjustment."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from heapq import nlargest
from typing import Any, NamedTuple

from ... import Adjustment, Group, KeyedRelations, Repair, Solution, adjust, solve_keyed
from ..._adjustment import findings
from ..._base.errors import MAX_DIGITS
from ..._base.lazy import Array, np, pa
from ..._base.threads import cached_property
from ..._repair.repair import chain_rows, tied_rows
from ..messages import InputError, StatusLine, quoted
from ..tables.cells import TEXT, among, as_mask, cell_at
from ..tables.contents import Contents, Demands, Faults, read_contents
from ..tables.files import TableFiles
from ..tables.numerals import ExactNumbers
from ..tables.reader import TableReader
from .kinds import TOO_LONG, Kind, Measures, Offsets, Ratios, Signs, magnitude
from .request import AdjustOptions, Request

_CHAIN_ENDS = 10  # rows shown at each end of a very long loop
_FLOAT_STEPS = 2.0**48  # This many tolerances from zero, floats are a sixteenth of one apart.
_PLACES_BELOW_TOLERANCE = 10  # as many as are written of a float
_STEPS_IN_AN_ERROR = 3  # Rounding to a third of a standard error adds under 1% to its variance.


class StatementTable:
    """All the rows of an audit, read and ready for the library."""

    def __init__(self, files: TableFiles, request: Request) -> None:
        self.files, self.kind, self._noise = files, request.kind, request.noise
        faults = self._unfit_for_adjustment if self._noise else self.kind.faults
        only_signs = isinstance(self.kind, Signs)
        demands = Demands(faults, _unfit_as_weights, only_signs, self._check_sigma)
        self.rows = Contents.joined(list(read_contents(files, demands)))
        self.ends = self.rows.ends
        self.measure = self.rows.measures[0] if self.rows.measures else None  # weights or sigmas

    def __len__(self) -> int:
        return len(self.rows)

    def by(self, row: int) -> tuple[str, ...]:
        """Give a row's value for each --by."""
        return tuple(cell_at(labels, row) for labels in self.rows.by)

    def claim(self, row: int) -> Any:
        return self.kind.claim(*(numbers[row] for numbers in self.rows.d))

    def arguments(self, d: list[Any]) -> dict[str, Any]:
        """Name the columns for a call that takes `data`. A key is known by any --by too."""
        coordinates, by = numbered("d", d), numbered("by", self.rows.by)
        data = {"a": self.rows.a, "b": self.rows.b, **coordinates, **by}
        keys = {name: [*by, name] if by else name for name in "ab"}
        return {**keys, "d": list(coordinates) if len(d) > 1 else "d", "data": data}

    def solve(self, d: list[Any], group: Group) -> Solution:
        return solve_keyed(**self.arguments(d), group=group)

    def check_digits(self, d: list[Any]) -> None:
        """Raise OverflowError if exact values grow too long, as sums of quotients may."""
        if isinstance(self.kind, Measures) and not self.kind.tolerance and isinstance(d[0], list):
            self.solve(d, _Bounded(self.kind.group))

    @contextmanager
    def naming_refusals(self) -> Iterator[None]:
        """Blame the table where the library refuses its weights or standard deviations."""
        try:
            yield
        except ValueError as error:
            raise InputError(self.files.name, None, str(error)) from None

    @contextmanager
    def naming_overflow(self) -> Iterator[None]:
        """Name the row at which fractions outgrow their length, or floats their range."""
        try:
            yield
        except OverflowError:
            cause = "the values along a chain pass the range of floats"
            if not (self.kind.tolerance or self._noise):
                cause = f"the exact values along a chain pass {MAX_DIGITS:,} digits"
                cause += "; give --tolerance"
            if (row := self._first_overflow()) is None:
                raise InputError(self.files.name, None, cause) from None
            raise self.rows.places.error(row, cause) from None

    def _first_overflow(self) -> int | None:
        """Find the row at which a value overflows, by taking the rows again one at a time."""
        kind = self.kind
        if self._noise or not isinstance(kind, Measures):
            return None
        relations = KeyedRelations(kind.group if kind.tolerance else _Bounded(kind.group))
        for row in range(len(self)):
            a, b = ((*self.by(row), key) for key in self.ends(row))
            try:
                relations.relate(a, b, self.claim(row))
            except OverflowError:
                return row
        return None

    def _unfit_for_adjustment(self, numbers: ExactNumbers) -> Faults:
        yield numbers.are_beyond_floats(), "is beyond the range of floats"
        if isinstance(self.kind, Ratios):
            yield numbers.mantissas <= 0, "has no logarithm: with --sigma, a ratio is positive"

    def _check_sigma(self, reader: TableReader) -> None:
        """Refuse a --sigma that could be the number of an unused column too."""
        unread = set(range(reader.width)) - set(reader.places)
        number = self._noise.sigma if self._noise and self._noise.is_like_a_place else None
        if number and number - 1 in unread:
            cause = f"--sigma {number} may be a column or a number"
            advice = f"write --sigma column:{number} or --sigma {number}.0"
            raise reader.source.error(None, f"{cause}; {advice}")


def _unfit_as_weights(floats: Array) -> Faults:
    yield np.isinf(floats), "is beyond the range of floats"
    yield floats <= 0, "is not a positive number"


class _Bounded(Group):
    """An exact group that gives up, rather than grind on, once its numbers pass the limit."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self.identity = group.identity

    def combine(self, x: Fraction, y: Fraction) -> Fraction:
        result: Fraction = self._group.combine(x, y)
        if abs(result.numerator) >= TOO_LONG or result.denominator >= TOO_LONG:
            raise OverflowError
        return result

    def invert(self, x: Fraction) -> Any:
        return self._group.invert(x)


class Conflict(NamedTuple):
    """A row to change."""

    row: int
    corrected: Any
    rivals: Array
    chain: list[int]  # in a repair, the kept rows that lead from its A to its B

    def chain_ends(self) -> tuple[list[int], int, list[int]]:
        """Cut a long chain into its first rows, the count left out, and its last rows."""
        chain = self.chain
        if len(chain) <= 3 * _CHAIN_ENDS:
            return chain, 0, []
        return chain[:_CHAIN_ENDS], len(chain) - 2 * _CHAIN_ENDS, chain[-_CHAIN_ENDS:]


class Audit(ABC):
    """What is reported of a `Repair` or an `Adjustment`, which name their common members alike."""

    passed = True  # whether the kept rows agree as well as they should

    def __init__(self, statements: StatementTable, result: Any) -> None:
        self.files, self.statements, self.result = statements.files, statements, result
        self.kind: Kind = statements.kind  # which words the results
        self.kind_in_files = self.kind
        self.places, self.limit = statements.rows.places, self.files.limit
        self.wrong: Array = result.wrong
        self.unchecked: Array = result.unchecked
        self.labels: Array = result.labels
        fields = zip(*result.keys, strict=True) if statements.rows.by else [result.keys]
        # `by` has each key's value for each --by.
        *self.by, self.keys = (pa.array(field, TEXT) for field in fields)

    @abstractmethod
    def key_columns(self) -> dict[str, Array]:
        """Give the columns of --values: `value`, and any others."""

    @cached_property
    def corrections(self) -> dict[int, Any]:
        """What each wrong row should say."""
        return dict(zip(self.wrong.tolist(), self._corrected().tolist(), strict=True))

    def counts(self) -> dict[str, int]:
        """Count the statements by their verdicts, and the keys and sets, under the JSON's names."""
        statements, conflicts = len(self.statements), len(self.wrong)
        elements, sets = len(self.keys), int(self.labels.max()) + 1
        new = min(elements - sets, statements - conflicts)  # Fixed keys can refute a lone row.
        counts = {"statements": statements, "new": new, "redundant": statements - new - conflicts}
        counts |= {"conflicts": conflicts, "elements": elements, "sets": sets}
        counts["skipped_lines"] = self.files.skipped_lines
        if self.files.options.drop_invalid:
            counts["invalid"] = self.files.invalid_rows
        return counts

    def conflicts(self) -> Iterator[Conflict]:
        """Yield the rows to change, largest error first, up to the limit."""
        for row in self._worst_rows:
            yield Conflict(row, self.corrections[row], self.result.rivals(row), self.chain(row))

    def suspects(self) -> tuple[list[int], Array]:
        """List the wrong rows that have no rival, and the rows of ties."""
        tied = self._tied_rows()
        return np.setdiff1d(self.wrong, tied).tolist(), tied

    def error_text(self, row: int) -> str:
        return self.kind.error_text(self.statements.claim(row), self.corrections[row])

    @cached_property
    def _worst_rows(self) -> list[int]:
        return nlargest(self.limit, self.corrections, self._error)

    @abstractmethod
    def _corrected(self) -> Array:
        """Work out what each wrong row should say."""

    def _error(self, row: int) -> Any:
        """Measure a wrong row's error, for sorting."""
        return self.kind.error(self.statements.claim(row), self.corrections[row])

    def chain(self, row: int) -> list[int]:
        """List the kept rows that lead from a wrong row's A to its B, if a loop is the evidence."""
        return []

    def _tied_rows(self) -> Array:
        """List the wrong rows that have a rival, and their rivals, ascending."""
        is_tied = np.zeros(len(self.statements), np.bool_)
        for row in self.corrections:
            if len(rivals := self.result.rivals(row)):
                is_tied[row] = is_tied[rivals] = True
        return np.flatnonzero(is_tied)


class Repaired(Audit):
    """An audit by `Solution.repair`: exact, or within a tolerance."""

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
        """The values as fractions, without the digits that are only the fit's rounding."""
        places = _PLACES_BELOW_TOLERANCE - magnitude(self.kind.tolerance)
        return _round_all(self.result.exact_values, places)

    def _corrected(self) -> Array:
        if not self.needs_fractions:
            return self._in_own_units(self.result.corrections)
        a, b = self._solution.elements[self.wrong].T
        return np.asarray(self._exact_values[b] - self._exact_values[a])

    def _in_own_units(self, values: Array) -> Array:
        return values if self._unit is None else np.asarray(values.astype(object) * self._unit)

    def chain(self, row: int) -> list[int]:
        return chain_rows(self.result, row)

    def _tied_rows(self) -> Array:
        return tied_rows(self.result)


class Adjusted(Audit):
    """An audit by `adjust`. Ratios are adjusted as their logarithms."""

    result: Adjustment

    def __init__(self, statements: StatementTable, noise: AdjustOptions) -> None:
        self.noise, self.is_ratio = noise, isinstance(statements.kind, Ratios)
        d, self._fixed = statements.rows.d, _fixed_values(statements, noise)
        sigma = float(noise.sigma) if noise.sigma else statements.measure
        arguments = statements.arguments(list(map(self._column, d)))
        if noise.column:
            arguments["data"]["sigma"] = sigma
        arguments.update(sigma="sigma" if noise.column else sigma, significance=noise.significance)
        fixed = {key: self._additive(value) for key, value in self._fixed.items()}
        with statements.naming_refusals():
            result = adjust(**arguments, fixed=fixed, period=noise.period)
        super().__init__(statements, result)
        self.passed = result.passed
        self.left_unchecked = findings.rows_left_unchecked(result)
        # No digit that the least error leaves standing is lost. With no error, none of D's is.
        errors = result.errors[(result.errors > 0) & np.isfinite(result.errors)]
        last_digit = Fraction(1, 10 ** max(numbers.places for numbers in d))
        self._least_error = Fraction(errors.min()) if len(errors) else last_digit
        # The report shows numbers to a tenth of a typical row's noise, as it does of a tolerance.
        typical = result.scale * (1 if sigma is None else float(np.median(sigma)))
        self.kind = self.kind.within(max(Fraction(typical), self._least_error))
        self.kind_in_files = self.kind.within(self._least_error)

    def key_columns(self) -> dict[str, Array]:
        values, errors = self._plain(self.result.values), self.result.errors
        if self._needs_fractions:
            values = self._rounded(self._exact_values)
        return {"value": values, "error": values * errors if self.is_ratio else errors}

    def doubtful_fixed(self) -> Iterator[tuple[int, Any, Any, str]]:
        """Yield each doubtful fixed key's place, its value, the implied one, and their gap."""
        for key, implied in self.result.doubtful_fixed.items():
            given = self.kind.claim(*self._fixed[key])
            implied, near = self._plain(np.asarray(implied)).tolist(), given
            if turn := self.noise.period:  # 359 is off from 1 by 2.
                near = np.array(given, float)
                near = (near - turn * np.round((near - implied) / turn)).tolist()
            yield self.result.keys.index(key), given, implied, self.kind.error_text(near, implied)

    def failed_sets(self) -> Array:
        """Find the first key of each set that has not passed."""
        has_passed = as_mask(pa.table(self.result.by_set)["passed"])
        return np.asarray(np.unique(self.labels, return_index=True)[1][~has_passed])

    def error_text(self, row: int) -> str:
        claimed, corrected = self.statements.claim(row), self.corrections[row]
        if self.noise.period:  # 359 is off from 1 by 2.
            claimed = (self.result.corrected[row] + self.result.residuals[row]).tolist()
        size = self.kind.error_text(claimed, corrected)
        return f"{size}: {self.result.scores[row]:,.1f} standard deviations"

    def _corrected(self) -> Array:
        if not self._needs_fractions:
            return self._plain(self.result.corrected[self.wrong])
        a, b = (ends[self.wrong] for ends in findings.row_ends(self.result))
        return self._rounded(self._exact_values[b] - self._exact_values[a])

    def _error(self, row: int) -> Any:
        return self.result.scores[row]

    def _column(self, numbers: ExactNumbers) -> Any:
        if self.is_ratio:
            return np.log(numbers.floats())
        decimals = numbers.decimal128()
        return numbers.fractions() if decimals is None else decimals

    def _additive(self, value: list[Fraction]) -> Any:
        """Convert a fixed value to what is adjusted: for a ratio, its logarithm."""
        return math.log(value[0]) if self.is_ratio else value if len(value) > 1 else value[0]

    def _plain(self, numbers: Array) -> Array:
        """Convert adjusted numbers back to the table's terms. Raises OverflowError."""
        with np.errstate(over="ignore", under="ignore"):
            plain = np.exp(numbers) if self.is_ratio else numbers
        if not np.isfinite(plain).all() or (self.is_ratio and not plain.all()):
            raise OverflowError
        return plain

    @cached_property
    def _needs_fractions(self) -> bool:
        """Whether the values are too large for floats to show their errors."""
        is_coarse = abs(self.result.values).max() / _FLOAT_STEPS > self._least_error
        return bool(is_coarse) and not (self.is_ratio or self.noise.period)

    @cached_property
    def _exact_values(self) -> Array:
        return findings.exact_values(self.result)

    def _rounded(self, values: Array) -> Array:
        return _round_all(values, -magnitude(self._least_error / _STEPS_IN_AN_ERROR))


def _fixed_values(statements: StatementTable, noise: AdjustOptions) -> dict[Any, list[Fraction]]:
    """Give --fix the library's keys. Under --by, a key is fixed in each set of rows that has it."""
    rows, fixed = statements.rows, dict[Any, list[Fraction]]()
    for key, value in noise.fixed.items():
        has_key = among(rows.a, [key]) | among(rows.b, [key])
        if not has_key.any():
            cause = f"--fix names {quoted(key)}, which is in no row"
            raise InputError(statements.files.name, None, cause)
        groups = zip(*(labels.filter(has_key).to_pylist() for labels in rows.by), strict=True)
        fixed |= {(*by, key): value for by in groups} if rows.by else {key: value}
    return fixed


def numbered(name: str, columns: list[Any]) -> dict[str, Any]:
    """Name one column `name`, and several `name1`, `name2` and so on."""
    return {f"{name}{place if len(columns) > 1 else ''}": it for place, it in enumerate(columns, 1)}


def _round_all(fractions: Array, places: int) -> Array:
    return np.asarray(np.frompyfunc(round, 2, 1)(fractions, places))
