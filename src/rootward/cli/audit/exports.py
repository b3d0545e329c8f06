"""An audit for programs: JSON, CSV for a spreadsheet, and the reported loops for Graphviz."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import Any

from ..._base.lazy import np, pa
from ..messages import printable, shortened
from ..output import CsvWriter
from ..tables.cells import CellArray, cell_at, text_cells
from .solving import Adjusted, Audit, Conflict, numbered

_WHOLE_LOOP = 100  # JSON lists a loop of this many rows in full, whatever --limit is.
_LONGEST_LABEL = 60

Node = tuple[str, ...]  # a key, and its values of --by


def json_report(audit: Audit) -> Iterator[str]:
    """Write the JSON report in parts, so that long loops are not all held at once."""
    limit, result, is_cut = audit.limit, audit.result, False
    summary: dict[str, Any] = audit.counts()
    if isinstance(audit, Adjusted):
        summary |= {"passed": result.passed, "scale": result.scale, "exact": result.exact}
        summary["doubtful_fixed"] = list(islice(_doubtful_fixed(audit), limit))
        is_cut = len(result.doubtful_fixed) > limit
    else:
        summary["at_least"] = result.at_least
        if audit.statements.measure is not None:
            summary["cost"] = result.cost
    yield json.dumps(summary)[:-1] + ', "details": ['
    longest = max(limit, _WHOLE_LOOP)
    for place, conflict in enumerate(audit.conflicts()):
        is_cut |= max(len(conflict.chain), len(conflict.rivals)) > longest
        yield ", " * (place > 0) + json.dumps(_detail(audit, conflict, longest))
    certain, tied = audit.suspects()
    suspects = [*zip(certain[:limit], repeat(2)), *zip(tied[:limit].tolist(), repeat(1))]
    scored = [{**_place(audit, row), "score": score} for row, score in suspects[:limit]]
    is_cut |= max(len(certain) + len(tied), len(audit.unchecked)) > limit
    unchecked = _places(audit, audit.unchecked[:limit])
    rest = {"suspects": scored, "unchecked": unchecked, "truncated": is_cut}
    yield f"], {json.dumps(rest)[1:]}\n"


def _detail(audit: Audit, conflict: Conflict, longest: int) -> dict[str, Any]:
    """Describe one row to change, listing at most `longest` rows of its loop and of its rivals."""
    row, given = conflict.row, audit.statements
    a, b = given.ends(row)
    detail = _place(audit, row) | _by(given.by(row)) | {"a": a, "b": b}
    detail |= _values(audit, claimed=given.claim(row), implied=conflict.corrected)
    if isinstance(audit, Adjusted):
        score = audit.result.scores.item(row)
        detail["deviations"] = score if math.isfinite(score) else None
    else:
        detail["because"] = _places(audit, conflict.chain[:longest])
    return detail | {"rivals": _places(audit, conflict.rivals[:longest])}


def _doubtful_fixed(audit: Adjusted) -> Iterator[dict[str, Any]]:
    """Describe each doubtful key of --fix."""
    for key, claimed, implied, _ in audit.doubtful_fixed():
        *by, name = (cell_at(cells, key) for cells in (*audit.by, audit.keys))
        yield _by(by) | {"key": name} | _values(audit, claimed=claimed, implied=implied)


def _by(labels: Sequence[str]) -> dict[str, Any]:
    """Make the field for any values of --by, which is a list only if there are several."""
    return {"by": labels if len(labels) > 1 else labels[0]} if labels else {}


def _values(audit: Audit, **values: Any) -> dict[str, Any]:
    """Spell each value as text, or as a list of texts if it has several coordinates."""
    text = audit.kind_in_files.scalar.text
    return {name: [*map(text, it)] if np.ndim(it) else text(it) for name, it in values.items()}


def _place(audit: Audit, row: int) -> dict[str, Any]:
    places = audit.places
    file = {"file": places.file(row)} if places.names_files else {}
    return {**file, "line": places.line(row)}


def _places(audit: Audit, rows: Any) -> list[Any]:
    """List where rows stand: as bare lines, if there is only one file."""
    if audit.places.names_files:
        return [_place(audit, row) for row in rows]
    return list(map(audit.places.line, rows))


def values_csv(csv: CsvWriter, audit: Audit) -> Iterator[str]:
    """Write the table of --values."""
    keys = {**numbered("by", audit.by), "key": audit.keys}
    columns = {**keys, "set": pa.array(audit.labels)}
    for name, values in audit.key_columns().items():
        columns |= _as_columns(audit, name, values.tolist(), values[0])
    yield from csv.text(columns, keys)


def corrected_csv(csv: CsvWriter, audit: Audit) -> Iterator[str]:
    """Write the table of --corrected."""
    given, places, wrong = audit.statements, audit.places, audit.wrong
    columns = {"file": text_cells(map(places.file, wrong))} if places.names_files else {}
    columns["line"] = pa.array(places.lines[wrong])
    keys = {**numbered("by", given.rows.by), "a": given.rows.a, "b": given.rows.b}
    columns |= {name: cells.take(wrong) for name, cells in keys.items()}
    columns |= _as_columns(audit, "claimed", [*map(given.claim, wrong)], given.claim(0))
    columns |= _as_columns(audit, "corrected", [*audit.corrections.values()], given.claim(0))
    if isinstance(audit, Adjusted):
        columns["deviations"] = text_cells(f"{score:.2f}" for score in audit.result.scores[wrong])
    yield from csv.text(columns, ["file", *keys])


def _as_columns(audit: Audit, name: str, values: list[Any], example: Any) -> dict[str, CellArray]:
    """Spell values as one column, or as one for each coordinate if `example` has several."""
    text = audit.kind_in_files.scalar.text
    if not np.ndim(example):
        return {name: text_cells(map(text, values))}
    return numbered(name, [text_cells(text(it[at]) for it in values) for at in range(len(example))])


def loops_dot(audit: Audit) -> Iterator[str]:
    """Draw the reported loops in Graphviz's language, with wrong rows red and ties orange."""
    given = audit.statements
    nodes: dict[Node, str] = {}
    edges: dict[str, None] = {}  # Loops share rows, and each is drawn once.
    tied: set[int] = set()
    kept: dict[int, None] = {}

    def ends(row: int) -> list[Node]:
        return [(key, *given.by(row)) for key in given.ends(row)]

    def connect(a: Node, b: Node, label: str, style: str = "") -> None:
        start, end = (nodes.setdefault(key, f"n{len(nodes)}") for key in (a, b))
        edges[f"  {start} -> {end} [label={label}{style}];\n"] = None

    def draw(row: int, style: str, *notes: str) -> None:
        label = _label(given.kind.change(given.claim(row)), *notes, audit.places.short(row))
        a, b = ends(row)
        connect(a, b, label, style)

    def walk(key: Node, rows: list[int]) -> Node:
        for row in rows:
            kept[row] = None
            a, b = ends(row)
            key = b if a == key else a
        return key

    for conflict in audit.conflicts():
        head, cut, tail = conflict.chain_ends()
        tied.update(set(head + tail).intersection(conflict.rivals.tolist()))
        start, end = ends(conflict.row)
        gap = walk(start, head), walk(end, tail[::-1])
        if cut:
            connect(*gap, _label(f"{cut} more rows"), ", style=dotted, dir=none")
        should = f"should be {given.kind.change(conflict.corrected, given.claim(conflict.row))}"
        draw(conflict.row, ", color=red, fontcolor=red, style=dashed, penwidth=2", should)
    for row in kept:
        draw(row, ", color=darkorange, penwidth=2" if row in tied else "")

    yield "digraph loops {\n  rankdir=LR;\n"
    yield "  node [shape=box, style=rounded, fontname=Helvetica];\n"
    yield "  edge [fontname=Helvetica, fontsize=11];\n"
    yield from (f"  {node} [label={_label(*key)}];\n" for key, node in nodes.items())
    yield from edges
    yield "}\n"


def _label(*lines: str) -> str:
    """Quote lines as a label. Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    escaped = (printable(shortened(line, _LONGEST_LABEL)).translate(escapes) for line in lines)
    return '"' + "\\n".join(escaped) + '"'
