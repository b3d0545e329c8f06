"""`rootward components`: the sets of keys that a file's pairs connect."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from .. import Components, KeyedUnionFind
from . import output
from .doubtful_keys import notes_on, refuse_ids_saved_as_floats
from .source import Source
from .tables.formats import open_table
from .tables.hints import hints_from
from .tables.parquet import ParquetTable
from .tables.table import Table, extra_module
from .terminal import InputError, Progress, warn
from .wording import many

_LINES_LISTED = 20


def run(options: Namespace) -> int:
    try:
        hints = hints_from(options, numbered=False)
    except ValueError as error:
        raise InputError("rootward components", None, str(error)) from None
    path = options.output
    is_parquet = path.lower().endswith(".parquet")
    with Source(options.file) as source:
        with Progress(wanted=not source.is_typed) as progress:
            output.check_targets(source, {"--output": path}, parquet=is_parquet)
            writer = _parquet_writer(path) if is_parquet else _write_csv
            table = open_table(source, hints)
            found, pairs = _connect(table, progress)
            spellings = [] if isinstance(table, ParquetTable) else found.keys
            refuse_ids_saved_as_floats(source, spellings)
        output.write_files({path: partial(writer, found)})
    warn(f"{source.name}: each row joins {' and '.join(table.names)}")
    for note in table.notes(_LINES_LISTED):
        warn(f"    {note}")
    for note in notes_on(spellings, _LINES_LISTED):
        warn(note)
    warn(
        f"{many(pairs, 'pair')}: {many(len(found.labels), 'key')} in {many(found.n_sets, 'set')}, "
        f"the largest of {many(found.sizes.max(), 'key')}."
    )
    return 0


def _connect(table: Table, progress: Progress) -> tuple[Components, int]:
    """The sets, and the number of pairs. Only the keys are kept, not the rows."""
    sets, pairs = KeyedUnionFind(), 0
    for a, b in table.key_batches():
        pairs += len(sets.union_many(a, b))
        progress.status = f"joined {pairs:,} pairs"
    table.settle(pairs)
    return sets.components(), pairs


def _csv(found: Components) -> Iterator[str]:
    keys, labels = output.csv_keys(found.keys), found.labels
    # Sets are numbered by their first keys, so each of those raises the highest label so far.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))
    yield "key,set,representative\n"
    for start in range(0, len(keys), output.ROWS_AT_ONCE):
        part = slice(start, start + output.ROWS_AT_ONCE)
        rows = zip(keys[part], labels[part].tolist(), firsts[labels[part]].tolist(), strict=True)
        yield "".join([f'"{key}",{label},"{keys[first]}"\n' for key, label, first in rows])


def _write_csv(found: Components, file: BinaryIO) -> None:
    output.write_text(_csv(found), file)


def _parquet_writer(path: str) -> Callable[[Components, BinaryIO], None]:
    """Made before the work starts, so that a missing library is noticed at once."""
    modules = "pyarrow", "pyarrow.parquet"
    arrow, parquet = (extra_module(module, path, "writing Parquet") for module in modules)

    def write(found: Components, file: BinaryIO) -> None:
        table = arrow.RecordBatchReader.from_stream(found).read_all()  # `table()` imports pandas.
        # No key comes twice, so a dictionary of them would be built in vain.
        parquet.write_table(table, file, use_dictionary=["set", "representative"])

    return write
