"""`audit --sigma`, against least squares done with dense matrices."""

import io
import re
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import advised, audit, csv_rows, refusal
from limits import CAP_MEMORY, needs_a_memory_cap

A, B = np.array(list(combinations(range(9), 2))).T
BLUNDER = 11


def network(sigma, shape=()):
    """The keys' true values, and the rows' noisy differences with one blunder of 30 sigma."""
    draw = np.random.default_rng(1)
    truth = draw.uniform(0, 3, (9, *shape))
    noise = draw.normal(size=(len(A), *shape))
    noise[BLUNDER] = 30
    return truth, truth[B] - truth[A] + (noise.T * sigma).T


def table_of(**columns):
    keys = {"a": [f"p{key}" for key in A], "b": [f"p{key}" for key in B]}
    return pd.DataFrame(keys | columns).to_csv(index=False)


def least_squares(d, sigma):
    """Without the blunder, and with key 0 at 0: values, errors, scale and the blunder's size."""
    sigma, kept = np.broadcast_to(sigma, len(A)), np.arange(len(A)) != BLUNDER
    design = (np.eye(9)[B] - np.eye(9)[A])[:, 1:] / sigma[:, None]
    covariance = np.linalg.inv(design[kept].T @ design[kept])
    values = covariance @ design[kept].T @ (d / sigma)[kept]
    residuals = d / sigma - design @ values
    scale = np.sqrt((residuals[kept] ** 2).sum() / (kept.sum() - 8))
    size = abs(residuals[BLUNDER]) / np.sqrt(1 + design[BLUNDER] @ covariance @ design[BLUNDER])
    return np.append(0, values), np.append(0, scale * np.sqrt(covariance.diagonal())), scale, size


def values_of(command, table, *options, group="real"):
    found = command("audit", table, "--group", group, "--values", "-", *options)
    assert found.status in (0, 1), found.err
    return pd.read_csv(io.StringIO(found.out)), found.err


@pytest.mark.parametrize("option", ["sd", "column:4", "0.01", "auto"])
def test_a_blunder_with_its_size_and_the_scale(command, option):
    is_column = option in ("sd", "column:4")
    sigma = np.linspace(0.005, 0.02, len(A)) if is_column else 0.01
    d = network(sigma)[1]
    table = table_of(d=d, sd=sigma) if is_column else table_of(d=d)
    values, errors, scale, size = least_squares(d, 1 if option == "auto" else sigma)
    size /= scale if option == "auto" else 1
    errors /= 1 if option == "auto" else min(scale, 1)

    report = audit(command, table, "--sigma", option)
    [detail] = report["details"]
    assert (detail["line"], detail["rivals"]) == (BLUNDER + 2, [])
    assert (report["scale"], detail["deviations"]) == pytest.approx((scale, size))
    assert float(detail["implied"]) == pytest.approx(values[B[BLUNDER]] - values[A[BLUNDER]])

    found, text = values_of(
        command, table, "--sigma", option, "--fix", "p0=100", "--corrected", "c"
    )
    assert list(found) == ["key", "set", "value", "error"]
    assert np.allclose(found["value"], values + 100) and np.allclose(found["error"], errors)
    assert f"{size:.1f} standard deviations" in text and f"The scale is {scale:.3g}" in text
    assert pd.read_csv("c")["deviations"].tolist() == [round(size, 2)]


def test_ratios_are_adjusted_as_logarithms(command):
    d = network(0.002)[1]
    values, errors, scale, _ = least_squares(d, 0.002)
    options = "--sigma", "0.2%", "--fix", "p0=5"
    found, text = values_of(command, table_of(d=np.exp(d)), *options, group="ratio")
    assert text.startswith("1 row to change")
    assert np.allclose(found["value"], 5 * np.exp(values))
    assert np.allclose(found["error"] / found["value"], errors / min(scale, 1))
    message = refusal(command, "audit", "a,b,2\nb,c,-1", "--group", "ratio", "--sigma", "auto")
    assert message.startswith("in:2: '-1' has no logarithm")


