"""Errors as google.rpc.Status (AIP-193), and what a caller is told of an unexpected one."""

import errno
import logging
import traceback

from google.rpc import code_pb2, error_details_pb2, status_pb2

from treegraft_shared.errors import Internal, ResourceExhausted, TreegraftError, error_for

DOMAIN = "treegraft"

# gRPC drops a status whose headers pass 8 KiB, and sends the message twice, once escaped.
_MESSAGE_BYTES = 1500

log = logging.getLogger("treegraft")


def to_status(error: TreegraftError) -> status_pb2.Status:
    encoded = error.message.encode(errors="replace")
    message = encoded[:_MESSAGE_BYTES].decode(errors="ignore")
    status = status_pb2.Status(
        code=code_pb2.Code.Value(error.code),
        message=message + "…" * (len(encoded) > _MESSAGE_BYTES),
    )
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN))
    return status


def from_status(status: status_pb2.Status) -> TreegraftError:
    info = error_details_pb2.ErrorInfo()
    for detail in status.details:
        detail.Unpack(info)
    return error_for(code_pb2.Code.Name(status.code), status.message, info.reason)


def as_error(exception: BaseException, trace_id: str) -> TreegraftError:
    """The error to give a caller for any exception. Faults of our own are logged."""
    if isinstance(exception, TreegraftError):
        return exception
    if isinstance(exception, MemoryError):
        return ResourceExhausted("There is not enough memory for this request.", "OUT_OF_MEMORY")
    if isinstance(exception, OSError) and exception.errno == errno.ENOSPC:
        return ResourceExhausted("The disk is full. Free some space.", "DISK_FULL")
    kind = type(exception).__name__
    # The exception's own text may quote a learner, so it goes to the caller and not to the log.
    frames = "".join(traceback.format_tb(exception.__traceback__))
    log.error("Unexpected %s\n%s", kind, frames, extra={"fields": {"request_id": trace_id}})
    return Internal(f"Treegraft failed on request {trace_id}: {kind}: {exception}")
