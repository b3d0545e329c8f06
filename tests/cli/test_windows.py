"""What Windows does differently. Most differences are simulated, so every system tests them."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import refusal

LEVELS = "start,gate,5\ngate,tank,5\nstart,tank,11\n"
AUDIT = "--group", "int"

PIPES_WITH_NO_INODE = """
import os, stat, rootward.cli
def without_inodes(real):
    def status(*arguments, **options):
        found = real(*arguments, **options)
        if stat.S_ISFIFO(found.st_mode) or stat.S_ISCHR(found.st_mode):
            return os.stat_result((found.st_mode, 0, 0, *found[3:]))
        return found
    return status
os.stat, os.fstat = without_inodes(os.stat), without_inodes(os.fstat)
rootward.cli.run()
"""


@pytest.mark.parametrize(
    ("arguments", "table", "start"),
    [
        (["components"], b"1,2", b'key,set,representative\n"1",0,"1"\n'),
        (["audit", *AUDIT, "--values", os.devnull], b"a,b,1", b"The table is consistent"),
    ],
)
def test_pipes_that_have_no_inode(rw, arguments, table, start):
    command = [sys.executable, "-c", PIPES_WITH_NO_INODE, *arguments]
    done = subprocess.run(command, input=table, capture_output=True, timeout=60)
    assert done.returncode == 0 and done.stdout.startswith(start), done.stderr


@pytest.mark.parametrize(("first", "second"), [("o.csv", "O.csv"), ("\u00e9", "E\u0301")])
def test_outputs_whose_names_differ_only_in_case(command, first, second):
    options = "--values", first, "--corrected", second
    assert "name the same file" in refusal(command, "audit", LEVELS, *AUDIT, *options)


@pytest.mark.parametrize("locked", ["v.csv", "c.csv"])
def test_an_output_that_is_open_in_another_program(command, monkeypatch, locked):
    def replace(draft, target, real=os.replace):
        if Path(target).name == locked:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    Path("v.csv").write_text("old")
    message = refusal(command, "audit", LEVELS, *AUDIT, "--values", "v.csv", "--corrected", "c.csv")
    assert message.startswith(f"{locked}: cannot write: Access is denied")
    is_replaced = Path("v.csv").read_text() != "old"
    assert ("v.csv had been replaced" in message) == is_replaced == (locked == "c.csv")
    assert sorted(os.listdir()) == ["in", "v.csv"]


@pytest.mark.skipif(sys.platform != "win32", reason="other systems replace an open file")
def test_an_output_that_really_is_open(command):
    with open("c.csv", "w"):
        options = "--values", "v.csv", "--corrected", "c.csv"
        message = refusal(command, "audit", LEVELS, *AUDIT, *options)
    assert message.startswith("c.csv: cannot write") and "v.csv had been replaced" in message
    assert sorted(os.listdir()) == ["c.csv", "in", "v.csv"]


@pytest.mark.parametrize(("platform", "status"), [("win32", 141), ("linux", 2)])
def test_a_closed_pipe_that_is_an_invalid_argument(rw, command, monkeypatch, platform, status):
    def write(parts, file):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(rw.cli.output, "write_text", write)
    found = command("components", "1,2")
    assert (found.status, bool(found.err)) == (status, status == 2)


def test_a_redirected_report_is_utf8(rw):
    def run(*options):
        return subprocess.run(
            [sys.executable, "-m", "rootward", "audit", *AUDIT, *options],
            input="Łódź,b,1".encode(),
            env={**os.environ, "PYTHONIOENCODING": "cp1252"},
            capture_output=True,
            timeout=60,
        )

    assert "b = Łódź + 1" in run().stdout.decode()
    assert "b = Łódź + 1" in run("--json").stderr.decode()


def test_an_output_is_made_in_its_own_folder(rw, command, monkeypatch):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    folders = []

    def write(parts, file):
        folders.append(Path(file.name).parent)

    monkeypatch.setattr(rw.cli.output, "write_text", write)
    assert command("components", "1,2", "--output", "sets.csv").status == 0
    assert folders == [Path().resolve()]
    assert Path("sets.csv").stat().st_mode == Path("in").stat().st_mode
