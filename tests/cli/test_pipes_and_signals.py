"""What only a whole command shows: pipes, signals, terminals and memory."""

import os
import select
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pytest
from limits import CAP_MEMORY, needs_a_full_device, needs_a_memory_cap, needs_a_terminal
from table_writers import parquet

pytestmark = pytest.mark.usefixtures("rw")


ROOTWARD = [sys.executable, "-m", "rootward"]
AUDIT = ["audit", "--group", "int"]


def run(*arguments, **options):
    return subprocess.run([*ROOTWARD, *arguments], capture_output=True, timeout=60, **options)


@pytest.mark.parametrize("arguments", [(), ("-",)])
def test_standard_input(arguments):
    done = run("checkers", *arguments, input="1 2 3 0 3 5".encode("utf-16"))
    assert done.stdout.decode() == f"YES{os.linesep}2{os.linesep}"


@pytest.mark.parametrize("name", [[], ["food-chain"], ["checkers"], ["audit"], ["components"]])
def test_help_and_version(rw, name):
    assert b"example:" in run(*name, "--help").stdout
    assert (
        run(*name, "--version", text=True).stdout == f"rootward {rw.__version__} ({rw.BACKEND})\n"
    )


@pytest.mark.parametrize("name", ["audit", "components"])
def test_each_group_of_options_has_an_example_that_parses(rw, name):
    groups = run(name, "--help", text=True).stdout.split("\n\n")
    examples = [group.split("example: rootward ")[1] for group in groups if "example:" in group]
    assert len(examples) == sum(group.split("\n")[0].endswith(":") for group in groups) - 2
    for example in examples:
        assert rw.cli.arguments.parse(example.split()).command == name


@pytest.mark.parametrize("path", ["absent", "."])
def test_unreadable_files(path):
    with pytest.raises(OSError) as refused:  # Each system has its own words for it.
        Path(path).read_bytes()
    done = run("food-chain", path, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"{path}: {refused.value.strerror}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "content"),
    [(["checkers"], b"1 2 3 0 3 5"), (["components"], b"1,2"), (AUDIT, b"a,b,1")],
)
def test_a_closed_pipe_ends_quietly(arguments, content):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*ROOTWARD, *arguments], input=content, stdout=pipe, stderr=PIPE)
    assert (done.stderr, done.returncode) == (b"", 141)


@needs_a_full_device
def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        command = [*ROOTWARD, "checkers"]
        done = subprocess.run(command, input=b"1 2 3 0 3 5", stdout=full, stderr=PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.slow
@needs_a_terminal
@pytest.mark.parametrize("arguments", [["food-chain"], AUDIT, ["components"]])
def test_a_slow_run_shows_progress_and_ctrl_c_ends_it_quietly(arguments):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*ROOTWARD, *arguments],
        stdin=PIPE,
        stdout=PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert select.select([screen], [], [], 60)[0]
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read()) == (130, b"")
    shown = os.read(screen, 10000)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rreading (")
    assert b"\n" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process with no signal")
@pytest.mark.parametrize(
    ("name", "module"),
    [("checkers", "argparse"), ("components", "numpy"), ("components", "pyarrow.csv")],
)
def test_ctrl_c_during_an_import_that_would_swallow_it(name, module):
    program = f"""
import contextlib, signal, sys
class Interrupter:
    def find_spec(self, name, path=None, target=None):
        if name == {module!r}:
            with contextlib.suppress(KeyboardInterrupt):
                signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
from rootward.cli import run
run()
"""
    command = [sys.executable, "-c", program, name]
    done = subprocess.run(command, input=b"1 2\n3 0\n3 5", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


@pytest.mark.parametrize(
    ("name", "text"), [("food-chain", "3 1 1 1 2"), ("checkers", "1 2 3 0 3 5")]
)
def test_the_puzzles_load_no_library_of_tables(python, tmp_path, name, text):
    (tmp_path / "in").write_text(text)
    program = f"""
import sys, rootward.cli
sys.modules["numpy"] = sys.modules["pyarrow"] = None
print(rootward.cli.main([{name!r}, {str(tmp_path / "in")!r}]))
"""
    assert (
        python(program).split() == {"food-chain": ["0", "0"], "checkers": ["YES", "2", "0"]}[name]
    )


@pytest.mark.slow
@needs_a_memory_cap
@pytest.mark.parametrize("megabytes", range(212, 253, 8))
def test_parquet_under_a_tight_cap_is_read_or_runs_out_of_memory(tmp_path, megabytes):
    import resource

    (tmp_path / "in").write_bytes(parquet(a=["x"], b=["y"]))
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (megabytes << 20,) * 2)
    done = run("components", tmp_path / "in", preexec_fn=cap, text=True)
    assert (done.returncode, done.stderr[-8:]) in [(0, "2 keys.\n"), (2, " memory\n")]


@pytest.mark.slow
@needs_a_full_device
@pytest.mark.parametrize("table", [b"a,b,1", b"a,b"])
@pytest.mark.parametrize("options", [["--json"], ["--values", "-"]])
def test_a_full_standard_error_is_no_conflict(table, options):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*ROOTWARD, *AUDIT, *options], input=table, stdout=PIPE, stderr=full)
    assert done.returncode == 2


