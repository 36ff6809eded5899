"""Leitong raises these errors. Every message is one line that a user can act on."""

import errno

from leitong.runtime.messages import Message


class LeitongError(Exception):
    """The job could not run."""


class SettingsError(LeitongError, ValueError):
    """A setting is impossible. The message names the value."""


class JobError(LeitongError):
    """This error takes a `Message`, or its id and arguments, so that a page can translate it."""

    def __init__(self, id_: str, /, **arguments: object) -> None:
        self.reason = id_ if isinstance(id_, Message) else Message(id_, **arguments)
        super().__init__(self.reason)


class UnreadableError(JobError):
    """One file gives no text. The message is the cause, and what to do about it."""


def is_full_disk(error: Exception) -> bool:
    """Say whether the error means a full disk, an exhausted quota or a limit on a file's size."""
    if getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
        return True
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cause_of(error: Exception) -> str:
    """Return an error's text, as a `Message` if it was raised with one."""
    return error.reason if isinstance(error, JobError) else str(error) or type(error).__name__
