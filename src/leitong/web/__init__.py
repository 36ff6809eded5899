"""The page of `leitong serve` is a thin shell over the jobs."""
