"""A Dask cluster on this machine's loopback address, with no dashboard."""

from contextlib import contextmanager

from distributed import Client, LocalCluster


@contextmanager
def two_workers(folder, memory_limit=None):
    """Its processes take the backend from the environment of this moment."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(folder),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
