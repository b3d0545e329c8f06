"""The findings as text for a person, or as JSON."""

import json
from collections.abc import Iterator
from itertools import takewhile

from ..terminal import counted
from .findings import Conflict, Findings
from .kinds import Measures

_CHAIN_ENDS = 10  # rows shown at each end of a very long chain
_CHIEF_SUSPECTS = 5
_LONGEST_TEXT = 200


def text_report(findings: Findings) -> Iterator[str]:
    """Lines that hold users' text as it is: pass them through `printable`."""
    yield from preface(findings)
    for conflict in findings.conflicts:
        yield ""
        yield from _conflict_lines(findings, conflict)
    counts = findings.counts()
    if cut := counts["conflicts"] - len(findings.conflicts):
        yield ""
        yield f"{counted(cut, 'more conflict')} not shown; raise --limit to see more."
    if counts["conflicts"]:
        yield ""
        yield from _suspect_lines(findings)
    yield ""
    yield (
        f"{counted(counts['statements'], 'statement')}: {counts['new']} new, "
        f"{counts['redundant']} redundant, {counted(counts['conflicts'], 'conflict')}. "
        f"{counted(counts['elements'], 'element')} in {counted(counts['sets'], 'set')}."
    )
    yield from residual_note(findings)
    if not counts["conflicts"]:
        loops = "" if counts["redundant"] else ", but no rows form a loop, so none checks another"
        yield f"The table is consistent{loops}."


def preface(findings: Findings) -> Iterator[str]:
    """How the file was read, and every line that was not taken for a statement."""
    table, kind = findings.table, findings.kind
    layout = table.layout
    names = [layout.header[1][column] for column in layout.columns] if layout.header else "ABD"
    a, b, d = map(shortened, names)
    first, second, third = (column + 1 for column in layout.columns)
    tolerance = kind.tolerance if isinstance(kind, Measures) else 0
    within = f", within {float(tolerance):g}" if tolerance else ""
    yield f"{findings.name}: each row says {b} = {a} {kind.operator} {d}{kind.remark}{within}"
    columns = f"{first} ({a}), {second} ({b}) and {third} ({d})"
    yield f"    columns {columns}, split by {layout.delimiter_name}"
    if not table.encoding.lower().startswith(("utf", "ascii")):
        yield f"    decoded as {table.encoding}; if names look wrong, give --encoding"
    if number := findings.doubtful_number:
        yield f"    {number} read as a decimal; if the point groups thousands, give --decimal ,"
    if layout.titles:
        lines = ", ".join(map(str, layout.titles))
        yield f"    {'lines' if len(layout.titles) > 1 else 'line'} {lines} taken for a title"
    if layout.header:
        yield f"    line {layout.header[0]} taken for the header"
    if table.comments:
        yield f"    {counted(table.comments, 'comment line')} skipped"


def residual_note(findings: Findings) -> Iterator[str]:
    if findings.largest_residual:
        row, size = findings.largest_residual
        where = "" if size.split()[0] == "0" else f", at line {findings.table.lines[row]}"
        yield f"The largest residual is {shortened(size)}{where}."


def json_report(findings: Findings) -> str:
    table, text = findings.table, findings.kind.text
    counts = findings.counts()
    details = [
        {
            "line": table.lines[conflict.row],
            "a": table.a[conflict.row],
            "b": table.b[conflict.row],
            "claimed": text(findings.claim(conflict.row)),
            "implied": text(conflict.implied),
            "because": [table.lines[row] for row in conflict.chain],
        }
        for conflict in findings.conflicts
    ]
    suspects = [{"line": table.lines[row], "score": score} for row, score in findings.suspects]
    truncated = len(details) < counts["conflicts"] or len(suspects) < findings.suspect_count
    return json.dumps({**counts, "details": details, "suspects": suspects, "truncated": truncated})


def shortened(text: str, longest: int = _LONGEST_TEXT) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]}... ({counted(len(text) - longest, 'more character')})"


def chain_ends(chain: list[int]) -> tuple[list[int], int, list[int]]:
    """The rows to show first, how many are left out, and the rows to show last."""
    if len(chain) <= 3 * _CHAIN_ENDS:
        return chain, 0, []
    return chain[:_CHAIN_ENDS], len(chain) - 2 * _CHAIN_ENDS, chain[-_CHAIN_ENDS:]


def _equation(findings: Findings, row: int) -> str:
    table, change = findings.table, findings.kind.change(findings.claim(row))
    return f"{shortened(table.b[row])} = {shortened(table.a[row])} {shortened(change)}"


def _conflict_lines(findings: Findings, conflict: Conflict) -> Iterator[str]:
    lines, implied = findings.table.lines, shortened(findings.kind.change(conflict.implied))
    given = "earlier rows give" if conflict.chain else "a key against itself gives"
    says = f"says {_equation(findings, conflict.row)}"
    yield f"{findings.name}:{lines[conflict.row]}: {says}, but {given} {implied}"
    head, cut, tail = chain_ends(conflict.chain)
    yield from (f"    line {lines[row]}: {_equation(findings, row)}" for row in head)
    if cut:
        yield f"    ... {cut} more rows, which --json lists ..."
    yield from (f"    line {lines[row]}: {_equation(findings, row)}" for row in tail)


def _suspect_lines(findings: Findings) -> Iterator[str]:
    yield "Any row of a loop may be the wrong one, not only the last."
    if not findings.suspects:
        return
    top_score = findings.suspects[0][1]
    tied = list(takewhile(lambda suspect: suspect[1] == top_score, findings.suspects))
    chief = findings.suspects[: max(len(tied), _CHIEF_SUSPECTS)]
    yield "Chief suspects (the score is the loops a row breaks, minus those it agrees with):"
    for row, score in chief:
        yield f"    line {findings.table.lines[row]}, score {score}: {_equation(findings, row)}"
    if cut := findings.suspect_count - len(chief):
        yield f"    ... and {cut} more, none scoring higher"