def test_angles(command):
    d = network(0.005)[1]
    table = table_of(d=(100 * d) % 360)
    found, text = values_of(command, table, "--sigma", "0.5", "--period", "360")
    assert text.startswith("1 row to change")
    assert np.allclose(found["value"], 100 * least_squares(d, 0.005)[0] % 360)
    options = "--group", "real", "--sigma", "0.1", "--period", "360"
    text = command("audit", "a,b,359.1\n" * 5 + "a,b,9.1", *options).out
    assert "(off by 10:" in text


def test_coordinates(command):
    d = network(0.01, (2,))[1]
    options = "--columns", "a,b,dx,dy", "--sigma", "0.01", "--fix", "p0=10,20"
    found, text = values_of(command, table_of(dx=d[:, 0], dy=d[:, 1]), *options)
    assert text.startswith("1 row to change")
    assert list(found)[2:] == ["value1", "value2", "error1", "error2"]
    assert np.allclose(found["value1"], 10 + least_squares(d[:, 0], 0.01)[0])
    assert np.allclose(found["value2"], 20 + least_squares(d[:, 1], 0.01)[0])


NOISIER = table_of(d=network(0.01)[1])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("A,B,1\nB,C,1\nA,C,7\nC,D,1\nD,E,1\nC,E,5", ["--sigma", "0.001"]),
        ("x,y,1\ny,x,9\ny,z,2\nz,y,7", ["--sigma", "0.1"]),
        (NOISIER, ["--sigma", "0.003"]),
        (NOISIER, ["--sigma", "0.01", "--significance", "0"]),
    ],
    ids=range(4),
)
def test_rows_that_disagree_are_no_success(command, table, options):
    status, out, _ = command("audit", table, "--group", "real", *options)
    assert status == 1 and "No blunder" not in out
    assert (
        out.startswith("The adjustment has not passed") != audit(command, table, *options)["passed"]
    )


def test_a_failed_test_is_said_first_with_its_set(command):
    table = "a,b,0\na,b,0.1\n" + "p,q,1\np,q,2\n" * 9
    options = "--group", "real", "--sigma", "0.1", "--significance", "0"
    status, out, _ = command("audit", table, *options)
    assert status == 1 and out.startswith("The adjustment has not passed")
    assert "in the set of p." in out
    assert command("audit", table, *options, "--json").err.startswith("The adjustment has not")


AGREEING = "A,B,1\nB,C,1\nA,C,2\nA,D,3\nB,D,2\nC,D,1\nE,C,-2\nE,D,-1"


def test_a_doubtful_fixed_key_is_named_first(command):
    options = "--sigma", "0.001", "--fix", "A=0", "--fix", "B=1", "--fix", "E=4.1"
    status, out, _ = command("audit", AGREEING, "--group", "real", *options)
    assert status == 1
    assert out.startswith("Doubtful: E is fixed at 4.1, but the rest imply 4 (off by 0.1).\n")
    report = audit(command, AGREEING, *options)
    assert (report["conflicts"], report["passed"]) == (0, False)
    assert report["doubtful_fixed"] == [{"key": "E", "claimed": "4.1", "implied": "4"}]
    assert audit(command, AGREEING, *options[:-2])["doubtful_fixed"] == []


def test_doubtful_fixed_keys_with_coordinates_and_by_in_json(command):
    options = "--sigma 0.001 --columns 1,2,3,4 --by 5 --fix a=0,0 --fix b=1,3"
    report = audit(command, "a,b,1,2,mon\na,b,1,3,tue\n" * 3, *options.split())
    assert sorted(report["doubtful_fixed"], key=lambda it: it["key"]) == [
        {"by": "mon", "key": "a", "claimed": ["0", "0"], "implied": ["0", "1"]},
        {"by": "mon", "key": "b", "claimed": ["1", "3"], "implied": ["1", "2"]},
    ]
    report = audit(command, "a,b,1,2,mon\n" * 3, *options.split(), "--limit", "1")
    assert len(report["doubtful_fixed"]) == 1 and report["truncated"]


