"""The findings as files: values for a spreadsheet, loops for Graphviz. Keys stay text in both."""

from collections.abc import Iterator

from ..terminal import printable
from .findings import Findings
from .report import chain_ends, shortened

_LONGEST_LABEL = 60
# What makes a spreadsheet run a cell; and the apostrophe, so that the escape can be undone.
_NEEDS_APOSTROPHE = tuple("=+-@＝＋－＠'")  # noqa: RUF001


def values_csv(findings: Findings) -> Iterator[str]:
    solution, text = findings.solution, findings.kind.text
    yield "key,set,value\n"
    rows = zip(solution.keys or (), solution.labels.tolist(), solution.values.tolist(), strict=True)
    for key, label, value in rows:
        cell = f"'{key}" if str(key).startswith(_NEEDS_APOSTROPHE) else str(key)
        # Always quoted, since a spreadsheet may split at semicolons or tabs as well.
        quoted = cell.replace('"', '""')
        yield f'"{quoted}",{label},{text(value)}\n'


def loops_dot(findings: Findings) -> Iterator[str]:
    table = findings.table
    nodes: dict[str, str] = {}
    edges: dict[str, None] = {}  # Loops share rows, and each is drawn once.

    def connect(a: str, b: str, label: str, style: str = "") -> None:
        start, end = (nodes.setdefault(key, f"n{len(nodes)}") for key in (a, b))
        edges[f"  {start} -> {end} [label={label}{style}];\n"] = None

    def draw(row: int, style: str = "") -> None:
        label = _label(findings.kind.change(findings.claim(row)), f"line {table.lines[row]}")
        connect(table.a[row], table.b[row], label, style)

    def walk(key: str, rows: list[int]) -> str:
        for row in rows:
            draw(row)
            key = table.b[row] if table.a[row] == key else table.a[row]
        return key

    for conflict in findings.conflicts:
        head, cut, tail = chain_ends(conflict.chain)
        gap = walk(table.a[conflict.row], head), walk(table.b[conflict.row], tail[::-1])
        if cut:
            connect(*gap, _label(f"{cut} more rows"), ", style=dotted, dir=none")
        draw(conflict.row, ", color=red, fontcolor=red, style=dashed, penwidth=2")

    yield "digraph loops {\n  rankdir=LR;\n"
    yield "  node [shape=box, style=rounded, fontname=Helvetica];\n"
    yield "  edge [fontname=Helvetica, fontsize=11];\n"
    yield from (f"  {node} [label={_label(key)}];\n" for key, node in nodes.items())
    yield from edges
    yield "}\n"


def _label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    escaped = (printable(shortened(line, _LONGEST_LABEL)).translate(escapes) for line in lines)
    return '"' + "\\n".join(escaped) + '"'
