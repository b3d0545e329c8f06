"""An audit as text for a person.

Lines hold users' text as it is: pass them to `printable`.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from ..._adjustment import findings
from ..._adjustment.findings import Failure
from ..messages import joined, many, not_shown, shortened, some_of
from ..tables.cells import cell_at
from ..tables.doubtful_keys import notes_on
from .advice import advice
from .kinds import Measures, rounded, rounded_text
from .solving import Adjusted, Audit, Conflict, Repaired

_NEGLIGIBLE_SHARE = Fraction(1, 1000)  # of the tolerance; a smaller residual is not worth a line

_FAILURES = {
    Failure.DOUBTFUL_FIXED: "a value of --fix disagrees with the rest, though the fit holds it.",
    Failure.SLIPPED: "the noise is so great that values may have slipped by a turn of --period.",
    Failure.NOISY: "the kept rows scatter too much, so --sigma is too small or blunders remain.",
    Failure.FEW_LOOPS: "the wrong rows may be no blunders, and --sigma far too small instead.",
}


def text_report(audit: Audit) -> Iterator[str]:
    """Word the whole report, a line at a time."""
    verdict = "The table is consistent"
    if isinstance(audit, Adjusted):
        verdict = "No blunder was found" if audit.noise.significance else "Every row was kept"
        doubts = list(_doubts(audit))
        yield from doubts + [""] * bool(doubts)
    if count := len(audit.wrong):
        yield from _rows_to_change(audit, count)
    elif not audit.passed:
        yield "No row was dropped."
    elif count := len(audit.unchecked):
        yield f"{verdict}, but nothing checks {many(count, audit.files.unit)}."
    else:
        yield f"{verdict}."
    yield ""
    yield from _summary(audit)


def notes(audit: Audit) -> Iterator[str]:
    """Word what goes beside the JSON: all of the report but the rows to change."""
    if isinstance(audit, Adjusted):
        yield from _doubts(audit)
    yield from filter(None, _summary(audit))
    if isinstance(audit, Repaired):
        yield from advice(audit)


def _doubts(audit: Adjusted) -> Iterator[str]:
    """Say first whether to believe an adjustment: of its fixed keys, its test and its --sigma."""
    for key, given, implied, error in islice(audit.doubtful_fixed(), audit.limit):
        values = f"at {audit.kind.shown(given)}, but the rest imply {audit.kind.shown(implied)}"
        yield f"Doubtful: {_key_name(audit, key)} is fixed {values} ({error})."
    yield from not_shown(len(audit.result.doubtful_fixed) - audit.limit)
    if findings.agrees_too_well(audit.result):
        yield "The rows agree far better than --sigma says, which hides blunders: check its unit."
    for failure in findings.failures(audit.result):
        yield f"The adjustment has not passed: {_FAILURES[failure]}"
    if not audit.passed and audit.labels.any():
        firsts = audit.failed_sets()
        keys = [_key_name(audit, key) for key in firsts[: audit.limit]]
        yield f"That is so in the set{'s' * (len(firsts) > 1)} of {some_of(keys, len(firsts))}."


def _key_name(audit: Audit, key: int) -> str:
    """Word a key of the result, with its values of --by."""
    by = ", ".join(shortened(cell_at(labels, key)) for labels in audit.by)
    return shortened(cell_at(audit.keys, key)) + (by and f" for {by}")


def _summary(audit: Audit) -> Iterator[str]:
    """Say how the files were read, and how far to trust the result."""
    yield from _reading(audit)
    yield ""
    lines = list(notes_on(audit.keys, audit.limit))
    for labels in audit.by:
        lines += notes_on(labels.unique(), audit.limit, "values of --by")
    if lines:
        yield from (*lines, "")
    counts = audit.counts()
    said = {name: many(count, name.removesuffix("s")) for name, count in counts.items()}
    verdicts = f"{counts['new']:,} new, {counts['redundant']:,} redundant, {said['conflicts']}"
    yield f"{said['statements']}: {verdicts}. {said['elements']} in {said['sets']}."
    if isinstance(audit, Adjusted):
        yield from _scale_lines(audit)
    elif isinstance(audit, Repaired):
        yield from _largest_residual(audit)
        yield from _proof(audit)
    yield from _unchecked_lines(audit)


def _rows_to_change(audit: Audit, count: int) -> Iterator[str]:
    order = ", largest error first" if count > 1 and audit.kind.has_sizes else ""
    yield f"{many(count, 'row')} to change{order}:"
    if isinstance(audit, Repaired):
        yield from advice(audit)  # First, as it may clear most of them.
    for conflict in audit.conflicts():
        yield ""
        yield from _conflict_lines(audit, conflict)
    if count > audit.limit:
        more = many(count - audit.limit, "more row")
        yield from ("", f"{more} not shown; raise --limit, or write them all with --corrected.")


def _says(audit: Audit, row: int) -> str:
    given = audit.statements
    a, b = map(shortened, given.ends(row))
    return given.kind.says(a, b, given.claim(row))


def _row_line(audit: Audit, row: int) -> str:
    return f"    {audit.places.short(row)}: {_says(audit, row)}"


def _conflict_lines(audit: Audit, conflict: Conflict) -> Iterator[str]:
    """Word one row to change, with its loop and its rivals."""
    row, rivals, given = conflict.row, conflict.rivals, audit.statements
    error, by = audit.error_text(row), ", ".join(map(shortened, given.by(row)))
    should = audit.kind.change(conflict.corrected, given.claim(row)) + (error and f" ({error})")
    says = f"{by and f'for {by}, '}says {_says(audit, row)}, but should say {should}"
    yield f"{audit.places.full(row)}: {says}"
    if len(set(given.ends(row))) == 1:
        yield "    It relates a key to itself."
    head, cut, tail = conflict.chain_ends()
    yield from (_row_line(audit, each) for each in head)
    if cut:
        yield f"    ... {cut:,} more rows, which --json lists under a high --limit ..."
    yield from (_row_line(audit, each) for each in tail)
    if len(rivals):
        if audit.files.options.matrix:  # A line holds many statements.
            cells = [" to ".join(map(shortened, given.ends(at))) for at in rivals[: audit.limit]]
            tied = some_of(cells, len(rivals))
        else:
            tied = audit.places.listed(rivals, audit.limit)
        other = "that row could be the wrong one"
        if len(rivals) > 1:
            other = "the fault could lie among those"
        yield f"    A tie with {tied}: {other} instead."


def _reading(audit: Audit) -> Iterator[str]:
    """Say what each row was taken to mean, and how the files were read."""
    files, options = audit.files, audit.files.options
    a, b, *others = map(shortened, files.names)
    d, extras = others[: options.coordinates], others[options.coordinates :]
    meaning = audit.statements.kind.meaning(a, b, d[0] if len(d) == 1 else f"({', '.join(d)})")
    if isinstance(audit, Adjusted):
        meaning += _noise_in_words(audit, extras)
    elif options.measures:
        meaning += f", and weighs {extras[0]}"
    if options.by:
        meaning += f", among the rows of its {joined(extras[-len(options.by) :])}"
    yield f"{files.name}: each {files.unit} says {meaning}"
    yield from files.notes()


def _noise_in_words(audit: Adjusted, extras: list[str]) -> str:
    """Word any period, and where the standard deviations come from."""
    noise, kind = audit.noise, audit.kind.scalar
    assert isinstance(kind, Measures)
    period = f" (mod {rounded_text(Fraction(noise.period), 12)})" if noise.period else ""
    size = kind.size_text(noise.sigma) if noise.sigma else extras[0] if noise.column else None
    relative = "relative " * audit.is_ratio
    return period + (f", with the {relative}standard deviation {size}" if size else "")


def _scale_lines(audit: Adjusted) -> Iterator[str]:
    """Name the fixed keys, and say how much the rows scatter."""
    noise, kind, scale = audit.noise, audit.kind.scalar, Fraction(audit.result.scale)
    assert isinstance(kind, Measures)
    if noise.fixed:
        yield f"Fixed: {joined(list(map(shortened, noise.fixed)))}."
    if not audit.result.dof:
        errors = "rest on --sigma alone" if noise.sigma or noise.column else "are unknown"
        errors = f", so the errors {errors}" if audit.passed else ""
        yield f"With no loop of kept rows, nothing measures the noise{errors}."
    elif noise.sigma or noise.column:
        size = rounded_text(scale, 3)
        yield f"The scale is {size}: the kept rows scatter that many times as much as --sigma says."
    else:
        size = kind.size_text(Fraction(rounded(scale, 3)))
        yield f"The scale is {size}: that is a kept row's estimated standard deviation."
    if (overall := findings.scale_of_all_rows(audit.result)) is not None:
        size = rounded_text(Fraction(overall), 3)
        yield f"With no row dropped, the scale is {size}, in the sets that have not passed."
    if not audit.result.exact:
        yield "The network is too dense to factor, so errors and deviations are estimates."


def _largest_residual(audit: Repaired) -> Iterator[str]:
    """Name the kept row that uses most of the tolerance."""
    kind, d = audit.kind.scalar, audit.statements.rows.d
    if isinstance(kind, Measures) and kind.tolerance and not audit.needs_fractions:
        claimed = np.column_stack([numbers.floats() for numbers in d])
        corrected = audit.result.corrected.reshape(claimed.shape)
        with np.errstate(all="ignore"):  # in a wrong row
            errors = abs(claimed / corrected - 1 if kind.operator == "*" else claimed - corrected)
        errors[audit.wrong] = 0
        row = int(errors.max(axis=1).argmax())
        size = min(Fraction(errors[row].max()), kind.tolerance)
        if size > _NEGLIGIBLE_SHARE * kind.tolerance:
            text = kind.size_text(Fraction(rounded(size, 3)))
            yield f"The largest residual that agrees is {text}, at {audit.places.short(row)}."


def _proof(audit: Repaired) -> Iterator[str]:
    """Say whether the repair is proved the least, or else give the lower bound."""
    cost, at_least = audit.result.cost, audit.result.at_least
    if not cost:
        return
    if audit.statements.measure is not None:
        weight = f"The rows to change weigh {cost:,.10g}"
        if math.isclose(cost, at_least):
            yield f"{weight}, which is proved the least."
        else:
            yield f"{weight}. That is not proved the least, which is {at_least:,.10g} or more."
        return
    loops = "1 loop fails" if at_least == 1 else f"{at_least:,} loops that share no row fail"
    if at_least == cost:
        yield f"This is proved the fewest rows to change: {loops}."
    else:
        yield f"This is not proved the fewest: {loops}, so at least {at_least:,} must change."


def _unchecked_lines(audit: Audit) -> Iterator[str]:
    """Name the rows that no loop checks, or that only loops through wrong rows did."""
    unit, lists = audit.files.unit, {"on no loop": audit.unchecked}
    if isinstance(audit, Adjusted):
        lists["on no loop of kept rows"] = audit.left_unchecked
    if not any(map(len, lists.values())):
        yield f"Every {unit} is checked by a loop."
    for where, rows in lists.items():
        if count := len(rows):
            yield f"{many(count, unit)} {'is' if count == 1 else 'are'} {where}, and so unchecked:"
            yield from (_row_line(audit, row) for row in rows[: audit.limit].tolist())
            yield from not_shown(count - audit.limit)
