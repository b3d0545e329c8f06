"""The findings for programs: JSON, CSV for a spreadsheet, and loops for Graphviz."""

import json
from collections.abc import Iterator
from itertools import count

from ..csv_keys import CsvKeys
from ..tables.columns import ROWS_AT_ONCE
from ..terminal import printable
from ..wording import shortened
from .findings import Findings

_LONGEST_LABEL = 60


def json_report(findings: Findings) -> Iterator[str]:
    """The parts of one line. Each loop is whole, so they are not all held at once."""
    statements, repair, limit = findings.statements, findings.repair, findings.limit
    text, counts = statements.kind.text, findings.counts()
    yield json.dumps({**counts, "at_least": repair.at_least})[:-1] + ', "details": ['
    for place, conflict in enumerate(findings.conflicts()):
        a, b = statements.ends(conflict.row)
        detail = {
            "line": statements.lines.item(conflict.row),
            "a": a,
            "b": b,
            "claimed": text(statements.claim(conflict.row)),
            "implied": text(conflict.corrected),
            "because": findings.lines(conflict.chain),
            "rivals": findings.lines(conflict.rivals),
        }
        yield ", " * (place > 0) + json.dumps(detail)
    suspects = findings.solution.suspects()
    rest = {
        "suspects": [
            {"line": statements.lines.item(row), "score": score} for row, score in suspects[:limit]
        ],
        "unchecked": findings.lines(repair.unchecked[:limit]),
        "truncated": max(counts["conflicts"], len(suspects), len(repair.unchecked)) > limit,
    }
    yield f"], {json.dumps(rest)[1:]}\n"


def values_csv(csv_keys: CsvKeys, findings: Findings) -> Iterator[str]:
    text, keys = findings.statements.kind.text, findings.statements.keys
    labels, values = findings.solution.labels, findings.values
    yield "key,set,value\n"
    for start, some in zip(count(0, ROWS_AT_ONCE), keys.parts(), strict=False):
        part = slice(start, start + ROWS_AT_ONCE)
        rows = zip(
            csv_keys.inside_quotes(some), labels[part].tolist(), values[part].tolist(), strict=True
        )
        yield "".join([f'"{key}",{label},{text(value)}\n' for key, label, value in rows])


def corrected_csv(csv_keys: CsvKeys, findings: Findings) -> Iterator[str]:
    given, text = findings.statements, findings.statements.kind.text
    yield "line,a,b,claimed,corrected\n"
    for row, corrected in findings.corrections.items():
        a, b = csv_keys.inside_quotes(given.ends(row))
        yield f'{given.lines[row]},"{a}","{b}",{text(given.claim(row))},{text(corrected)}\n'


def loops_dot(findings: Findings) -> Iterator[str]:
    given = findings.statements
    nodes: dict[int, str] = {}
    edges: dict[str, None] = {}  # Loops share rows, and each is drawn once.
    tied: set[int] = set()
    kept: dict[int, None] = {}

    def connect(a: int, b: int, label: str, style: str = "") -> None:
        start, end = (nodes.setdefault(key, f"n{len(nodes)}") for key in (a, b))
        edges[f"  {start} -> {end} [label={label}{style}];\n"] = None

    def draw(row: int, style: str, *notes: str) -> None:
        label = _label(given.kind.change(given.claim(row)), *notes, f"line {given.lines[row]}")
        connect(given.a[row], given.b[row], label, style)

    def walk(key: int, rows: list[int]) -> int:
        for row in rows:
            kept[row] = None
            key = given.b[row] if given.a[row] == key else given.a[row]
        return key

    for conflict in findings.conflicts():
        head, cut, tail = conflict.chain_ends()
        tied.update(set(head + tail).intersection(conflict.rivals.tolist()))
        gap = walk(given.a[conflict.row], head), walk(given.b[conflict.row], tail[::-1])
        if cut:
            connect(*gap, _label(f"{cut} more rows"), ", style=dotted, dir=none")
        should = f"should be {given.kind.change(conflict.corrected, given.claim(conflict.row))}"
        draw(conflict.row, ", color=red, fontcolor=red, style=dashed, penwidth=2", should)
    for row in kept:
        draw(row, ", color=darkorange, penwidth=2" if row in tied else "")

    yield "digraph loops {\n  rankdir=LR;\n"
    yield "  node [shape=box, style=rounded, fontname=Helvetica];\n"
    yield "  edge [fontname=Helvetica, fontsize=11];\n"
    yield from (f"  {node} [label={_label(given.keys[key])}];\n" for key, node in nodes.items())
    yield from edges
    yield "}\n"


def _label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    escaped = (printable(shortened(line, _LONGEST_LABEL)).translate(escapes) for line in lines)
    return '"' + "\\n".join(escaped) + '"'
