"""One run's figures, as the tables of docs/benchmarks.md."""

import os
import platform
import re
from collections import defaultdict
from importlib.metadata import distributions
from statistics import median
from typing import NamedTuple

import numpy as np
from race import FALLBACK, OURS, SECTIONS, Race

_PEERS = "numpy", "scipy", "pandas", "polars", "pyarrow", "networkx", "fastdsu", "polars-grouper"
_PEERS += ("mwatershed", "networkit", "numba")
_PEERS += ("scikit-image",)


class Outcome(NamedTuple):
    """A rival's time over ours: the median round's, and the middle half of the rounds'."""

    race: Race
    rival: str
    ratio: float
    low: float
    high: float


class Results:
    def __init__(self):
        self.seconds = {}  # per race and contender, each round's time
        self._figures = defaultdict(dict)
        self.memory = self._figures["Memory"]

    def record(self, section, label, text):
        self._figures[section][label] = text

    def outcomes(self):
        for race in sorted(self.seconds, key=lambda race: _place(race.section)):
            for rival in race.goals:
                ratios = np.divide(self.seconds[race][rival], self.seconds[race][OURS])
                spread = (25, 75) if len(ratios) > 4 else (0, 100)
                yield Outcome(race, rival, *np.percentile(ratios, (50, *spread)))

    def tables(self):
        lines = [
            f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores; "
            f"{', '.join([f'CPython {platform.python_version()}', *self._versions()])}."
        ]
        last = None
        for race, rival, ratio, low, high in self.outcomes():
            if last is None or race.section != last.section:
                lines += ["", f"### {race.section}", ""]
                lines += ["| Work | Time | Against | Result | Spread |", "|---|--:|---|--:|--:|"]
            ours = f"{race.work} | {_time(median(self.seconds[race][OURS]))}"
            ends = (low, high) if ratio >= 1 else (1 / high, 1 / low)
            spread = "–".join(map(size, ends))
            lines.append(
                f"| {ours if race is not last else ' | '} | {rival} | {_speed(ratio)} | {spread} |"
            )
            last = race
        for section, figures in self._figures.items():
            if figures:
                lines += ["", f"### {section}", "", "| Work | Result |", "|---|--:|"]
                lines += [f"| {work} | {figure} |" for work, figure in figures.items()]
        return "\n".join(lines)

    def _versions(self):
        has_peers = any(race.goals.keys() != {FALLBACK} for race in self.seconds)
        installed = {package.name.replace("_", "-"): package for package in distributions()}
        names = _PEERS if has_peers else ["numpy"]
        return [f"{name} {installed[name].version}" for name in names if name in installed]

    def shortfalls(self):
        """For whoever runs the benchmarks. These are not published."""
        return [
            f"below its goal of {_speed(goal)}: {race.work}, against {rival}: {_speed(ratio)}"
            for race, rival, ratio, _, _ in self.outcomes()
            if (goal := race.goals[rival]) and ratio < goal
        ]

    def publish(self, page):
        between_marks = r"(?s)(?<=<!-- figures -->\n).*(?=\n<!-- end of figures -->)"
        text = re.sub(between_marks, lambda _: self.tables(), page.read_text("utf-8"))
        page.write_text(text, "utf-8")


def size(number):
    return f"{number:,.{0 if number >= 20 else 1 if number >= 2 else 2}f}"


def _place(section):
    return SECTIONS.index(section) if section in SECTIONS else len(SECTIONS), section


def _speed(ratio):
    return f"{size(max(ratio, 1 / ratio))}× {'faster' if ratio >= 1 else 'slower'}"


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"
