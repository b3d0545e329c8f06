"""One run's figures, as the table and the chart of docs/performance.md."""

import os
import platform
import re
from dataclasses import dataclass, field
from importlib.metadata import version

from race import FALLBACK, OURS

_PEERS = "numpy", "scipy", "networkx", "fastdsu", "fast-unionfind", "acl-cpp-python"
_CHARTED = ("textbook C", "SciPy", "NetworkX", "fast", "ac", "`Fraction")


@dataclass
class Results:
    seconds: dict = field(default_factory=dict)
    memory: dict = field(default_factory=dict)

    def ratios(self):
        for (race, rival), seconds in self.seconds.items():
            if rival != OURS and (race, OURS) in self.seconds:
                yield race, rival, seconds / self.seconds[race, OURS]

    def table(self):
        peers = ", ".join(f"{name} {version(name)}" for name in _PEERS)
        lines = [
            f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores; "
            f"CPython {platform.python_version()}, {peers}."
        ]
        section = None
        for race, rival, ratio in self.ratios():
            if race.section != section:
                section = race.section
                lines += ["", f"### {section}", "", "| Work | Time | Against | Result | Goal |"]
                lines += ["|---|--:|---|--:|--:|"]
            goal = race.goals[rival]
            aim = "" if goal is None else _speed(goal) + (" (missed)" if ratio < goal else "")
            time = _time(self.seconds[race, OURS])
            lines.append(f"| {race.work} | {time} | {rival} | {_speed(ratio)} | {aim} |")
        if self.memory:
            lines += ["", "### Memory", "", "| Work | Memory |", "|---|--:|"]
            lines += [f"| {work} | {figure} |" for work, figure in self.memory.items()]
        return "\n".join(lines)

    def publish(self, docs):
        page = docs / "performance.md"
        between_marks = r"(?s)(?<=<!-- figures -->\n).*(?=\n<!-- end of figures -->)"
        page.write_text(re.sub(between_marks, self.table(), page.read_text("utf-8")), "utf-8")
        self._draw(docs / "images" / "performance.png")

    def _draw(self, path):
        from matplotlib.figure import Figure

        bars = [
            (f"{race.work}\nagainst {rival}".replace("`", ""), ratio)
            for race, rival, ratio in self.ratios()
            if rival != FALLBACK and rival.startswith(_CHARTED) and not race.work.startswith("The")
        ]
        labels, ratios = zip(*sorted(bars, key=lambda bar: bar[1]), strict=True)
        figure = Figure(figsize=(9, 0.4 * len(bars) + 1), layout="constrained")
        axes = figure.subplots()
        colours = ["#2a6f97" if ratio >= 1 else "#c1440e" for ratio in ratios]
        drawn = axes.barh(labels, [ratio - 1 for ratio in ratios], left=1, color=colours)
        axes.bar_label(drawn, [f"{ratio:.1f}×" for ratio in ratios], padding=3, fontsize=8)
        axes.set(xscale="log", xlabel="the peer's time over rootward's (log scale)")
        axes.set_xticks([1, 2, 5, 10, 20, 50, 100], [f"{x}×" for x in (1, 2, 5, 10, 20, 50, 100)])
        axes.set_xlim(min(0.8, ratios[0] * 0.7), ratios[-1] * 1.5)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.tick_params(axis="y", labelsize=8)
        axes.margins(y=0.01)
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, dpi=100)


def _speed(ratio):
    size = max(ratio, 1 / ratio)
    if size < 1.05:
        return "level"
    return f"{size:.{0 if size >= 20 else 1}f}× {'faster' if ratio >= 1 else 'slower'}"


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
