"""Sphinx's settings. The site's root is the project's, so that links between files just work."""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

import rootward

project, release = "rootward", rootward.__version__
root_doc = "README"
include_patterns = ["*.md", "docs/**"]
exclude_patterns = [".*", "build", "docs/samples"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc", "sphinx_copybutton"]
myst_heading_anchors = 3
copybutton_exclude = ".gp, .go"  # prompts and output

default_role = "py:obj"  # In a docstring, `cluster` is a link if there is such a name.
add_module_names = False
autodoc_default_options = {"members": True, "inherited-members": "tuple,int,BaseException"}
autodoc_member_order = "alphabetical"
autodoc_typehints = "none"  # The docstrings give the types in words.
autodoc_preserve_defaults = True
numpydoc_show_class_members = False  # autodoc lists them.
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"rootward {release}"
html_show_copyright = html_copy_source = False

# The sidebar. It is kept here, so that the pages stay plain Markdown.
CONTENTS = {
    "The solver": "relations fractions puzzles drop-ins recipes kernels performance",
    "Jobs on tables": "tutorial clustering repair adjustment columns command-line dask",
    "Reference": "reference api/union-find api/fractions api/puzzles api/drop-ins api/clustering "
    "api/solving api/adjustment command-line-reference glossary pickles",
    "The project": "benchmarks design ../CONTRIBUTING ../CHANGELOG",
}


def extend_page(app: Sphinx, name: str, source: list[str]) -> None:
    if name == root_doc:
        for caption, pages in CONTENTS.items():
            entries = "".join(f"docs/{page}\n" for page in pages.split())
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"
    elif name == "docs/reference":  # Each call in its tables becomes a link, or else a warning.
        link = r"[`\1`](#rootward.\1)"
        source[0] = re.sub(r"(?m)^\|.*", lambda row: re.sub(r"`([\w.]+)`", link, row[0]), source[0])


def add_index_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", extend_page)
    app.connect("build-finished", add_index_page)
