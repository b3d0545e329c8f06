"""Peak resident memory of the commands that read tables."""

import pytest
from race import power
from table_files import offsets_file, pairs_file
from test_memory import peak_megabytes


@pytest.mark.parametrize("rows", [10**5, 10**6])
def test_audit(results, rows):
    peak = peak_megabytes("audit", offsets_file(rows), "--group", "real")
    results.memory[f"`rootward audit`, {power(rows)} rows"] = peak


@pytest.mark.parametrize(("rows", "keys"), [(10**6, 10**4), (5 * 10**6, 10**4), (10**6, 500_000)])
def test_components(results, rows, keys):
    peak = peak_megabytes("components", pairs_file(rows, keys), "--header")
    results.memory[f"`rootward components`, {power(rows)} pairs of {power(keys)} keys"] = peak
