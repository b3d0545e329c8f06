"""Results as tables: for Arrow's readers, and as HTML for notebooks."""
