import sys

from race import OURS, race
from workloads import ROOTWARD, offsets_file, output_of

AUDIT, READER, TENTHS = "Audit", "`list(csv.reader(file))`", "ten runs on 100,000 rows"


@race(AUDIT, "`rootward audit`, 10⁶ rows", {READER: 1 / 6, TENTHS: None}, rounds=3, answer=None)
def audit():
    large, small = offsets_file(10**6), offsets_file(10**5)
    program = (
        f"import csv, os; rows = list(csv.reader(open({str(large)!r}, newline=''))); os._exit(0)"
    )

    def run(path):
        return output_of(ROOTWARD, "audit", path, "--group", "real", status=1)

    return {
        OURS: lambda _: run(large),
        READER: lambda _: output_of(sys.executable, "-c", program),
        TENTHS: lambda _: [run(small) for _ in range(10)],
    }
