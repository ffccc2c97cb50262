"""The exceptions that segviewer raises on purpose."""


class Error(Exception):
    """Bad input, or a request that cannot be met. The message names the cause."""


class Cancelled(Exception):
    """Unwinds a job whose answer nobody wants any more."""
