"""Columns in and out: any library's column, table or query is read here."""
