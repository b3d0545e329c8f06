"""`rootward components`, from its options to its exit status. `joining` finds the sets."""

import math
from argparse import Namespace
from functools import partial

from ..._base.lazy import pa
from .. import output
from ..messages import InputError, StatusLine, many, quoted, warn
from ..tables.cells import TEXT, CellArray, text_cells
from ..tables.doubtful_keys import notes_on, refuse_altered_keys
from ..tables.files import TableFiles
from ..tables.numerals import is_a_float, number_in_option
from ..tables.options import table_options
from ..tables.parquet import integer_type, pq
from .joining import Cutoff, Joiner, JoinOptions, SetColumns
from .listed_keys import ListedKeys


def run(given: Namespace) -> int:
    """Find the sets, write them and the summary, and return the exit status."""
    try:
        rules = _rules(given)
        options = table_options(given, False, measures=rules.measures, two_sided=rules.two_sided)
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
            refuse_altered_keys(files.name, keys, given.encoding)
    columns = _columns(sets, files, integer_type(files.key_types | listed.key_types) or TEXT)
    write: output.Writer = partial(output.write_text, csv.text(columns, columns.keys() - {"set"}))
    if is_parquet:  # No key comes twice, so a dictionary of them would be built in vain.
        write = partial(pq.write_table, pa.table(columns), use_dictionary=list(columns)[1:])
    output.write_files({path: write})
    a, b = files.names[:2]
    warn(f"{files.name}: each row joins {a} and {b}{joiner.condition()}")
    typed = [] if files.is_parquet else sets.keys_by_side()  # Nobody typed Parquet's by hand.
    on_keys = [note for keys in typed for note in notes_on(keys, files.limit)]
    for line in *files.notes(), *listed.notes, *on_keys, *joiner.notes(), *csv.notes():
        warn(line)
    warn(_counts(files, sets))
    return 0


def _rules(given: Namespace) -> JoinOptions:
    """Check the options and gather them. Raises ValueError, with a message for the user."""
    two_sided = given.two_sided or given.one_to_one
    for option, score in ("--threshold", given.threshold), ("--neutral", given.neutral):
        if score is not None and (given.score is None or not math.isfinite(score)):
            raise ValueError(f"{option} is a finite number, and goes with --score")
    if given.max_size == 0:
        raise ValueError("--max-size is at least 1")
    if given.keys_header is not None and not given.keys:
        raise ValueError("--keys-header goes with --keys")
    if given.keys and two_sided:
        raise ValueError("--keys names no side, so it does not go with --two-sided or --one-to-one")
    if given.keys.count("-") + ("-" in given.files) > 1:
        raise ValueError("only one table, of --keys or of pairs, can come from standard input")
    cutoffs = [_cutoff("at least", text) for text in given.at_least]
    cutoffs += [_cutoff("at most", text) for text in given.at_most]
    scoring = given.score, given.threshold, given.neutral
    return JoinOptions(*scoring, cutoffs, given.max_size, given.one_to_one, two_sided)


def _cutoff(side: str, text: str) -> Cutoff:
    """Read the COL=T of --at-least or --at-most."""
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


def _columns(sets: SetColumns, files: TableFiles, key_type: object) -> dict[str, CellArray]:
    """Make the columns of the output."""
    keys, representatives = sets.keys.cast(key_type), sets.representatives.cast(key_type)
    columns = {"key": keys, "set": pa.array(sets.labels), "representative": representatives}
    if sets.sides is not None:
        a, b = files.names[:2]
        names = text_cells([a, b] if a and b and a != b else "AB")
        columns["side"] = names.take(sets.sides)
        columns["representative_side"] = names.take(sets.representative_sides)
    return columns


def _counts(files: TableFiles, sets: SetColumns) -> str:
    sizes = sets.sizes
    largest = f", the largest of {many(sizes.max(), 'key')}" if len(sizes) else ""
    keys = many(len(sets.keys), "key")
    return f"{many(files.rows, 'pair')}: {keys} in {many(len(sizes), 'set')}{largest}."
