"""Columns in and out: any library's column is read here, and results become arrays."""
