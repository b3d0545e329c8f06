"""The manual's pages, and the code in them."""

import doctest
import re
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def examples_of(name):
    """Run a page's examples, and give the names that they define."""
    text = "\n".join(blocks(PROJECT / "docs" / name, "pycon"))
    page = doctest.DocTestParser().get_doctest(text, {"__name__": "page"}, name, None, 0)
    doctest.DocTestRunner().run(page, clear_globs=False)
    return page.globs
