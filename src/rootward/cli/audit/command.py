"""Runs `rootward audit` from its options to its exit status."""

import sys
from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from itertools import chain

from .. import output
from ..csv_keys import CsvKeys
from ..doubtful_keys import refuse_ids_saved_as_floats
from ..tables.files import TableFiles
from ..tables.table import extra_module
from ..terminal import InputError, Progress, printable, warn
from . import exports, graph, report
from .adjusting import Adjusted
from .findings import Findings
from .overflow import naming_overflow
from .repairing import repair
from .request import Request, request_from
from .statements import StatementTable, read_statements


def run(options: Namespace) -> int:
    try:
        request = request_from(options)
    except ValueError as error:
        raise InputError("rootward audit", None, str(error)) from None
    if request.noise:
        extra_module("scipy", "rootward audit", "--sigma", extra="adjust")
    files = TableFiles(options.files, request.hints, options.limit)
    given = {"--values": options.values, "--corrected": options.corrected, "--graph": options.graph}
    paths = {option: path for option, path in given.items() if path is not None}
    output.check_targets(files.paths, paths)
    is_output_taken = any(map(output.is_standard_output, paths.values()))

    with ExitStack() as stack:
        with Progress(wanted=not files.is_typed) as progress:
            statements = read_statements(files, request)
            is_adjusted = request.noise is not None
            stack.enter_context(naming_overflow(files.name, statements, is_adjusted=is_adjusted))
            findings = _examine(files, statements, request, progress)
        refuse_ids_saved_as_floats(files.name, findings.keys)
        csv_keys = CsvKeys(raw=options.raw)
        _write(findings, csv_keys, paths)
        _report(findings, csv_keys, options.json, is_output_taken)
    return 1 if len(findings.wrong) else 0


def _examine(
    files: TableFiles, statements: StatementTable, request: Request, progress: Progress
) -> Findings:
    if request.noise is None:
        return repair(files, statements, progress)
    progress.status = f"adjusting {len(statements):,} statements"
    return Adjusted(files, statements, request.noise)


def _write(findings: Findings, csv_keys: CsvKeys, paths: dict[str, str]) -> None:
    texts = {  # generators, so only those that are asked for do any work
        "--values": exports.values_csv(csv_keys, findings),
        "--corrected": exports.corrected_csv(csv_keys, findings),
        "--graph": graph.loops_dot(findings),
    }
    output.write_files({path: partial(output.write_text, texts[at]) for at, path in paths.items()})


def _report(findings: Findings, csv_keys: CsvKeys, as_json: bool, is_output_taken: bool) -> None:
    stream = sys.stderr if is_output_taken else sys.stdout
    if stream is None:
        return
    if not as_json:
        lines = chain(report.text_report(findings), csv_keys.notes())
        stream.writelines(f"{printable(line)}\n" for line in lines)
        return
    if not is_output_taken:  # Otherwise the JSON has standard error to itself.
        for line in chain(report.notes(findings), csv_keys.notes()):
            warn(line)
    stream.writelines(exports.json_report(findings))
