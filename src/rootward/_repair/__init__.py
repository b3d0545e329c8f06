"""Finding the wrong statements."""
