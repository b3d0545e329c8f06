"""The sets as CSV or Parquet."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

import nanoarrow  # type: ignore[import-untyped]

from .. import output
from ..csv_keys import CsvKeys
from ..tables.columns import ROWS_AT_ONCE, Column, Texts, Values, struct_of
from ..tables.table import extra_module
from .sets import OutputColumns


def write_csv(
    csv_keys: CsvKeys, sets: OutputColumns, side_names: list[str], file: BinaryIO
) -> None:
    output.write_text(_csv(csv_keys, sets, side_names), file)


def _csv(csv_keys: CsvKeys, sets: OutputColumns, side_names: list[str]) -> Iterator[str]:
    if sets.sides is None or sets.representative_sides is None:
        yield "key,set,representative\n"
        endings, choices = ["\n"], sets.labels * 0
    else:
        yield "key,set,representative,side,representative_side\n"
        names = csv_keys.inside_quotes(side_names)
        endings = [f',"{own}","{other}"\n' for own in names for other in names]
        choices = 2 * sets.sides + sets.representative_sides
    parts = zip(sets.keys.parts(), sets.representatives.parts(), strict=True)
    for count, (keys, firsts) in enumerate(parts):
        part = slice(count * ROWS_AT_ONCE, (count + 1) * ROWS_AT_ONCE)
        keys, firsts = csv_keys.inside_quotes(keys), csv_keys.inside_quotes(firsts)
        rows = zip(keys, sets.labels[part].tolist(), firsts, choices[part].tolist(), strict=True)
        yield "".join([f'"{key}",{label},"{first}"{endings[at]}' for key, label, first, at in rows])


def parquet_writer(path: str) -> Callable[[OutputColumns, list[str], BinaryIO], None]:
    """Made before the work starts, so that a missing library is noticed at once."""
    modules = "pyarrow", "pyarrow.parquet"
    arrow, parquet = (extra_module(module, path, "writing Parquet") for module in modules)

    def write(sets: OutputColumns, side_names: list[str], file: BinaryIO) -> None:
        columns: dict[str, Column] = {
            "key": sets.keys,
            "set": Values(sets.labels),
            "representative": sets.representatives,
        }
        for name, sides in ("side", sets.sides), ("representative_side", sets.representative_sides):
            if sides is not None:
                columns[name] = Texts.of([side_names[side] for side in sides.tolist()])
        stream = nanoarrow.c_array_stream(struct_of(**columns))
        table = arrow.RecordBatchReader.from_stream(stream).read_all()  # `table()` imports pandas.
        # No key comes twice, so a dictionary of them would be built in vain.
        parquet.write_table(table, file, use_dictionary=list(columns)[1:])

    return write
