import logging

import dask
import pytest


@pytest.fixture(autouse=True)
def small_partitions(rw, monkeypatch, tmp_path):
    """A few hundred rows then take as many rounds as billions would."""
    monkeypatch.setattr(rw.dask._rounds, "FEWEST_ROWS", 1)
    with dask.config.set(temporary_directory=str(tmp_path)):
        yield


@pytest.fixture
def rounds(caplog):
    """What the rounds so far have logged."""
    caplog.set_level(logging.INFO, "rootward.dask")
    return lambda: [record.args for record in caplog.records if record.name == "rootward.dask"]
