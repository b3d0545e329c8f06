"""`rootward audit`: start at `command`."""
