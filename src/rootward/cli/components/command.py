"""Runs `rootward components` from its options to its exit status."""

import math
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from .. import output
from ..csv_keys import CsvKeys
from ..doubtful_keys import notes_on, refuse_ids_saved_as_floats
from ..tables.columns import Texts
from ..tables.files import TableFiles
from ..tables.hints import hints_from
from ..terminal import InputError, Progress, warn
from ..wording import many
from . import exports
from .first_keys import FirstKeys
from .joining import Joined, RuleOptions, join_all, join_by_rules


def run(options: Namespace) -> int:
    two_sided = options.two_sided or options.one_to_one
    try:
        _check_options(options, two_sided)
        hints = hints_from(options, has_d=False, measure=options.score, two_sided=two_sided)
    except ValueError as error:
        raise InputError("rootward components", None, str(error)) from None
    files = TableFiles(options.files, hints, options.limit)
    first_keys = FirstKeys(files, options.keys, options.keys_header)
    path, csv_keys = options.output, CsvKeys(raw=options.raw)
    is_parquet = path.lower().endswith(".parquet")
    output.check_targets(files.paths + first_keys.paths, {"--output": path}, parquet=is_parquet)
    write = exports.parquet_writer(path) if is_parquet else partial(exports.write_csv, csv_keys)

    with Progress(wanted=not files.is_typed) as progress:
        first_keys.agree_on_a_type()
        rules = RuleOptions(options.threshold, options.max_size, options.one_to_one)
        if options.score is None and rules.largest is None:
            joined = join_all(files, first_keys, progress)
        else:
            joined = join_by_rules(files, first_keys, rules, progress)
        for keys in joined.sets.keys_by_side():
            refuse_ids_saved_as_floats(files.name, keys)
    output.write_files({path: partial(write, joined.sets, _side_names(files))})
    for line in *_reading(files, first_keys, joined), *csv_keys.notes(), _counts(files, joined):
        warn(line)
    return 0


def _check_options(options: Namespace, two_sided: bool) -> None:
    if options.threshold is not None and options.score is None:
        raise ValueError("--threshold goes with --score")
    if options.threshold is not None and not math.isfinite(options.threshold):
        raise ValueError("--threshold is a finite number")
    if options.max_size == 0:
        raise ValueError("--max-size is at least 1")
    if options.keys_header is not None and options.keys is None:
        raise ValueError("--keys-header goes with --keys")
    if options.keys is not None and two_sided:
        raise ValueError("--keys names no side, so it does not go with --two-sided or --one-to-one")
    if options.keys == "-" and "-" in options.files:
        raise ValueError("--keys and the pairs cannot both come from standard input")


def _side_names(files: TableFiles) -> list[str]:
    a, b = files.names[:2]
    return [a, b] if a and b and a != b else ["A", "B"]


def _reading(files: TableFiles, first_keys: FirstKeys, joined: Joined) -> Iterator[str]:
    yield f"{files.name}: each row joins {files.names[0]} and {files.names[1]}{joined.condition}"
    yield from files.notes()
    yield from first_keys.notes()
    for keys in joined.sets.keys_by_side():
        # Parquet's keys were not typed by hand, and the search for lookalikes takes long.
        if isinstance(keys, Texts) and not files.is_parquet:
            yield from notes_on(keys, files.limit)
    yield from joined.notes


def _counts(files: TableFiles, joined: Joined) -> str:
    sizes = joined.sets.sizes
    largest = f", the largest of {many(sizes.max(), 'key')}" if len(sizes) else ""
    keys = many(len(joined.sets.keys), "key")
    return f"{many(files.rows, 'pair')}: {keys} in {many(len(sizes), 'set')}{largest}."
