"""Usage: requirements.py oldest|newest GROUP... Prints requirements from pyproject.toml.

A group is `build`, `run` or an extra. With `oldest`, each lower bound becomes the exact version.
"""

import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
groups = {
    "build": settings["build-system"]["requires"],
    "run": settings["project"]["dependencies"],
    **settings["project"]["optional-dependencies"],
}
age, *wanted = sys.argv[1:]
for group in wanted:
    for requirement in groups[group]:
        if not requirement.startswith("rootward["):
            exact = requirement.replace(">=", "==") if age == "oldest" else requirement
            print(exact.replace(" ", ""))
