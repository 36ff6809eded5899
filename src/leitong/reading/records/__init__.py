"""Files with a text in each row: JSONL, CSV, TSV, Parquet, and plain lines."""
