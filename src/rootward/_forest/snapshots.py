"""A core as the fields of a pickle, and back. Each function is for `Core.run`."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from .._base.errors import Verdict
from .._base.pickles import expect, export_links, pack, stored_links, unpack
from .._keys import KeyIndex
from .._values.storage import NOTHING, Storage
from . import Core, calls


def export(core: Core) -> dict[str, Any]:
    engine, rows = core.engine, None
    if engine.record:
        rows, a, b, *_, d = engine.logged(0)
    else:
        a, b, d = engine.flattened()
    fields = export_links(engine.count, a, b)
    if engine.storage is not NOTHING:
        fields["d"] = engine.storage.to_pickle(d)
    if _counts_rows(core, engine.storage):
        fields |= {"given": engine.rows, "rows": None if rows is None else pack("q", rows)}
    return fields if core.keys is None else {**fields, "keys": core.keys.keys()}


def restore(core: Core, storage: Storage, state: dict[str, Any]) -> None:
    n, a, b = stored_links(state)
    keys = None if core.keys is None else stored_keys(state["keys"], n)
    given, rows = (state["given"], state["rows"]) if _counts_rows(core, storage) else (len(a), None)
    replay = calls.new_core(n, storage, rows is not None)
    numbers = unpack("q", b"" if rows is None else rows)
    expect(rows is None or len(numbers) == len(a), "the columns differ in length")
    expect(type(given) is int and len(a) <= given < 2**62, "the count of rows is impossible")
    expect(all(x < y for x, y in pairwise([-1, *numbers, given])), "the rows are out of order")
    if storage is NOTHING:
        verdicts = replay.engine.union_rows(a, b)
    else:
        d = storage.from_pickle(state["d"])
        expect(len(d) == len(a), "the columns differ in length")
        verdicts = calls.judge_rows(replay, a, b, d)
    expect(verdicts.count(Verdict.NEW) == len(a), "the links form a loop")
    replay.engine.renumber(given, numbers)
    core.adopt(replay.engine, keys)


def stored_keys(keys: Any, count: int) -> KeyIndex:
    known = KeyIndex()
    numbers = list(map(known.number, keys))
    expect(len(known) == len(numbers) == count, "the keys do not match the elements")
    return known


def _counts_rows(core: Core, storage: Storage) -> bool:
    return storage is not NOTHING or core.keys is not None
