"""What Leitong raises. Every message is one line that a user can act on."""


class LeitongError(Exception):
    """The job could not run."""


class SettingsError(LeitongError, ValueError):
    """A setting is impossible. The message names the value."""


class UnreadableError(LeitongError):
    """One file gives no text. The message is the cause, and what to do about it."""
