"""The page of `leitong serve`: a thin shell over the jobs."""
