import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from backends import BACKENDS, using
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=BACKENDS)
def rw(request):
    """The package, on each backend in turn."""
    with using(request.param) as package:
        yield package


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("ROOTWARD_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("ROOTWARD_REQUIRE_DATA") else pytest.skip
        give_up("the public test data is absent; set ROOTWARD_DATA to its folder")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(rw, tmp_path, monkeypatch, capsys):
    """Runs a command in this process, on `content` saved as the file `in`."""
    monkeypatch.chdir(tmp_path)

    def run(name, content, *options):
        Path("in").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = rw.cli.main([name, "in", *options])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def python(rw):
    """Runs a program in a new interpreter, and returns what it printed."""

    def run(program):
        done = subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
