"""The rounds as Dask frames: shrink the problem until nothing is left, then answer in reverse.

What follows a round depends on how many rows it left, so each is computed and stored in turn.
"""

import logging
import shutil
import tempfile
import weakref
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

import dask
import dask.dataframe as dd
import pandas as pd  # type: ignore[import-untyped]
from dask import local, multiprocessing, threaded
from dask.base import get_scheduler
from dask.callbacks import Callback
from partd.core import Interface  # type: ignore[import-untyped]

from . import _steps as steps
from ._key_types import key_type_of, own_type_of

_log = logging.getLogger("rootward.dask")

FEWEST_ROWS = 2**19  # Smaller partitions would cost more to schedule than to work on.
_BEFORE_A_SPILL = 1  # the priority of what should read each partition as soon as it is made


def representatives(pairs: Any) -> Any:
    """Compute and store `key` and `representative`, for a frame of one or two columns of keys."""
    key_type, own_type = key_type_of(pairs), own_type_of(pairs)
    meta = steps.no_rows(key_type)
    # A name of its own, so that no task is taken for one of an earlier call that is being released.
    name = f"rootward-pairs-{uuid4().hex}"
    rows = _stored(
        pairs.map_partitions(steps.first_round, key_type, own_type, meta=meta, token=name), meta
    )
    counts = _counts(rows)
    # A pair sends up to two rows, and a row takes a later task as much memory as a pair the first.
    size = max(FEWEST_ROWS, int(counts["onward"].max()) // 2)

    def partitions_for(rows: int) -> int:
        return max(1, -(-rows // size))

    kept: list[Any] = []
    returning = []
    for number in count(1):
        sent = int(counts["onward"].sum())
        partitions = partitions_for(sent)
        onward = rows.map_partitions(steps.onward_parcels, partitions, meta=steps.packed(meta, 1))
        # Only the user's partitions may be so uneven that joining some would make a huge one.
        received = _delivered(onward, partitions, partitions if kept else onward.npartitions)
        rows = _stored(
            received.map_partitions(steps.next_round, key_type, number, partitions == 1, meta=meta),
            meta,
        )
        del onward, received
        kept.append(_stored(rows.map_partitions(steps.kept_rows, meta=meta), meta, _BEFORE_A_SPILL))
        counts = _counts(rows)
        returning.append(int(counts["kept"].sum()) if number > 1 else 0)
        report = {
            "round": number,
            "partitions": partitions,
            "sent": sent,
            "returned": returning[-1],
        }
        _log.info(
            "round %(round)d: %(sent)d rows to %(partitions)d partitions, %(returned)d to return",
            report,
        )
        if not counts["onward"].any():
            break
    del rows

    meta = steps.answer(meta, None, key_type)
    answers = kept.pop().map_partitions(steps.answer, None, key_type, meta=meta)
    while kept:
        partitions = kept[-1].npartitions
        answers = answers.map_partitions(steps.packed, partitions, meta=steps.packed(meta, 1))
        answers = _delivered(answers, partitions, partitions_for(returning.pop()))
        answers = kept.pop().map_partitions(steps.answer, answers, key_type, meta=meta)
    meta = steps.result(meta, own_type)
    return _stored(answers.map_partitions(steps.result, own_type, meta=meta), meta)


def _counts(rows: Any) -> Any:
    """Count each partition's rows that go on to the next round, and those that stay."""
    counts = rows.map_partitions(steps.count, meta={"onward": "int64", "kept": "int64"})
    return counts.compute(priority=_BEFORE_A_SPILL)


def _delivered(parcels: Any, partitions: int, senders: int) -> Any:
    """Move each parcel to the partition `to`.

    Dask writes a piece for each sender and receiver, so small partitions share one of `senders`.
    """
    if senders < parcels.npartitions:
        parcels = parcels.repartition(npartitions=senders)
    # Unlike `shuffle`, this does not hash the addresses, which would take several to one place.
    return parcels.set_index("to", divisions=list(range(partitions + 1))).clear_divisions()


def _stored(frame: Any, meta: Any, priority: int = 0) -> Any:
    """Compute a frame, and hold it for as long as it or a frame made from it is in use.

    A cluster holds it, and spills as it must. With Dask's local schedulers, `persist` would
    gather it all in the caller's memory, so it goes where they put a shuffle: in temporary files.

    Dask's optimiser may join or split the partitions of a lazy frame, so its `npartitions` says
    nothing of what will run. A stored frame has the partitions that did run, and keeps them.
    """
    scheduler = get_scheduler(collections=[frame])  # type: ignore[no-untyped-call]
    if scheduler not in (threaded.get, local.get_sync, multiprocessing.get):
        return frame.persist(priority=priority)
    folder = _Folder()
    names = _compute_tidily(frame.map_partitions(_save, folder.path, meta=(None, "str")))
    return dd.from_map(_load, list(names), args=[folder], meta=meta)  # type: ignore[no-untyped-call]


def _compute_tidily(work: Any) -> Any:
    """Compute locally, and empty the shuffles' files, which Dask would leave until Python exits."""
    shuffles = []

    def after_task(key: object, result: object, *_: object) -> None:
        if isinstance(result, Interface):
            shuffles.append(result)

    try:
        return work.compute(callbacks=[*Callback.active, (None, None, None, after_task, None)])
    finally:
        for shuffle in shuffles:
            shuffle.drop()


class _Folder:
    """A temporary folder that lasts as long as this object. A copy in a task does not own it."""

    def __init__(self) -> None:
        parent = dask.config.get("temporary-directory", None)
        self.path = tempfile.mkdtemp(prefix="rootward-", dir=parent)
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __dask_tokenize__(self) -> str:
        return self.path


def _save(rows: Any, path: str) -> Any:
    name = uuid4().hex
    rows.to_pickle(Path(path, name))
    return pd.Series([name])


def _load(name: str, folder: _Folder) -> Any:
    return pd.read_pickle(Path(folder.path, name))
