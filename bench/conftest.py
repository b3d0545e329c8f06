import os
import sys
import time
from pathlib import Path

# Before NumPy loads. On shared cores, BLAS's threads wait for each other, which can make a rival
# with small matrices ten times slower than on one.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# For `backends`, which loads the package twice.
sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

import pytest
from results import Results

PROJECT = Path(__file__).parents[1]
RESULTS = Results()


def pytest_addoption(parser):
    parser.addoption("--publish", action="store_true", help="update the manual's figures")
    parser.addoption("--busy", action="store_true", help="count processor time, on a busy machine")


def pytest_configure(config):
    os.environ["ROOTWARD_THREADS"] = "1"  # for the commands too, unless a race says otherwise
    config.option.benchmark_quiet = True  # Our table of ratios takes the place of its own.
    if config.getoption("busy"):
        RESULTS.clock = processor_time


def processor_time():
    """Seconds that this process and its finished children have run for."""
    import resource

    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@pytest.fixture
def results():
    return RESULTS


def pytest_terminal_summary(terminalreporter, exitstatus, config):
    terminalreporter.write_line("\n".join([RESULTS.tables(), "", *RESULTS.shortfalls()]))
    if config.getoption("publish") and exitstatus == 0:
        import headlines

        RESULTS.publish(PROJECT / "docs" / "benchmarks.md")
        headlines.publish(PROJECT)