@pytest.mark.parametrize(
    ("row", "options", "values"),
    [
        ("2", "--group ratio --fix a=1 --fix b=2.2", "at 2.2, but the rest imply 2 (off by 10%)"),
        ("359", "--group real --period 360 --fix a=0 --fix b=1", "imply 359 (off by 2)"),
        (
            "1,2",
            "--group real --columns 1,2,3,4 --fix a=0,0 --fix b=1,3",
            "imply (1, 2) (off by 1)",
        ),
        (
            "1,mon",
            "--group real --by 4 --fix a=0 --fix b=3",
            "b for mon is fixed at 3, but the rest",
        ),
    ],
)
def test_a_doubtful_fixed_key_in_other_terms(command, row, options, values):
    assert values in command("audit", f"a,b,{row}\n" * 3, "--sigma", "0.01", *options.split()).out


def test_two_benchmarks_that_disagree(command, data):
    path = str(data / "tables" / "levelling.csv")
    options = "--columns 2,3,4 --group real --sigma sigma --fix BM_A=100 --fix BM_B=102.55"
    status, out, _ = command("audit", None, path, *options.split())
    found = re.findall(r"Doubtful: (\S+) .*off by ([0-9.]+)", "\n".join(out.split("\n")[:2]))
    assert {key: round(float(gap), 2) for key, gap in found} == {"BM_A": 0.05, "BM_B": 0.05}
    assert status == 1 and "to change" not in out


def test_dropping_the_only_check_of_some_rows(command):
    """A triangle that is off by 500 deviations has the scale 500 / sqrt(3)."""
    out = command("audit", "a,b,1\nb,c,1\na,c,7", "--group", "real", "--sigma", "0.01").out
    assert "With no row dropped, the scale is 289," in out
    assert "2 rows are on no loop of kept rows, and so unchecked:\n    line " in out
    assert "Every row is checked" not in out


def test_a_sigma_in_the_wrong_unit_is_said_first(command):
    table = table_of(d=network(0.002)[1])
    out = command("audit", table, "--group", "real", "--sigma", "2.0").out
    assert out.startswith("The rows agree far better than --sigma says") and "unit" in out
    assert "far better" not in command("audit", table, "--group", "real", "--sigma", "0.002").out


def test_significance(command):
    table = "a,b,0\n" * 9 + "a,b,2.7"  # The last row is off by 2.56 deviations, so p = 0.0104.
    for significance, conflicts in ("0", 0), ("0.001", 0), ("0.02", 1):
        report = audit(command, table, "--sigma", "1", "--significance", significance)
        assert report["conflicts"] == conflicts
    for options in ["--significance", "0.1"], ["--sigma", "1", "--significance", "1"]:
        assert "--significance" in refusal(command, "audit", table, "--group", "real", *options)


@pytest.mark.parametrize(
    ("readings", "options", "values"),
    [
        ([f"1700000000.0000{n:02}" for n in (1, 2, 1, 20)], ["1e-6"], "0 1700000000.0000013"),
        ([17 * 10**17 + n for n in (1, 3, 2, 2, 100)], ["1"], f"0 {17 * 10**17 + 2}"),
        ([1, 2, 1, 2, 99], ["1", "--fix", f"b={10**30}"], f"{10**30 - 2}.5 {10**30}"),
    ],
)
def test_values_have_all_the_digits_that_their_errors_warrant(command, readings, options, values):
    table = "".join(f"a,b,{reading}\n" for reading in readings)
    options = "--group", "real", "--values", "v", "--corrected", "c", "--sigma", *options
    assert command("audit", table, *options).status == 1
    assert [row[2] for row in csv_rows(Path("v").read_text())[1:]] == values.split()
    [(line, *_, corrected, _)] = csv_rows(Path("c").read_text())[1:]
    first, second = map(Fraction, values.split())
    assert (int(line), Fraction(corrected)) == (len(readings), second - first)


def test_an_error_that_nothing_shows_is_left_empty(command):
    options = "--group", "real", "--sigma", "auto", "--values", "-"
    out = command("audit", f"a,b,0.0012\nb,c,{10**20}", *options).out
    assert [row[2:] for row in csv_rows(out)[2:]] == [["0.0012", ""], [f"{10**20}.0012", ""]]


