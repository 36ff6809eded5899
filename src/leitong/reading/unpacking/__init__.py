"""Unpack 7z, RAR and tar archives, whose members can often be read only in their own order."""
