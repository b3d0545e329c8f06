"""A run of a column's rows, in one of the few forms that all libraries' columns come down to."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Self
from uuid import UUID
from weakref import WeakValueDictionary

from .._base.arrays import object_array, too_wide
from .._base.lazy import Array, np
from .._base.threads import cached_property
from .._base.times import TimeType, numpy_time_type


class KeyBuffers(NamedTuple):
    """Keys in memory, as `_keys/sources.pxd` reads them: aligned and native."""

    name: str  # how the cells lie: the name of one of its `CellFormat`s, in lower case
    holds: str  # "text", "bytes" or "uuids", for strings; else ""
    cells: Any  # an array; or a list of objects, or of the fields' buffers
    data: Array | None = None
    codes: Array | None = None
    form: Any = None  # What makes a row's value from its integer or nanoseconds, if anything must.


class Chunk:
    """Some rows of a column. `values` has an entry for each, which `missing` may flag as void."""

    missing: Array | None = None

    def __init__(self, values: Any) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def without(self, missing: Array | None) -> Self:
        """Mark these rows as missing too, in a shallow copy of the chunk."""
        if missing is None or not missing.any():
            return self
        chunk = copy(self)
        chunk.missing = missing if self.missing is None else missing | self.missing
        return chunk

    def cut(self, start: int, stop: int) -> Self:
        """View the rows from `start` to `stop`."""
        if stop - start == len(self):
            return self
        chunk = copy(self)
        chunk._narrow(start, stop)
        if self.missing is not None:
            missing = self.missing[start:stop]
            chunk.missing = missing if missing.any() else None
        return chunk

    def detached(self) -> "Chunk":
        """Copy the rows into memory of their own, so that their batch can go, or be refilled."""
        return self._copied().without(self.missing)

    def tolist(self) -> list[Any]:
        """List the rows as Python objects, with None for a missing one. Do not change the list."""
        values = self._objects()
        if self.missing is None:
            return values
        return [None if gap else x for x, gap in zip(values, self.missing.tolist(), strict=True)]

    def array(self) -> Array | None:
        """Give the rows as an array, if one holds them exactly as numbers and none is missing."""
        return self._array() if self.missing is None else None

    def key_buffers(self) -> KeyBuffers | None:
        """Describe how the keys lie in memory, or give None if they are read only as objects."""
        return None

    def keys_in_memory(self) -> KeyBuffers | None:
        """Give `key_buffers`, or else the objects in that form. None if a row is missing."""
        if self.missing is not None:
            return None
        return self.key_buffers() or KeyBuffers("objects", "", self.tolist())

    def _copied(self) -> "Chunk":
        chunk = copy(self)
        chunk.values = self.values.copy()
        return chunk

    def _narrow(self, start: int, stop: int) -> None:
        self.values = self.values[start:stop]

    def _objects(self) -> list[Any]:
        raise NotImplementedError

    def _array(self) -> Array | None:
        return None


class ListChunk(Chunk):
    values: list[Any]

    def _objects(self) -> list[Any]:
        return self.values


class ArrayChunk(Chunk):
    """A NumPy array, which may also be of text, times or objects."""

    values: Array

    def key_buffers(self) -> KeyBuffers | None:
        values, kind = self.values, self.values.dtype.kind
        if values.ndim != 1 or not values.itemsize:
            return None
        if kind in "iu":
            return KeyBuffers("integers", "", native(values))
        if kind == "b":
            return KeyBuffers("integers", "", values.astype(np.uint8), form=bool)
        if kind == "f" and values.itemsize <= 8:
            return KeyBuffers("doubles", "", native(np.asarray(values, np.float64)), form=float)
        if kind in "mM" and (time_type := numpy_time_type(values.dtype)):
            return KeyBuffers("times", "", native(values).view(np.int64), form=time_type)
        if kind == "U":
            return KeyBuffers("padded", "text", native(values))
        return KeyBuffers("objects", "", values) if kind == "O" and values.flags.aligned else None

    def _objects(self) -> list[Any]:
        # Python's own times would drop the nanoseconds.
        return list(self.values if self.values.dtype.kind in "mM" else self.values.tolist())

    def _array(self) -> Array | None:
        return self.values if self.values.dtype.kind in "iubf" else None


class Times(Chunk):
    """Dates, times or durations, each as a count of the type's unit."""

    values: Array

    def __init__(self, values: Array, time_type: TimeType) -> None:
        self.values, self.time_type = values, time_type

    def key_buffers(self) -> KeyBuffers:
        return KeyBuffers("times", "", native(self.values), form=self.time_type)

    def _objects(self) -> list[Any]:
        present = self.values if self.missing is None else np.where(self.missing, 0, self.values)
        counts, codes = np.unique(present, return_inverse=True)
        unit = self.time_type.nanoseconds
        times = object_array([self.time_type(count * unit) for count in counts.tolist()])
        return list(times[codes].tolist())


