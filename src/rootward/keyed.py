"""Where pickles of format 1 find the keyed classes."""

from .union_find import KeyedRelations, KeyedUnionFind

__all__ = ["KeyedRelations", "KeyedUnionFind"]
