"""Components on Dask: the steps inside a partition, and the rounds that Dask runs them in."""
