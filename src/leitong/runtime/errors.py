"""What Leitong raises. Every message is one line that a user can act on."""

import errno

from leitong.runtime.messages import Message


class LeitongError(Exception):
    """The job could not run. If a page can show the error, its argument is a `Message`."""


class SettingsError(LeitongError, ValueError):
    """A setting is impossible. The message names the value."""


class UnreadableError(LeitongError):
    """One file gives no text. The message is the cause, and what to do about it."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


def is_full_disk(error: Exception) -> bool:
    """A quota and a limit on a file's size count too."""
    if getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
        return True
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cause_of(error: Exception) -> str:
    """Return an error's text, as a `Message` if it was raised with one."""
    return error.args[0] if isinstance(error, LeitongError) else str(error) or type(error).__name__
