"""The commands on other people's files."""

import json

import pytest
from judges import cases


@pytest.mark.parametrize("name", ["food-chain", "checkers"])
def test_puzzles(command, data, name):
    for question, answer in cases(data / name):
        status, out, err = command(name, question.read_bytes())
        assert (status, out.split()) == (0, answer.read_text().split()), question.name
        assert ("ignored 77 more" in err) == (question.name == "eat10.in")


BITCOIN = 24186, 3783, 5, 2613


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("highlandtribes.txt", None, (58, 16, 1, 11)),
        ("out.ucidata-gama", None, (58, 16, 1, 11)),
        ("cloister.txt", None, (125, 18, 1, 44)),
        ("congress.txt", None, (521, 219, 1, 60)),
        ("soc-sign-bitcoinalpha.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset.csv", "1,2,3", BITCOIN),
        ("soc-sign-bitcoinalpha-dataset-edge-table.csv", "source,TARGET,Weight", BITCOIN),
    ],
)
def test_signed_graphs(command, data, name, columns, expected):
    options = ["--group", "sign", "--json", *(["--columns", columns] if columns else [])]
    status, out, _ = command("audit", (data / "signed-graphs" / name).read_bytes(), *options)
    counts = tuple(json.loads(out)[key] for key in ("statements", "elements", "sets", "conflicts"))
    assert (status, counts) == (1, expected)
