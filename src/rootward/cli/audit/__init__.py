"""`rootward audit`: `layout` and `table` read, `numbers` and `kinds` interpret, the rest write."""
