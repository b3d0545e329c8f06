"""`rootward audit`, from its options to its exit status.

`request` checks the options, and `kinds` says what each group makes of the numbers. `solving`
finds the rows to change, which `report` words for people and `exports` writes for programs.
`advice` says what to try where many loops fail.
"""

import sys
from argparse import Namespace
from functools import partial
from importlib import import_module
from itertools import chain

import numpy as np

from .. import output
from ..libraries import check_room, extra_module
from ..messages import InputError, StatusLine, printable, warn
from ..output import CsvWriter
from ..tables.doubtful_keys import refuse_altered_keys
from ..tables.files import TableFiles
from . import exports, report
from .request import request_from
from .solving import Adjusted, Audit, Repaired, StatementTable

_SCIPY_MEGABYTES = 256  # of address space. SciPy 1.17 and the buffers take about 200 MB.


def run(given: Namespace) -> int:
    """Audit the table, write the outputs and the report, and return the exit status."""
    try:
        request = request_from(given)
    except ValueError as error:
        raise InputError("rootward audit", None, str(error)) from None
    if request.noise:
        _load_scipy()
    files = TableFiles(given.files, request.options, given.limit)
    outputs = {"--values": given.values, "--corrected": given.corrected, "--graph": given.graph}
    paths = {option: path for option, path in outputs.items() if path is not None}
    output.check_targets(files.paths, paths)
    is_output_taken = any(map(output.is_standard_output, paths.values()))

    with StatusLine(wanted=not files.is_typed) as progress:
        statements = StatementTable(files, request)
        with statements.naming_overflow():
            if request.noise:
                progress.status = f"adjusting {len(statements):,} statements"
                audit: Audit = Adjusted(statements, request.noise)
            else:
                audit = Repaired(statements, progress)
    refuse_altered_keys(files.name, audit.keys, given.encoding)
    with statements.naming_overflow():
        csv = CsvWriter(raw=given.raw)
        _write(audit, csv, paths)
        _report(audit, csv, given.json, is_output_taken)
    return 0 if audit.passed and not len(audit.wrong) else 1


def _load_scipy() -> None:
    """Import SciPy, and have each OpenBLAS take its buffer while there is room.

    OpenBLAS retries for ever if it finds no room for that buffer.
    """
    check_room(_SCIPY_MEGABYTES)
    extra_module("scipy", "rootward audit", "--sigma", "adjust")
    for linalg in np.linalg, import_module("scipy.linalg"):  # Each has an OpenBLAS of its own.
        linalg.cholesky(np.eye(2))


def _write(audit: Audit, csv: CsvWriter, paths: dict[str, str]) -> None:
    """Write the files that the options ask for."""
    texts = {  # generators, so only those that are asked for do any work
        "--values": exports.values_csv(csv, audit),
        "--corrected": exports.corrected_csv(csv, audit),
        "--graph": exports.loops_dot(audit),
    }
    output.write_files({path: partial(output.write_text, texts[at]) for at, path in paths.items()})


def _report(audit: Audit, csv: CsvWriter, as_json: bool, is_output_taken: bool) -> None:
    """Print the report: on standard error, if a file has taken standard output."""
    stream = sys.stderr if is_output_taken else sys.stdout
    if stream is None:
        return
    if not as_json:
        lines = chain(report.text_report(audit), csv.notes())
        stream.writelines(f"{printable(line)}\n" for line in lines)
        return
    if not is_output_taken:  # Otherwise the JSON has standard error to itself.
        for line in chain(report.notes(audit), csv.notes()):
            warn(line)
    stream.writelines(exports.json_report(audit))
