"""Picks the leading results out of docs/benchmarks.md, for the README and docs/performance.md."""

import re

from matplotlib.figure import Figure
from race import BY_HAND, FALLBACK
from test_backends import WORK

# How each is introduced and its rival named; then the start of its work and its rival, as raced.
HEADLINES = [
    (
        "Food Chain's statements, 50,000 elements",
        "a good union-find in C",
        "`relate_many`, `Mod(3)`, 50,000",
        "good C",
    ),
    (
        "Food Chain's statements, 10⁶ elements",
        "a good union-find in C",
        "`relate_many`, `Mod(3)`, 10⁶",
        "good C",
    ),
    (
        "Components of a random graph, 10⁶ vertices",
        "SciPy's best mode",
        "`connected_components`, 10⁶ vertices, random, one",
        "SciPy's best",
    ),
    (
        "Components in sets of five, unshuffled",
        "SciPy's best mode",
        "`connected_components`, 10⁶ vertices, unshuffled sets of five, one",
        "SciPy's best",
    ),
    (
        "Components of a random graph, on two threads",
        "NetworKit on two",
        "`connected_components`, 10⁶ vertices, random, two",
        "NetworKit",
    ),
    (
        "Merging 10,000 text keys, one call at a time",
        "SciPy's DisjointSet",
        "`DisjointSet`, 10,000 `str`",
        "SciPy",
    ),
    (
        "Best fractions for 20,000 floats",
        "Fraction.limit_denominator",
        "`closest_many`, random floats",
        "`Fraction",
    ),
    (
        "Jumping checkers, 100,000 distances",
        "a textbook solution in C",
        "`distance_many`, random gaps",
        "textbook C",
    ),
    # The jobs on tables
    (
        "Joining 2·10⁶ pairs of UUIDs, from pandas",
        "pandas with SciPy",
        "`components`, 2·10⁶ pairs of 10⁶ keys, UUID text from pandas",
        "`pd.factorize`",
    ),
    (
        "Clustering 4·10⁶ scored pairs",
        "mwatershed",
        "`cluster`, 4·10⁶ real scored pairs",
        "`mwatershed",
    ),
    ("Linking 2·10⁶ rows by shared values", "pandas with SciPy", "`link_rows`", "`pd.factorize`"),
    (
        "The fewest wrong signs among 521",
        "SciPy's milp",
        "The fewest wrong signs",
        "SciPy's `milp`",
    ),
]
IN_THE_README = 0, 1, 2, 5, 6, 7, 8, 9, 11  # places in that list
_ROW = re.compile(r"\|(.*)\|.*\| (.*) \| ([\d.,]+)× (faster|slower) \|.*\|")
_COLOUR = "#2a6f97"


def ratios(page):
    """Per work and rival on the page, that rival's time over ours."""
    found, work = {}, None
    for row in filter(None, map(_ROW.fullmatch, page.read_text("utf-8").splitlines())):
        work, size = row[1].strip() or work, float(row[3].replace(",", ""))
        found[work, row[2]] = size if row[4] == "faster" else 1 / size
    return found


def publish(project):
    docs, readme = project / "docs", project / "README.md"
    measured, rows = ratios(docs / "benchmarks.md"), []
    for label, name, work, rival in HEADLINES:
        [ratio] = (
            x for (w, r), x in measured.items() if w.startswith(work) and r.startswith(rival)
        )
        rows.append((label, name, ratio))
    heading = "Work", "Against", "Faster by"
    write_table(docs / "performance.md", "headlines", heading, rows)
    write_table(readme, "headlines", heading, [rows[place] for place in IN_THE_README])
    draw(rows, docs / "images" / "performance.png")
    backends = [(work, measured[work, BY_HAND], measured[work, FALLBACK]) for work in WORK]
    heading = "Work", "Faster than hand-written Python by", "Faster than the fallback by"
    write_table(readme, "backends", heading, backends)


def write_table(page, name, heading, rows):
    """Write the rows between the page's marks of that name. Their numbers are ratios."""
    lines = [heading, ["---" if isinstance(cell, str) else "--:" for cell in rows[0]]]
    lines += [[cell if isinstance(cell, str) else f"{cell:.3g}×" for cell in row] for row in rows]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    between_marks = rf"(?s)(?<=<!-- {name} -->\n).*(?=\n<!-- end of {name} -->)"
    page.write_text(re.sub(between_marks, lambda _: table + "\n", page.read_text("utf-8")), "utf-8")


def draw(rows, path):
    figure = Figure(figsize=(10, 0.42 * len(rows) + 0.8), layout="constrained")
    axes, sizes = figure.subplots(), [ratio for _, _, ratio in rows]
    bars = axes.barh([label for label, _, _ in rows], [x - 1 for x in sizes], 0.6, 1, color=_COLOUR)
    axes.bar_label(bars, [f"{ratio:.3g}× {name}" for _, name, ratio in rows], padding=4)
    axes.set(xscale="log", xlim=(1, 60 * max(sizes)), ylim=(len(rows) - 0.5, -0.5))
    axes.set_xticks([1, 10, 100], ["level", "10×", "100×"])
    axes.set_title("How many times as fast as the rival", loc="left")
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)
