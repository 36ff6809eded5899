"""This package reads and rewrites files with a record in each row, such as JSONL and Parquet."""
