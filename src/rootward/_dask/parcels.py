"""Sending rows to numbered partitions.

Dask's shuffle sorts and copies each row several times. So all that one partition has for another
travels as a single row of bytes, a parcel.
"""

from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore[import-untyped]

from .._base.lazy import Array
from .keys import as_arrow


def sent(rows: Any, partitions: int, senders: int) -> Any:
    """A Dask frame of parcels, with each row in the partition `to` modulo their number.

    Dask writes a piece for each sender and receiver, so small partitions share one of `senders`.
    """
    parcels = rows.map_partitions(_packed, partitions, meta=_parcels([], 0, []))
    if senders < parcels.npartitions:
        parcels = parcels.repartition(npartitions=senders)
    # Unlike `shuffle`, this does not hash the addresses, which would take several to one place.
    return parcels.set_index("to", divisions=list(range(partitions + 1))).clear_divisions()


def opened(parcels: Any, schema: Any) -> tuple[Any, Array]:
    """The rows as an Arrow table, and the partition that each came from.

    `schema` is that of the rows as they were sent. Their address `to` is not in the parcels.
    """
    schema = pa.schema(field for field in schema if field.name != "to")
    batches = [
        pa.ipc.read_record_batch(contents.as_buffer(), schema)
        for contents in as_arrow(parcels["contents"])
    ]
    senders = np.repeat(parcels["sender"].to_numpy(np.uint32), list(map(len, batches)))
    return pa.Table.from_batches(batches, schema), senders


def _packed(rows: Any, partitions: int, partition_info: Any = None) -> Any:
    # NumPy sorts narrow integers in linear time.
    to = (rows["to"].to_numpy() % partitions).astype(np.min_scalar_type(partitions))
    columns = {name: as_arrow(column) for name, column in rows.items() if name != "to"}
    batch = pa.record_batch(columns).take(np.argsort(to, kind="stable"))
    counts = np.bincount(to)
    places, ends = np.flatnonzero(counts), np.cumsum(counts)
    contents = [batch[ends[i] - counts[i] : ends[i]].serialize().to_pybytes() for i in places]
    return _parcels(places, partition_info["number"], contents)


def _parcels(to: Any, sender: int, contents: list[bytes]) -> Any:
    held = pd.arrays.ArrowExtensionArray(pa.array(contents, pa.large_binary()))
    return pd.DataFrame({"to": np.asarray(to, np.int64), "sender": sender, "contents": held})
