"""The reported loops, for Graphviz."""

from collections.abc import Iterator

from ..terminal import printable
from ..wording import shortened
from .findings import Findings

_LONGEST_LABEL = 60

Node = tuple[str | None, str]  # a value of --by, and a key


def loops_dot(findings: Findings) -> Iterator[str]:
    given = findings.statements
    nodes: dict[Node, str] = {}
    edges: dict[str, None] = {}  # Loops share rows, and each is drawn once.
    tied: set[int] = set()
    kept: dict[int, None] = {}

    def ends(row: int) -> list[Node]:
        return [(given.by(row), key) for key in given.ends(row)]

    def connect(a: Node, b: Node, label: str, style: str = "") -> None:
        start, end = (nodes.setdefault(key, f"n{len(nodes)}") for key in (a, b))
        edges[f"  {start} -> {end} [label={label}{style}];\n"] = None

    def draw(row: int, style: str, *notes: str) -> None:
        label = _label(given.kind.change(given.claim(row)), *notes, findings.places.short(row))
        a, b = ends(row)
        connect(a, b, label, style)

    def walk(key: Node, rows: list[int]) -> Node:
        for row in rows:
            kept[row] = None
            a, b = ends(row)
            key = b if a == key else a
        return key

    for conflict in findings.conflicts():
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
    for (by, key), node in nodes.items():
        yield f"  {node} [label={_label(key, *filter(None, [by]))}];\n"
    yield from edges
    yield "}\n"


def _label(*lines: str) -> str:
    """Graphviz reads backslashes and HTML entities even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    escaped = (printable(shortened(line, _LONGEST_LABEL)).translate(escapes) for line in lines)
    return '"' + "\\n".join(escaped) + '"'
