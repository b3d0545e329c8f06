"""Runs `rootward audit` from its options to its exit status."""

import csv
import gc
from argparse import Namespace

from ..._errors import brief
from ..source import Source
from ..terminal import InputError, Progress, printable, warn
from . import exports, output, report
from .findings import Findings, examine
from .kinds import Kind, kind_for
from .layout import Hints
from .table import read_table
from .text import SPACES

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


def run(options: Namespace) -> int:
    try:
        kind, hints = kind_for(options.group, options.tolerance), _hints(options)
    except ValueError as error:
        raise InputError("rootward audit", None, str(error)) from None
    gc.disable()  # Millions of rows are made, and none is part of a cycle.
    try:
        findings = _audit(options, kind, hints)
    finally:
        gc.enable()
    if options.json:
        for line in (*report.preface(findings), *report.residual_note(findings)):
            warn(line)
        print(report.json_report(findings))
    else:
        for line in report.text_report(findings):
            print(printable(line))
    return 1 if len(findings.solution.conflicts) else 0


def _audit(options: Namespace, kind: Kind, hints: Hints) -> Findings:
    wanted = [(options.values, exports.values_csv), (options.graph, exports.loops_dot)]
    wanted = [(path, export) for path, export in wanted if path is not None]
    with Source(options.file) as source, Progress(wanted=not source.is_typed) as progress:
        output.check_targets(source, [path for path, _ in wanted])
        table = read_table(source, hints, options.encoding, progress)
        findings = examine(source, table, kind, options.decimal, options.limit, progress)
        progress.status = "writing"
        output.write_files({path: export(findings) for path, export in wanted})
    return findings


def _hints(options: Namespace) -> Hints:
    columns = None
    if options.columns is not None:
        cells = next(csv.reader([options.columns.replace("\n", " ")], skipinitialspace=True), [])
        columns = [cell.strip() for cell in cells]
        if len(columns) != 3 or not all(column.lstrip("0") for column in columns):
            raise ValueError("--columns takes three names, or numbers from 1, as in from,to,3")
    delimiter = options.delimiter
    if delimiter is not None:
        delimiter = _DELIMITER_WORDS.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise ValueError(f"--delimiter is one character, tab or space, not {brief(delimiter)}")
    hints = Hints(columns, delimiter, options.header, options.comments)
    if hints.names and options.header is False:
        raise ValueError("with --no-header, give --columns as numbers")
    return hints
