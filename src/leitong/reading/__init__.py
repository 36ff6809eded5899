"""Files, folders and texts to documents."""

from leitong.reading.batch import Batch, Inputs, read_batch, read_batches, read_gradually

__all__ = ["Batch", "Inputs", "read_batch", "read_batches", "read_gradually"]
