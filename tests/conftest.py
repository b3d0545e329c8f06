import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from backends import BACKENDS, using
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--backend", choices=BACKENDS, help="leave out the tests' other backend")


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        backend = getattr(item, "callspec", None) and item.callspec.params.get("rw")
        return backend is None or config.getoption("backend") in (None, backend)

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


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
    """Runs a command in this process, on `content` saved as the file `in`.

    With None as `content`, the options name the files.
    """
    monkeypatch.chdir(tmp_path)

    def run(name, content, *options):
        if content is not None:
            Path("in").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = rw.cli.main([name, *["in"] * (content is not None), *options])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def python(rw, monkeypatch):
    """Runs a program in a new interpreter, and returns what it printed."""
    # Free-threaded Python's allocator would reserve a gigabyte before a cap on memory is set.
    monkeypatch.setenv("MIMALLOC_ARENA_RESERVE", "0")

    def run(program):
        done = subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def in_threads():
    """Runs each job in a thread of its own, switching between them as often as can be."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)

    def run(*jobs):
        with ThreadPoolExecutor(len(jobs)) as pool:
            return [future.result(120) for future in [pool.submit(job) for job in jobs]]

    yield run
    sys.setswitchinterval(interval)
