"""`caj.py` still imports `Scan` from here."""

from leitong.reading.formats.scan import Scan

__all__ = ["Scan"]
