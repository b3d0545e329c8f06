"""Runs the manual's examples: `pycon` blocks as doctests, `console` blocks in a shell.

A command must exit with 0, unless its line ends in a comment such as `# status 1`.
"""

import ast
import doctest
import inspect
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from limits import HAS_PANDAS_3
from manual import PROJECT, blocks

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.slow
@pages_with("pycon")
def test_python_examples(rw, page):
    text = "\n".join(blocks(page, "pycon"))
    if "from_arrow" in text and not HAS_PANDAS_3:
        pytest.skip("the page uses pandas 3")
    for library in re.findall(r"import (duckdb|numba|polars)", text):  # Some Pythons lack these.
        pytest.importorskip(library)
    if "numba" in text:
        pytest.importorskip("rootward.kernels", reason="needs the compiled backend")
    examples = doctest.DocTestParser().get_doctest(text, {"__name__": "page"}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages_with("python")
def test_plain_snippets_raise_nothing(rw, page):
    for block in blocks(page, "python"):
        exec(block, {})


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pages_with("console")
def test_shell_examples(rw, page, tmp_path):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for block in blocks(page, "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            line, _, shown = step.partition("\n")
            if line.startswith("cat "):  # The page shows a file, so make it.
                (tmp_path / line.removeprefix("cat ")).write_text(shown)
                continue
            command, _, status = line.partition("  # status ")
            done = subprocess.run(
                f"{command} 2>&1",
                shell=True,
                cwd=tmp_path,
                env={**os.environ, "PATH": path},
                capture_output=True,
                text=True,
            )
            assert (done.stdout, done.returncode) == (shown, int(status or 0)), line


@pytest.mark.slow
def test_docstring_examples(rw):
    """They are taken from the source: doctest's own search misses cached properties, and classes
    that name another module as theirs."""
    runner, written = doctest.DocTestRunner(), 0
    for name, module in list(sys.modules.items()):
        if name.startswith("rootward.") and vars(module).get("__file__", "").endswith(".py"):
            source = inspect.getsource(module)
            written += len(re.findall(r"(?m)^ *>>> ", source))
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    text, line = ast.get_docstring(node) or "", getattr(node, "lineno", 0)
                    examples = doctest.DocTestParser().get_examples(text)
                    runner.run(doctest.DocTest(examples, vars(module), name, name, line, text))
    assert (runner.failures, runner.tries) == (0, written)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
