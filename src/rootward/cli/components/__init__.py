"""`rootward components`: the sets of keys that a table's pairs connect."""