@dataclass(frozen=True)
class _WithDecimals:
    """Makes a whole number as a column with this many decimal places gives it."""

    scale: int

    def __call__(self, whole: int) -> Decimal:
        return Decimal(f"{whole * 10**self.scale}e-{self.scale}")


class DecimalChunk(Chunk):
    """Decimals, each an integer of two's complement words, lowest first, over `10**scale`."""

    values: Array

    def __init__(self, values: Array, scale: int) -> None:
        self.values, self.scale = values, scale

    def _objects(self) -> list[Any]:
        whole = self.values[:, -1].view(np.int64).astype(object)
        for place in reversed(range(self.values.shape[1] - 1)):
            whole = whole << 64 | self.values[:, place].astype(object)
        if self.scale <= 0:
            return list((whole * 10**-self.scale).tolist())
        return [Decimal(f"{digits}e-{self.scale}") for digits in whole.tolist()]

    def _array(self) -> Array | None:
        return self._whole_numbers() if self.scale == 0 else None

    def key_buffers(self) -> KeyBuffers | None:
        if (integers := self._whole_numbers()) is None:
            return None
        form = _WithDecimals(self.scale) if self.scale else None
        return KeyBuffers("integers", "", native(integers), form=form)

    def _whole_numbers(self) -> Array | None:
        """Give the rows as int64, or None unless all are whole and fit 64 bits even unscaled."""
        words = self.values.view(np.int64)
        if not 0 <= self.scale <= 18 or (words[:, 1:] != words[:, :1] >> 63).any():
            return None
        if self.scale == 0:
            return words[:, 0]
        whole, fractions = np.divmod(words[:, 0], 10**self.scale)
        return None if fractions.any() else whole


class FixedBytes(Chunk):
    """Byte strings of one length, as NumPy's type `V`."""

    values: Array

    def key_buffers(self) -> KeyBuffers | None:
        return KeyBuffers("fixed", "bytes", self.values)

    def _objects(self) -> list[Any]:
        return list(self.values.tolist())


class Uuids(FixedBytes):
    def key_buffers(self) -> KeyBuffers | None:
        return KeyBuffers("fixed", "uuids", self.values)

    def _objects(self) -> list[Any]:
        return [UUID(bytes=cell) for cell in self.values.tolist()]


class Categories:
    """The entries of a categorical, with what is worked out once for all the rows that use them."""

    def __init__(self, entries: Chunk) -> None:
        if isinstance(entries, ListChunk):
            entries = ArrayChunk(object_array(entries.values)).without(entries.missing)
        self.entries = entries
        self.owner: Any = None
        self.numbering: Any = None  # for `_keys`, which notes here what numbers the entries got

    @cached_property
    def key_buffers(self) -> KeyBuffers | None:
        return self.entries.key_buffers()

    @cached_property
    def objects(self) -> Array:
        return object_array(self.entries.tolist())

    @cached_property
    def detached(self) -> "Categories":
        return Categories(self.entries.detached())


_in_use: WeakValueDictionary[Hashable, Categories] = WeakValueDictionary()


def shared_categories(owner: Any, address: Hashable, read: Callable[[Any], Chunk]) -> Categories:
    """Call `read(owner)`, unless a chunk still uses the categories at this address.

    Columns, chunks and batches often share theirs, which are then read and looked up once.
    """
    categories = _in_use.get(address)
    if categories is None:
        categories = Categories(read(owner))
        categories.owner = owner  # While that is held, nothing else can take its address.
        _in_use[address] = categories
    return categories


def forget_categories() -> None:
    """Have all categories read again, since the memory at some address may have changed."""
    _in_use.clear()


class Coded(Chunk):
    """A categorical: each row is a place among its categories."""

    values: Array

    def __init__(self, values: Array, categories: Categories) -> None:
        self.values, self.categories = values, categories
        # Listing one category on its own costs about as much as a hundred in bulk.
        self._uses_few = 100 * len(values) < len(categories.entries)

    def key_buffers(self) -> KeyBuffers | None:
        layout = self.categories.key_buffers
        return layout and layout._replace(codes=native(self.values))

    def gathered(self) -> Chunk | None:
        """Fetch the rows' own values, if those of the categories lie in a NumPy array."""
        if not isinstance(self.categories.entries.values, np.ndarray):
            return None
        chunk = copy(self.categories.entries)
        chunk.values, chunk.missing = chunk.values[self.values], None
        return chunk

    def _copied(self) -> Chunk:
        if self._uses_few:
            return self.gathered() or ListChunk(self.tolist())
        return self.gathered() or Coded(self.values.copy(), self.categories.detached)

    def _objects(self) -> list[Any]:
        if not self._uses_few:
            return list(self.categories.objects[self.values].tolist())
        if (gathered := self.gathered()) is not None:
            return gathered.tolist()
        return [self.categories.entries.cut(x, x + 1).tolist()[0] for x in self.values.tolist()]

    def _array(self) -> Array | None:
        gathered = self.gathered()
        return None if gathered is None else gathered.array()


