"""Empty: if this imports, the extensions were built."""
