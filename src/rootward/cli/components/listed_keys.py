"""The keys that come before those of the pairs: from --keys, or from a Matrix Market size line."""

from collections.abc import Iterator
from dataclasses import replace

from ... import KeyedUnionFind
from ..._base.lazy import Array, np, pa, pc
from ..messages import many, quoted, some_of
from ..tables.cells import CellArray, among, end_to_end
from ..tables.files import TableFiles
from ..tables.options import KnownPairs, TableOptions

_SHARED = "delimiter", "comments", "encoding", "missing", "drop_invalid"  # with the pairs' options
_EXAMPLES = 3
_FEW_KEYS = 1 << 16  # Arrow's `is_in` is quick only while its table of keys fits in a cache.


class ListedKeys:
    """Call `read` after the pairs have been read, and `compare` once the sets are known."""

    def __init__(self, pairs: TableFiles, paths: list[str], header: bool | None) -> None:
        self._pairs, given = pairs, pairs.options
        self._header = False if header is None and given.header is False else header
        options = TableOptions(header=header, **{name: getattr(given, name) for name in _SHARED})
        # Each list is a table of its own, so their columns need not agree.
        self._lists = [TableFiles([path], options, pairs.limit) for path in paths]
        self.paths = [path for files in self._lists for path in files.paths]
        self.key_types: set[str] = set()
        self._listed = end_to_end([])
        self.notes: list[str] = []

    def read(self, paired: list[CellArray]) -> tuple[CellArray, Array | None]:
        """Give the listed keys, and any sides. `paired` holds the keys of the pairs."""
        pairs = self._pairs

        def holding(texts: set[str]) -> set[str]:
            found = (keys.filter(among(keys, texts)).unique() for keys in paired if texts)
            return {str(key) for keys in found for key in keys.to_pylist()}

        names = pairs.names[:2] if pairs.heading and pairs.heading.has_names else []
        known = KnownPairs(holding, names, pairs.delimiter, self._header)
        self._listed = end_to_end([keys for it in self._lists for keys in self._keys(it, known)])
        counts = pairs.declared[: 1 + pairs.options.two_sided]
        counted = [pa.array(np.arange(1, count + 1, dtype=np.int64)) for count in counts]
        keys = end_to_end([self._listed, *counted]).combine_chunks()
        return keys, np.repeat([0, 1], counts) if len(counts) == 2 else None

    def compare(self, keys: CellArray, is_alone: Array, paired: list[CellArray]) -> None:
        """Count the keys that the lists and the pairs do not share, which no rule can judge.

        `keys` are the result's, so the listed ones come first. One that is in no pair `is_alone`
        in its set, so `paired` need hold only those keys of the pairs that may be alone too.
        """
        listed = self._listed.cast(keys.type).combine_chunks()
        count = len(listed if keys[: len(listed)].equals(listed) else listed.unique())
        unpaired = keys[:count].filter(is_alone[:count])
        if len(unpaired):
            unpaired = _without(unpaired, end_to_end(paired).cast(keys.type))
        kinds = {"listed, but in no pair": unpaired, "in a pair, but not listed": keys[count:]}
        for kind, some in kinds.items():
            if shown := [quoted(str(key)) for key in some[:_EXAMPLES].to_pylist()]:
                self.notes += [f"{many(len(some), 'key')} {kind}: {some_of(shown, len(some))}."]

    def _keys(self, files: TableFiles, known: KnownPairs) -> Iterator[CellArray]:
        files.options = replace(files.options, key_list=known)
        for reader in files.readers():
            columns = [batch.columns[0] for batch in files.batches(reader)]
            files.settle(reader, sum(map(len, columns)))
            yield from columns
        self.key_types |= files.key_types
        self.notes += [f"{files.name}: each row names a key", *files.notes()]


def _without(keys: CellArray, others: CellArray) -> CellArray:
    """Select those of some distinct keys that are not among the others."""
    if len(keys) <= _FEW_KEYS:
        others = others.filter(pc.is_in(others, keys))
    (seen := KeyedUnionFind()).add_many(others)
    known = len(seen)
    seen.add_many(keys)
    return pa.table(seen.components())["key"][known:]