class Fields(Chunk):
    """A table or a struct: each row is a tuple."""

    values: range

    def __init__(self, parts: list[Chunk], rows: int, names: Sequence[Any] | None = None) -> None:
        self.values, self.parts, self.names = range(rows), parts, names

    def _copied(self) -> Chunk:
        return Fields([part.detached() for part in self.parts], len(self), self.names)

    def _narrow(self, start: int, stop: int) -> None:
        self.values = range(stop - start)
        self.parts = [part.cut(start, stop) for part in self.parts]

    def keys_in_memory(self) -> KeyBuffers | None:
        fields = [layout for part in self.parts if (layout := part.keys_in_memory())]
        if self.missing is not None or len(fields) < len(self.parts):
            return None
        forms = tuple(field.form for field in fields)
        return KeyBuffers("fields", "", fields, form=forms if any(forms) else None)

    def _objects(self) -> list[Any]:
        columns = [part.tolist() for part in self.parts]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self)

    def _array(self) -> Array | None:
        arrays = [array for part in self.parts if (array := part.array()) is not None]
        kinds = {array.dtype.kind for array in arrays}
        if len(arrays) < len(self.parts) or any(array.ndim > 1 for array in arrays):
            return None
        if kinds == {"i", "u"} and not any(map(too_wide, arrays)):
            return np.stack(arrays, axis=1, dtype=np.int64, casting="unsafe")
        return np.stack(arrays, axis=1) if len(kinds) == 1 else None


@dataclass(frozen=True)
class ReadColumn:
    """A column that has been read, and can stand wherever a user's column can."""

    chunks: list[Chunk]
    is_table: bool = False  # Its rows are tuples because it has columns, and not a struct type.

    def __len__(self) -> int:
        return sum(map(len, self.chunks))

    def detached(self) -> "ReadColumn":
        """Copy the rows into memory of their own."""
        return ReadColumn([chunk.detached() for chunk in self.chunks], self.is_table)


def aligned(columns: Sequence[list[Chunk]], rows: int, longest: int) -> Iterator[list[Chunk]]:
    """Yield the first rows of some columns, in runs that lie within one chunk of every column."""
    upcoming = [filter(len, chunks) for chunks in columns]
    current: list[Chunk] = [ListChunk([])] * len(columns)
    used = [0] * len(columns)
    while rows:
        for place, chunk in enumerate(current):
            if used[place] == len(chunk):
                current[place], used[place] = next(upcoming[place]), 0
        places = list(zip(current, used, strict=True))
        size = min(longest, rows, *(len(chunk) - start for chunk, start in places))
        yield [chunk.cut(start, start + size) for chunk, start in places]
        rows, used = rows - size, [start + size for start in used]


def side_by_side(columns: list[list[Chunk]], names: Sequence[Any] | None) -> list[Chunk]:
    """Zip equally long columns into one column of tuples, with no row copied."""
    rows = sum(map(len, columns[0]))
    if not rows:  # An empty chunk still tells its type.
        return [Fields([chunks[0] if chunks else ListChunk([]) for chunks in columns], 0, names)]
    return [Fields(parts, len(parts[0]), names) for parts in aligned(columns, rows, rows)]


def categorical(codes: Array, missing: Array | None, categories: Categories) -> Chunk:
    """Make the chunk whose rows are the categories with these codes."""
    entries = categories.entries
    if not len(entries):
        return ListChunk([None] * len(codes))
    if missing is not None:
        codes = np.where(missing, 0, codes)
    if isinstance(entries, Fields):  # A field may be missing on its own.
        parts = [categorical(codes, None, Categories(part)) for part in entries.parts]
        chunk: Chunk = Fields(parts, len(codes), entries.names)
    elif isinstance(entries, Coded):
        chunk = Coded(entries.values[codes], entries.categories)
    elif isinstance(entries, ArrayChunk) and (
        entries.values.ndim > 1 or entries.values.dtype.kind in "bf"
    ):
        chunk = ArrayChunk(entries.values[codes])
    else:
        chunk = Coded(codes, categories)
    gaps = None if entries.missing is None else entries.missing[codes]
    return chunk.without(missing).without(gaps)


def only_field(chunk: Chunk) -> Chunk:
    """Unwrap a table of one column, which stands for that column."""
    if isinstance(chunk, Fields) and len(chunk.parts) == 1:
        return chunk.parts[0].without(chunk.missing)
    return chunk


def joined(chunks: list[Chunk]) -> Chunk:
    """Concatenate chunks, as an array if they are numbers of one type, and otherwise as a list."""
    if len(chunks) == 1:
        return chunks[0]
    arrays = [array for chunk in chunks if (array := chunk.array()) is not None]
    if len(arrays) == len(chunks) and len({array.dtype for array in arrays}) == 1:
        return ArrayChunk(np.concatenate(arrays))
    values: list[Any] = []
    for chunk in chunks:
        values += chunk.tolist()
    return ListChunk(values)


def native(array: Array) -> Array:
    """Give an array in this machine's byte order, and aligned."""
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))
