"""What every subject stands on: the backend, errors, numbers, pickles, threads and C headers."""
