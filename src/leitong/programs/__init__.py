"""Programs as token streams, their one score, and the passages that two share."""