def test_a_broken_installation_is_no_conflict(tmp_path):
    (tmp_path / "pyarrow.py").write_text("")
    done = run(*AUDIT, input=b"a,b,1", cwd=tmp_path)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"pip check" in done.stderr


def test_an_output_is_utf8_in_any_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = run("components", "--no-header", input="Łódź,€".encode(), env=environment)
    assert done.stdout.decode().endswith('"€",0,"Łódź"\n')


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [AUDIT, ["components"]])
def test_an_endless_line_is_refused(arguments):
    with subprocess.Popen([*ROOTWARD, *arguments], stdin=PIPE, stderr=PIPE, bufsize=0) as process:
        with pytest.raises(
            OSError, match=r"Broken pipe|Invalid argument"
        ):  # Windows has the second.
            for _ in range(100):
                process.stdin.write(b"a," * 2**19)
        [message] = process.stderr.read().splitlines()
    assert message == b"<stdin>:1: a line is longer than 4,194,304 characters"
    assert process.returncode == 2


def test_an_unknown_backend_is_refused():
    done = run("--version", env={**os.environ, "ROOTWARD_BACKEND": "fast"})
    assert b"must be 'compiled' or 'python'" in done.stderr


@needs_a_memory_cap
def test_the_command_runs_out_of_memory_cleanly(python, tmp_path):
    (tmp_path / "in").write_text("4000000 0")
    program = f"""{CAP_MEMORY}
import sys, rootward.cli
from rootward._forest import Engine
sys.stderr = sys.stdout
cap(16)
print(rootward.cli.main(["food-chain", {str(tmp_path / "in")!r}]))
"""
    assert python(program).endswith("in:1: not enough memory for 4000000 animals\n2")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process with no signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_during_a_write_leaves_no_draft(tmp_path, name):
    program = f"""
import os, signal, rootward.cli
signal.signal(signal.{name}, signal.SIG_DFL)
os.fsync = lambda file: signal.raise_signal(signal.{name})
rootward.cli.run()
"""
    (tmp_path / "sets.csv").write_text("old")
    command = [sys.executable, "-c", program, "components", "--output", "sets.csv"]
    done = subprocess.run(command, input=b"1,2", cwd=tmp_path, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (-getattr(signal, name), b"")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"sets.csv": "old"}


LONG_OUTPUTS = {
    "components": b"".join(b"%d,%d\n" % (row, row + 1) for row in range(20_000)),
    "checkers": b"1 2 3 0 3 5\n" * 5_000,
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
@pytest.mark.parametrize("name", LONG_OUTPUTS)
def test_unbuffered_output_that_is_cut_short_is_an_error(name, tmp_path, monkeypatch):
    import resource

    (tmp_path / "in").write_bytes(LONG_OUTPUTS[name])
    room = len(run(name, tmp_path / "in").stdout) - 1  # so only the last write is short
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    with (tmp_path / "out").open("wb") as out:
        done = subprocess.run(
            [*ROOTWARD, name, tmp_path / "in"],
            stdout=out,
            stderr=PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
    assert done.returncode == 2 and b"cannot write" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs job control")
def test_unbuffered_output_survives_a_stop_at_a_full_pipe(tmp_path, monkeypatch):
    (tmp_path / "in").write_bytes(LONG_OUTPUTS["components"])
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    arguments = [*ROOTWARD, "components", tmp_path / "in"]
    with subprocess.Popen(arguments, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        start = b""
        while len(start) < 1000:  # The long write has begun, and the pipe cannot hold it all.
            start += process.stdout.read(1000)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        rest, _ = process.communicate(timeout=60)
    assert (process.returncode, (start + rest).count(b"\n")) == (0, 1 + 20_001)
