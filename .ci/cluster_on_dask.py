"""Checks an installation of the extra `dask`."""

import dask.dataframe as dd

import rootward.dask

pairs = dd.from_dict({"a": [3, 5, 9], "b": [5, 7, 8]}, npartitions=2)
found = rootward.dask.components(pairs, "a", "b").compute()
assert dict(found.itertuples(index=False)) == {3: 3, 5: 3, 7: 3, 8: 8, 9: 8}
