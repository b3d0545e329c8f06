"""The findings as text for a person. Lines hold users' text as it is: pass them to `printable`."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ..doubtful_keys import notes_on
from ..wording import joined, line_list, many, not_shown, shortened
from . import claims
from .advice import suggest_tolerance
from .figures import rounded
from .findings import Conflict, Findings
from .measures import Measures


def text_report(findings: Findings) -> Iterator[str]:
    if count := len(findings.repair.wrong):
        yield from _rows_to_change(findings, count)
    elif count := len(findings.repair.unchecked):
        yield f"The table is consistent, but nothing checks {many(count, findings.table.unit)}."
    else:
        yield "The table is consistent."
    yield ""
    yield from _summary(findings)


def notes(findings: Findings) -> Iterator[str]:
    """To go beside the JSON: all but the rows to change."""
    yield from filter(None, _summary(findings))
    yield from _tolerance_lines(findings)


def _summary(findings: Findings) -> Iterator[str]:
    """How the file was read, and how far to trust the result."""
    yield from _reading(findings)
    yield ""
    if lines := list(notes_on(findings.statements.keys, findings.limit)):
        yield from (*lines, "")
    counts = findings.counts()
    yield (
        f"{many(counts['statements'], 'statement')}: {counts['new']:,} new, "
        f"{counts['redundant']:,} redundant, {many(counts['conflicts'], 'conflict')}. "
        f"{many(counts['elements'], 'element')} in {many(counts['sets'], 'set')}."
    )
    yield from _largest_residual(findings)
    if counts["conflicts"]:
        yield _proof(counts["conflicts"], findings.repair.at_least)
    yield from _unchecked_lines(findings)


def _rows_to_change(findings: Findings, count: int) -> Iterator[str]:
    kind = findings.statements.kind
    order = ", largest error first" if count > 1 and kind.has_sizes else ""
    yield f"{many(count, 'row')} to change{order}:"
    yield from _tolerance_lines(findings)  # First, as it may clear most of them.
    for conflict in findings.conflicts():
        yield ""
        yield from _conflict_lines(findings, conflict)
    if count > findings.limit:
        more = many(count - findings.limit, "more row")
        yield from ("", f"{more} not shown; raise --limit, or write them all with --corrected.")


def _says(findings: Findings, row: int) -> str:
    given = findings.statements
    a, b = map(shortened, given.ends(row))
    return given.kind.says(a, b, given.claim(row))


def _conflict_lines(findings: Findings, conflict: Conflict) -> Iterator[str]:
    kind, lines = findings.statements.kind, findings.statements.lines
    row, rivals = conflict.row, conflict.rivals
    claimed = findings.statements.claim(row)
    error = kind.error_text(claimed, conflict.corrected)
    yield (
        f"{findings.name}:{lines[row]}: says {_says(findings, row)}, but should say "
        f"{kind.change(conflict.corrected, claimed)}{error and f' ({error})'}"
    )
    if not conflict.chain:
        yield "    It relates a key to itself."
    head, cut, tail = conflict.chain_ends()
    yield from (f"    line {lines[each]}: {_says(findings, each)}" for each in head)
    if cut:
        yield f"    ... {cut:,} more rows, which --json lists ..."
    yield from (f"    line {lines[each]}: {_says(findings, each)}" for each in tail)
    if len(rivals):
        shown = rivals[: findings.limit]
        if findings.table.hints.matrix:  # A line holds many statements.
            more = [f"{len(rivals) - len(shown):,} more"] * (len(shown) < len(rivals))
            tied = joined([_cell(findings, each) for each in shown.tolist()] + more)
        else:
            tied = line_list(findings.lines(shown), len(rivals))
        which = "that row" if len(rivals) == 1 else "any one of those"
        yield f"    A tie with {tied}: {which} could be the wrong one instead."


def _cell(findings: Findings, row: int) -> str:
    return " to ".join(map(shortened, findings.statements.ends(row)))


def _reading(findings: Findings) -> Iterator[str]:
    table, statements = findings.table, findings.statements
    meaning = statements.kind.meaning(*map(shortened, table.names))
    yield f"{findings.name}: each {table.unit} says {meaning}"
    yield from table.notes()
    if number := statements.doubtful_number:
        yield f"    {number} read as a decimal; if the point groups thousands, give --decimal ,"


def _tolerance_lines(findings: Findings) -> Iterator[str]:
    kind = findings.statements.kind
    if isinstance(kind, Measures) and (suggestion := suggest_tolerance(findings)):
        left = suggestion.most_left
        result = f"at most {many(left, 'row')} must change" if left else "every row agrees"
        option = f"--tolerance {kind.size_text(suggestion.tolerance)}"
        yield f"The check was exact, but the numbers look rounded: with {option}, {result}."


def _largest_residual(findings: Findings) -> Iterator[str]:
    statements, kind = findings.statements, findings.statements.kind
    if isinstance(kind, Measures) and kind.tolerance and not findings.has_fine_values:
        with np.errstate(all="ignore"):  # in a wrong row
            errors = kind.errors(claims.floats(statements.numbers), findings.repair.corrected)
        errors[findings.repair.wrong] = 0
        row = int(np.argmax(errors))
        size = min(Fraction(errors.item(row)), kind.tolerance)
        if 1000 * size > kind.tolerance:
            text = kind.size_text(Fraction(rounded(size, 3)))
            yield f"The largest residual that agrees is {text}, at line {statements.lines[row]}."


def _proof(count: int, at_least: float) -> str:
    loops = "1 loop fails" if at_least == 1 else f"{at_least:,} loops that share no row fail"
    if at_least == count:
        return f"This is proved the fewest rows to change: {loops}."
    return f"This is not proved the fewest: {loops}, so at least {at_least:,} must change."


def _unchecked_lines(findings: Findings) -> Iterator[str]:
    rows, unit = findings.repair.unchecked, findings.table.unit
    if not len(rows):
        yield f"Every {unit} is checked by a loop."
        return
    verb = "is" if len(rows) == 1 else "are"
    yield f"{many(len(rows), unit)} {verb} on no loop, and so unchecked:"
    for row in rows[: findings.limit].tolist():
        yield f"    line {findings.statements.lines[row]}: {_says(findings, row)}"
    yield from not_shown(len(rows) - findings.limit)
