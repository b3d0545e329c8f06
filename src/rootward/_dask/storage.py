"""Where a round's partitions wait, since what follows depends on how many rows it left."""

import shutil
import tempfile
import weakref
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


def stored(frame: Any, meta: Any, priority: int = 0) -> Any:
    """The frame, computed, and held for as long as it or a frame made from it is in use.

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
