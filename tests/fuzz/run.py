"""Fuzzes with atheris, comparing the backends: python tests/fuzz/run.py TARGET [LIBFUZZER FLAGS].

The targets are `scanner`, `table`, `keys`, `pickles` and `repair`.
A target fails on any exception, and on any difference between the backends. With
ROOTWARD_BACKEND=compiled, only that one runs.
"""

import contextlib
import io
import os
import pickle
import sys
import tempfile
from itertools import chain
from pathlib import Path

import atheris
import numpy as np
import pyarrow as pa

sys.path.append(str(Path(__file__).parents[1] / "support"))

import extreme_repairs
import stored_samples
from backends import BACKENDS, using

CHOSEN_BACKENDS = [os.environ["ROOTWARD_BACKEND"]] if os.getenv("ROOTWARD_BACKEND") else BACKENDS
TABLE_OPTIONS = [
    *([], ["--header"], ["--no-header"], ["--comments", ""], ["--skip", "1"], ["--drop-invalid"]),
    *(["--missing", ""], ["--missing", "x"], ["--raw"]),
    *(["--delimiter", delimiter] for delimiter in ("space", "tab", "é")),
    *(["--encoding", encoding] for encoding in ("utf-8", "latin-1", "utf-16")),
]
AUDIT_OPTIONS = [
    *TABLE_OPTIONS,
    *(["--group", group] for group in ("int", "mod:7", "xor", "ratio", "sign")),
    *(["--tolerance", "0.1", "--group", group] for group in ("real", "ratio")),
    *(["--columns", columns] for columns in ("1,2,3", "4,1,2", "a,b,d", "a,1,2")),
    *(["--matrix"], ["--decimal", ","], ["--json"]),
    *(["--weights", "4"], ["--by", "1"], ["--by", "4"], ["--columns", "1,2,3,4"]),
    *(["--sigma", "auto"], ["--sigma", "column:4"], ["--sigma", "0.1", "--fix", "x=1"]),
    *(["--values", "v.csv"], ["--corrected", "c.csv"], ["--graph", "g.dot"]),
]
COMPONENTS_OPTIONS = [
    *TABLE_OPTIONS,
    *(["--columns", each] for each in ("1,2", "3,1", "a,b")),
    *(["--score", "3"], ["--max-size", "2"], ["--two-sided"], ["--one-to-one"], ["--keys", "in"]),
    *(["--at-least", "3=0.5"], ["--at-most", "3=2"], ["--neutral", "0"]),
]
KEY_TYPES = [
    *(pa.string(), pa.large_string(), pa.string_view()),
    *(pa.int8(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()),
]
SEEDS = {
    "keys": [bytes(range(250)), bytes(200), b"\1\2" * 200],
    "scanner": [b"\0\x053 3\n2 1 2\r\n2 2 3\n1 1 +3\x1a", b"\3\x401 2 3 -123456789012 3 5"],
    "table": [
        b'\0\0\0\0Title\na,b,d\n# note\nx,y,1.5\ny,"z",-2e1\nx,z,1/3\n',
        b"\0\x0f\x1a\x1cx;y;1,5\ny;z;1.234,5\nx;z;7\n",
        b"\0\x11\x13\x05x y 1 0\ny\tz 2 0\nz x 1 0\n",
        b"\0\x12\x17\0,a,b\na,1,2\nb,0.4,1\n",
        b"\0\x17\0\x000 1 2\n-1 0 1\n-2 -1 0\n",
        b"\0\0\0\0%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n",
        b'\1\0\0\0a|b\n"b"|"c""d"\nc | \xc2\xa0e\n',
    ],
    "pickles": [bytes(range(60))],
    "repair": [np.random.default_rng(seed).bytes(120) for seed in range(40)],
}


def run_command(rw, content, *arguments):
    Path("in").write_bytes(content)
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = rw.cli.main([arguments[0], "in", *arguments[1:]])
    assert (out.getvalue() + err.getvalue()).replace("\n", "").isprintable()
    assert status != 2 or err.getvalue().count("\n") == 1
    return status, out.getvalue(), err.getvalue()


def scanner(rw, data):
    mode, block_size = data[0], data[1] + 1
    arguments = [("food-chain", "--explain"), ("checkers", "--moves")][mode % 2][
        : 1 + mode // 2 % 2
    ]
    results = []
    for rw.cli.puzzle_commands.BLOCK_BYTES in block_size, 1 << 17:
        results.append(run_command(rw, data[2:], *arguments))
    assert results[0] == results[1], results
    return results[0]


def table(rw, data):
    command, choices = [
        (["audit"], AUDIT_OPTIONS),
        (["components", "--output", "sets.csv"], COMPONENTS_OPTIONS),
    ][data[0] % 2]
    options = [word for byte in data[1:4] for word in choices[byte % len(choices)]]
    if command == ["audit"] and "--group" not in options:
        options += ["--group", "real"]
    result = run_command(rw, data[4:], *command, *options)
    is_written = command[0] == "components" and result[0] == 0
    return result, is_written and Path("sets.csv").read_bytes()


def keys(rw, data):
    """Columns in every layout that the key index reads in place, against a dict."""
    draw = atheris.FuzzedDataProvider(data)

    def column(rows):
        kind = draw.PickValueInList(KEY_TYPES)
        lead, cut = draw.ConsumeIntInRange(0, 2), draw.ConsumeIntInRange(0, rows)
        if pa.types.is_integer(kind):
            limits = np.iinfo(dtype := kind.to_pandas_dtype())
            values = [draw.ConsumeIntInRange(limits.min, limits.max) for _ in range(lead + rows)]
        else:
            dtype, sizes = str, (draw.ConsumeIntInRange(0, 40) for _ in range(lead + rows))
            values = [draw.ConsumeUnicodeNoSurrogates(size).rstrip("\0") for size in sizes]
        array, values = pa.array(values, kind)[lead:], values[lead:]
        forms = [
            lambda: array,
            lambda: values,
            lambda: pa.chunked_array([array[:cut], array[cut:]]),
            lambda: array.dictionary_encode(),
            lambda: np.array(values[::-1], dtype)[::-1],
        ]
        return draw.PickValueInList(forms)(), values

    sets, known = rw.KeyedUnionFind(), {}
    while draw.remaining_bytes():
        rows, before = draw.ConsumeIntInRange(1, 20), len(known)
        (a, left), (b, right) = column(rows), column(rows)
        sets.checkpoint()
        sets.union_many(a, b)
        known |= dict.fromkeys(chain.from_iterable(zip(left, right, strict=True)))
        assert all(map(sets.connected, left, right))
        if draw.ConsumeBool():
            sets.rollback()
            known = dict.fromkeys(list(known)[:before])
        assert list(sets) == list(known)
    return sets.sets()


def pickles(rw, data):
    """Damages the state, not the stream: a stream can call anything, whatever we check."""
    draw = atheris.FuzzedDataProvider(data)
    sample = draw.PickValueInList(list(stored_samples.build(rw).values()))
    state = sample.__getstate__()

    def small():
        return draw.ConsumeIntInRange(-2, 9)

    def several(make):
        return [make() for _ in range(draw.ConsumeIntInRange(0, 4))]

    def words(size):
        return b"".join(x.to_bytes(size, "little", signed=True) for x in several(small))

    makers = [
        *(small, lambda: None, lambda: draw.ConsumeBytes(small() + 2), lambda: small() << 61),
        *(
            lambda: words(4),
            lambda: words(8),
            lambda: several(lambda: draw.PickValueInList(atoms)()),
        ),
        lambda: draw.PickValueInList(
            [rw.Int(), rw.Xor(), rw.Mod(2**64), rw.Ratio(1), rw.Real(), rw.Vector(1, 1)]
        ),
    ]
    atoms = [small, draw.ConsumeFloat, lambda: small() << 61, lambda: (small(),), lambda: "1/2"]
    for _ in range(draw.ConsumeIntInRange(1, 5)):
        state[draw.PickValueInList(sorted(state))] = draw.PickValueInList(makers)()
    loaded = type(sample).__new__(type(sample))
    try:
        loaded.__setstate__(state)
    except ValueError as error:
        return str(error)
    again = repr(pickle.loads(pickle.dumps(loaded)).__getstate__())
    assert again == repr(loaded.__getstate__())
    return again


def repair(rw, data):
    """Every member of a repair, for values and tolerances at the ends of their range."""
    draw = atheris.FuzzedDataProvider(data)
    return extreme_repairs.exercise(rw, lambda count: draw.ConsumeIntInRange(0, count - 1))


def compare(data):
    if len(data) < 3:
        return
    if len(CHOSEN_BACKENDS) == 1:  # It stays loaded.
        target(sys.modules["rootward"], data)
        return
    results = []
    for backend in CHOSEN_BACKENDS:
        with using(backend) as rw:
            results.append(target(rw, data))
    assert all(result == results[0] for result in results), results


if __name__ == "__main__":
    name, *flags = sys.argv[1:]
    target = {each.__name__: each for each in (scanner, table, keys, pickles, repair)}[name]
    sys.set_int_max_str_digits(0)
    with atheris.instrument_imports(include=["rootward"], enable_loader_override=False):
        for backend in CHOSEN_BACKENDS:
            with using(backend):
                pass
    os.chdir(tempfile.mkdtemp(prefix="fuzz-"))
    print("corpus and findings are in", os.getcwd())
    Path("corpus").mkdir()
    for place, seed in enumerate(SEEDS[name]):
        Path("corpus", str(place)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "corpus", *flags], compare)
    with using(CHOSEN_BACKENDS[0]) if len(CHOSEN_BACKENDS) == 1 else contextlib.nullcontext():
        atheris.Fuzz()
