"""`rootward components`, from its options to its exit status. `joining` finds the sets."""

import math
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from ..._base.lazy import pa
from .. import output
from ..messages import InputError, StatusLine, many, quoted, warn
from ..tables.cells import TEXT, Cells, text_cells
from ..tables.doubtful_keys import notes_on, refuse_altered_keys
from ..tables.files import TableFiles
from ..tables.numerals import is_a_float, number_in_option
from ..tables.options import table_options
from ..tables.parquet import integer_type, pq
from .joining import Cutoff, Joiner, Rules, Sets
from .listed_keys import ListedKeys


def run(given: Namespace) -> int:
    try:
        rules = _rules(given)
        options = table_options(
            given, has_d=False, measures=rules.measures, two_sided=rules.two_sided
        )
    except ValueError as error:
        raise InputError("rootward components", None, str(error)) from None
    files = TableFiles(given.files, options, given.limit)
    listed = ListedKeys(files, given.keys, given.keys_header)
    path, csv = given.output, output.CsvWriter(raw=given.raw)
    is_parquet = path.lower().endswith(".parquet")
    output.check_targets(files.paths + listed.paths, {"--output": path}, parquet=is_parquet)

    with StatusLine(wanted=not files.is_typed) as progress:
        joiner = Joiner(files, listed, rules, progress)
        sets = joiner.sets()
        for keys in sets.keys_by_side():
            refuse_altered_keys(files.name, keys, files.code_pages)
    columns = _columns(sets, files, integer_type(files.key_types | listed.key_types) or TEXT)
    as_csv = partial(output.write_text, csv.text(columns, columns.keys() - {"set"}))
    output.write_files({path: partial(_write_parquet, columns) if is_parquet else as_csv})
    for line in *_reading(files, listed, joiner, sets), *csv.notes(), _counts(files, sets):
        warn(line)
    return 0


def _rules(given: Namespace) -> Rules:
    """Raises ValueError, with a message for the user."""
    two_sided = given.two_sided or given.one_to_one
    if given.threshold is not None and given.score is None:
        raise ValueError("--threshold goes with --score")
    if given.threshold is not None and not math.isfinite(given.threshold):
        raise ValueError("--threshold is a finite number")
    if given.max_size == 0:
        raise ValueError("--max-size is at least 1")
    if given.keys_header is not None and given.keys is None:
        raise ValueError("--keys-header goes with --keys")
    if given.keys is not None and two_sided:
        raise ValueError("--keys names no side, so it does not go with --two-sided or --one-to-one")
    if given.keys == "-" and "-" in given.files:
        raise ValueError("--keys and the pairs cannot both come from standard input")
    cutoffs = [_cutoff("at least", text) for text in given.at_least]
    cutoffs += [_cutoff("at most", text) for text in given.at_most]
    return Rules(given.score, given.threshold, cutoffs, given.max_size, given.one_to_one, two_sided)


def _cutoff(side: str, text: str) -> Cutoff:
    column, _, number = (part.strip() for part in text.rpartition("="))
    try:
        if not column:
            raise ValueError(f"{quoted(text)} names no column")
        if not is_a_float(bound := number_in_option(number)):
            raise ValueError(f"{quoted(number)} is beyond the range of floats")
    except ValueError as error:
        option = side.replace(" ", "-")
        raise ValueError(f"--{option} COL=T: {error}; write it as in p=0.95") from None
    return Cutoff(column, side, float(bound))


def _columns(sets: Sets, files: TableFiles, key_type: object) -> dict[str, Cells]:
    columns = {
        "key": sets.keys.cast(key_type),
        "set": pa.array(sets.labels),
        "representative": sets.representatives.cast(key_type),
    }
    if sets.sides is not None:
        a, b = files.names[:2]
        names = text_cells([a, b] if a and b and a != b else "AB")
        columns["side"] = names.take(sets.sides)
        columns["representative_side"] = names.take(sets.representative_sides)
    return columns


def _write_parquet(columns: dict[str, Cells], file: BinaryIO) -> None:
    # No key comes twice, so a dictionary of them would be built in vain.
    pq.write_table(pa.table(columns), file, use_dictionary=list(columns)[1:])


def _reading(files: TableFiles, listed: ListedKeys, joiner: Joiner, sets: Sets) -> Iterator[str]:
    yield f"{files.name}: each row joins {files.names[0]} and {files.names[1]}{joiner.condition()}"
    yield from files.notes()
    yield from listed.notes()
    for keys in () if files.is_parquet else sets.keys_by_side():  # Nobody typed those by hand.
        yield from notes_on(keys, files.limit)
    yield from joiner.notes()


def _counts(files: TableFiles, sets: Sets) -> str:
    sizes = sets.sizes
    largest = f", the largest of {many(sizes.max(), 'key')}" if len(sizes) else ""
    keys = many(len(sets.keys), "key")
    return f"{many(files.rows, 'pair')}: {keys} in {many(len(sizes), 'set')}{largest}."
