"""Fuzzes with atheris, comparing the backends: python tests/fuzz/run.py TARGET [LIBFUZZER FLAGS].

A target fails on any exception, and on any difference between the backends.
"""

import contextlib
import io
import os
import pickle
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "support"))

import stored_samples
from backends import BACKENDS, using

AUDIT_OPTIONS = [
    *(["--group", group] for group in ("real", "int", "mod:7", "xor", "ratio", "sign")),
    *(["--tolerance", "0.1", "--group", group] for group in ("real", "ratio")),
    *(["--columns", columns] for columns in ("1,2,3", "4,1,2", "a,b,d", "a,1,2")),
    *(["--header"], ["--no-header"], ["--comments", ""], ["--decimal", ","], ["--json"]),
    *(["--delimiter", "space"], ["--values", "v.csv"], ["--graph", "g.dot"]),
    *(["--encoding", encoding] for encoding in ("utf-8", "latin-1", "utf-16")),
]
SEEDS = {
    "scanner": [b"\0\x053 3\n2 1 2\r\n2 2 3\n1 1 +3\x1a", b"\3\x401 2 3 -123456789012 3 5"],
    "table": [
        b'\0\0\x14Title\na,b,d\n# note\nx,y,1.5\ny,"z",-2e1\nx,z,1/3\n',
        b"\4\x12\x13x;y;1,5\ny;z;1.234,5\nx;z;7\n",
        b"\x08\0\x14x y 1 0\ny\tz 2 0\n",
    ],
    "pickles": [bytes(range(60))],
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
    for rw.cli.records.BLOCK_BYTES in block_size, 1 << 17:
        results.append(run_command(rw, data[2:], *arguments))
    assert results[0] == results[1], results
    return results[0]


def table(rw, data):
    options = [word for byte in data[:3] for word in AUDIT_OPTIONS[byte % len(AUDIT_OPTIONS)]]
    return run_command(rw, data[3:], "audit", "--group", "real", *options)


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
            [rw.Int(), rw.Xor(), rw.Mod(2**64), rw.Ratio(1), rw.Vector(1)]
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


def compare(data):
    results = []
    for backend in BACKENDS if len(data) > 2 else ():
        with using(backend) as rw:
            results.append(target(rw, data))
    assert all(result == results[0] for result in results), results


if __name__ == "__main__":
    name, *flags = sys.argv[1:]
    target = {"scanner": scanner, "table": table, "pickles": pickles}[name]
    sys.set_int_max_str_digits(0)
    with atheris.instrument_imports(include=["rootward"], enable_loader_override=False):
        for backend in BACKENDS:
            with using(backend):
                pass
    os.chdir(tempfile.mkdtemp(prefix="fuzz-"))
    print("corpus and findings are in", os.getcwd())
    Path("corpus").mkdir()
    for place, seed in enumerate(SEEDS[name]):
        Path("corpus", str(place)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "corpus", *flags], compare)
    atheris.Fuzz()
