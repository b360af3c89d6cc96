"""The errors that callers see. Each class is one gRPC status code."""

from typing import ClassVar


class TreegraftError(Exception):
    """A failure whose message, one line, names the cause and the remedy.

    `reason` is a stable UPPER_SNAKE_CASE word for programs to test. It defaults to the code.
    """

    code: ClassVar[str] = "UNKNOWN"

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.reason = reason or self.code


class InvalidArgument(TreegraftError):
    """The request or a file in it is wrong, or past a stated limit."""

    code = "INVALID_ARGUMENT"


class NotFound(TreegraftError):
    """Something named in the request does not exist."""

    code = "NOT_FOUND"


class AlreadyExists(TreegraftError):
    """The name is taken."""

    code = "ALREADY_EXISTS"


class FailedPrecondition(TreegraftError):
    """The request is well formed, but what is stored or installed cannot serve it."""

    code = "FAILED_PRECONDITION"


class Aborted(TreegraftError):
    """Another writer came first, or the work was interrupted. Trying again may succeed."""

    code = "ABORTED"


class ResourceExhausted(TreegraftError):
    """A queue, a rate limit or a disk is full."""

    code = "RESOURCE_EXHAUSTED"


class Unavailable(TreegraftError):
    """A service, the store or a download cannot be reached."""

    code = "UNAVAILABLE"


class DataLoss(TreegraftError):
    """Stored data is damaged."""

    code = "DATA_LOSS"


class Cancelled(TreegraftError):
    """The caller gave up."""

    code = "CANCELLED"


class DeadlineExceeded(TreegraftError):
    """The caller's deadline passed."""

    code = "DEADLINE_EXCEEDED"


class Unauthenticated(TreegraftError):
    """The API key is missing or unknown."""

    code = "UNAUTHENTICATED"


class PermissionDenied(TreegraftError):
    """The API key's role does not allow the call."""

    code = "PERMISSION_DENIED"


class Unimplemented(TreegraftError):
    """The server does not offer the method."""

    code = "UNIMPLEMENTED"


class Internal(TreegraftError):
    """A fault in Treegraft itself."""

    code = "INTERNAL"


def error_for(code: str, message: str, reason: str = "") -> TreegraftError:
    """The error that a status code's name stands for."""
    classes = {cls.code: cls for cls in TreegraftError.__subclasses__()}
    return classes.get(code, TreegraftError)(message, reason)
