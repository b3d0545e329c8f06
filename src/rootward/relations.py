"""Where pickles of format 1 find `Relations` and its steps."""

from ._forest.explanations import Step
from .union_find import Relations

__all__ = ["Relations", "Step"]
