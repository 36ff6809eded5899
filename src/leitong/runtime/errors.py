"""What Leitong raises. Every message is one line that a user can act on."""

import errno


class LeitongError(Exception):
    """The job could not run."""


class SettingsError(LeitongError, ValueError):
    """A setting is impossible. The message names the value."""


class UnreadableError(LeitongError):
    """One file gives no text. The message is the cause, and what to do about it."""


def is_full_disk(error: Exception) -> bool:
    """A quota and a limit on a file's size count too."""
    if getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
        return True
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
