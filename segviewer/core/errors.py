"""The exceptions that segviewer raises on purpose."""


class Error(Exception):
    """Bad input, or a request that cannot be met. The message names the cause.

    Examples
    --------
    >>> try:
    ...     sv.KMeans(k=0)
    ... except sv.Error as error:
    ...     print(error)
    k must be a whole number from 1 to 4,096, not 0
    """


class Cancelled(Exception):
    """Unwinds a job whose answer nobody wants any more."""
