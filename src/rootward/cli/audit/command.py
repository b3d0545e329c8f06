"""Runs `rootward audit` from its options to its exit status."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from .. import output
from ..csv_keys import CsvKeys
from ..tables.files import TableFiles
from ..tables.hints import hints_from
from ..terminal import InputError, Progress, printable, warn
from . import exports, report
from .choice import kind_for
from .findings import Findings, examine
from .overflow import naming_overflow
from .statements import read_statements


def run(options: Namespace) -> int:
    try:
        kind = kind_for(options.group, options.tolerance)
        hints = hints_from(options, has_d=True, matrix=options.matrix, diagonals=kind.diagonals)
    except ValueError as error:
        raise InputError("rootward audit", None, str(error)) from None
    keys = CsvKeys(raw=options.raw)
    files: dict[str, tuple[str | None, Callable[[Findings], Iterator[str]]]] = {
        "--values": (options.values, partial(exports.values_csv, keys)),
        "--corrected": (options.corrected, partial(exports.corrected_csv, keys)),
        "--graph": (options.graph, exports.loops_dot),
    }
    paths = {option: path for option, (path, _) in files.items() if path is not None}
    tables = TableFiles(options.files, hints, options.limit)
    output.check_targets(tables.paths, paths)
    with ExitStack() as stack:
        with Progress(wanted=not tables.is_typed) as progress:
            statements = read_statements(tables, kind)
            stack.enter_context(naming_overflow(tables.name, statements))
            findings = examine(tables, statements, options.limit, progress)
        is_output_taken = any(map(output.is_standard_output, paths.values()))
        parts = {path: files[option][1](findings) for option, path in paths.items()}
        output.write_files({path: partial(output.write_text, parts[path]) for path in parts})
        _report(findings, options.json, is_output_taken)
    return 1 if len(findings.repair.wrong) else 0


def _report(findings: Findings, as_json: bool, is_output_taken: bool) -> None:
    stream = sys.stderr if is_output_taken else sys.stdout
    if stream is None:
        return
    if not as_json:
        stream.writelines(f"{printable(line)}\n" for line in report.text_report(findings))
        return
    if not is_output_taken:  # Otherwise the JSON has standard error to itself.
        for line in report.notes(findings):
            warn(line)
    stream.writelines(exports.json_report(findings))