@pytest.mark.slow
@needs_a_memory_cap
@pytest.mark.parametrize("megabytes", [60, 150, 290])
def test_too_little_memory_for_scipy_is_no_endless_wait(python, tmp_path, monkeypatch, megabytes):
    (tmp_path / "in").write_text(NOISIER)
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    program = f"""{CAP_MEMORY}
import sys, rootward.cli
def main(argv, real=rootward.cli.main):
    import rootward.cli.audit
    cap({megabytes})
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    print(real(["audit", {str(tmp_path / "in")!r}, "--group", "real", "--sigma", "0.01"]))
rootward.cli.main = main
rootward.cli.run()
"""
    assert python(program)[-1] in ("12" if megabytes > 256 else "2")


def test_a_fixed_key_holds_on_each_day_that_has_it(command):
    table = "day,a,b,d\nmon,p,q,1\ntue,q,p,2\nwed,q,r,3"
    found, _ = values_of(command, table, "--sigma", "0.1", "--by", "day", "--fix", "p=10")
    assert found["value"].tolist() == [10, 11, 8, 10, 0, 3]


def test_two_fixed_keys_check_the_row_between_them(command):
    report = audit(command, "p,q,5", "--sigma", "0.1", "--fix", "p=0", "--fix", "q=1")
    assert (report["conflicts"], report["new"], report["redundant"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sigma", "sd", "--fix", "r=1"], "--fix names 'r', which is in no row"),
        (["--sigma", "4", "--columns", "1,2,3"], "write --sigma column:4 or --sigma 4.0"),
        (["--sigma", "sigma"], "no column is named 'sigma'"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(command, options, message):
    assert message in refusal(command, "audit", "a,b,d,sd\np,q,1,1", "--group", "real", *options)


def test_scipy_is_asked_for_before_reading(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    options = "absent", "--group", "real", "--sigma", "auto"
    assert '".[adjust]"' in refusal(command, "audit", None, *options)


@pytest.mark.parametrize("options", [[], ["--tolerance", "0.002"]])
@pytest.mark.parametrize("size", [1, 1000])
def test_noise_is_led_to_sigma(command, options, size):
    truth, d = network(0.01)
    table = table_of(d=(d + (size - 1) * (truth[B] - truth[A])).round(4))
    out = command("audit", table, "--group", "real", *options).out
    assert "look rounded" not in out
    details = audit(command, table, *advised(out, "--sigma"))["details"]
    assert [each["line"] for each in details] == [BLUNDER + 2]


@pytest.mark.parametrize("typos", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_float32_is_led_to_a_tolerance_that_clears_its_rounding(command, seed, typos):
    draw = np.random.default_rng(seed)
    heights = (10 ** draw.uniform(-1, 0.5, 9)).round(1) + np.append([0] * 8, 3000.3)
    d = heights[B] - heights[A]
    d[BLUNDER] += 7 * typos
    table = table_of(d=d.astype(np.float32).astype(np.float64))
    out = command("audit", table, "--group", "real").out
    assert audit(command, table, *advised(out, "--tolerance"))["conflicts"] == typos


def test_published_free_energies(command, data):
    path = data / "tables" / "free-energies.csv"
    options = str(path), "--columns", "1,2,4"
    sigma = advised(command("audit", None, *options, "--group", "real").out, "--sigma")
    found, text = values_of(command, None, *options, *sigma)
    assert text.startswith("No blunder was found")
    value, rows = found.set_index("key")["value"], pd.read_csv(path)
    fitted = value[rows["Ligand2"]].to_numpy() - value[rows["Ligand1"]].to_numpy()
    assert np.allclose(fitted, rows["CCC"], rtol=0, atol=0.0051)


def test_ghilanis_published_heights(command, data):
    """Every line is a kilometre long, so the last column is its standard deviation."""
    content = Path(data, "tables", "ghilani.dat").read_bytes()
    options = ["--skip", "39", "--columns", "1,2,3", "--sigma", "column:5", "--fix", "A=437.596"]
    found, _ = values_of(command, content, *options)
    assert found["value"].round(4).tolist() == [437.596, 448.1087, 453.4685, 444.9436]
    scale = audit(command, content, *options)["scale"]  # The book multiplies by one below 1 too.
    assert (1000 * found["error"] * min(scale, 1)).round(2).tolist() == [0, 2.30, 2.64, 1.76]
