"""Rows and columns: delimited text, workbooks, Parquet, JSON lines and frames."""
