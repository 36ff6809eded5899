"""Whole-document similarity. Each method proposes candidates by keys, and scores them exactly."""
