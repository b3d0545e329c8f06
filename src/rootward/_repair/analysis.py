"""What a `Solution` works out on demand, once."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from .forests import RootedForest

if TYPE_CHECKING:
    from .._forest.partition import Step
    from .._statements import Statements
    from .outcome import Outcome


class Analysis:
    def __init__(self, given: Statements) -> None:
        self.given = given

    @cached_property
    def unweighted_repair(self) -> Outcome:
        from .outcome import Outcome

        return Outcome(self.given, None)

    def accepted_chain(self, i: SupportsIndex) -> list[Step]:
        _, a, b = self.given.statement(i)
        return self.given.steps(a, self._accepted.path(a, b))

    @cached_property
    def _accepted(self) -> RootedForest:
        given = self.given
        return RootedForest(given.n, given.a, given.b, np.flatnonzero(~given.closes_loop))
