"""The rounds as Dask frames: shrink the problem until nothing is left, then answer in reverse."""

import logging
from itertools import count
from typing import Any
from uuid import uuid4

from . import parcels, steps
from .keys import key_type_of, own_type_of
from .storage import stored

_log = logging.getLogger("rootward.dask")

FEWEST_ROWS = 2**18  # Smaller partitions would cost more to schedule than to work on.
_BEFORE_A_SPILL = 1  # the priority of what should read each partition as soon as it is made


def representatives(pairs: Any) -> Any:
    """A stored frame of `key` and `representative`, for a frame of one or two columns of keys."""
    key_type, own_type = key_type_of(pairs), own_type_of(pairs)
    meta = steps.no_rows(key_type)
    # A name of its own, so that no task is taken for one of an earlier call that is being released.
    name = f"rootward-pairs-{uuid4().hex}"
    rows = stored(
        pairs.map_partitions(steps.first_round, key_type, own_type, meta=meta, token=name), meta
    )
    counts = _counts(rows)
    size = max(FEWEST_ROWS, int(counts["onward"].max()))

    def partitions_for(rows: int) -> int:
        return max(1, -(-rows // size))

    kept: list[Any] = []
    returning = []
    for number in count(1):
        sent = int(counts["onward"].sum())
        partitions = partitions_for(sent)
        onward = rows.map_partitions(steps.onward_rows, meta=meta)
        # Only the user's partitions may be so uneven that joining some would make a huge one.
        received = parcels.sent(onward, partitions, partitions if kept else onward.npartitions)
        rows = stored(
            received.map_partitions(steps.next_round, key_type, number, partitions == 1, meta=meta),
            meta,
        )
        del onward, received
        kept.append(stored(rows.map_partitions(steps.kept_rows, meta=meta), meta, _BEFORE_A_SPILL))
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
        answers = parcels.sent(answers, kept[-1].npartitions, partitions_for(returning.pop()))
        answers = kept.pop().map_partitions(steps.answer, answers, key_type, meta=meta)
    meta = steps.result(meta, own_type)
    return stored(answers.map_partitions(steps.result, own_type, meta=meta), meta)


def _counts(rows: Any) -> Any:
    counts = rows.map_partitions(steps.count, meta={"onward": "int64", "kept": "int64"})
    return counts.compute(priority=_BEFORE_A_SPILL)
