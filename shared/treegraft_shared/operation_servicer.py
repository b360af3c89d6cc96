"""google.longrunning.Operations, which every server offers."""

import time

from google.longrunning import operations_proto_pb2 as pb
from google.protobuf.empty_pb2 import Empty

from treegraft.v1.common_pb2 import Progress
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.paging import page

MAX_WAIT_SECONDS = 20


class OperationServicer:
    def GetOperation(self, request: pb.GetOperationRequest, call: Call) -> pb.Operation:
        return call.operations.get(request.name)

    def WaitOperation(self, request: pb.WaitOperationRequest, call: Call) -> pb.Operation:
        asked = request.timeout.ToMilliseconds() / 1000 if request.HasField("timeout") else None
        limits = (MAX_WAIT_SECONDS, asked, (left := call.remaining()) and left * 0.8)
        end = time.monotonic() + min(limit for limit in limits if limit is not None)
        while not (operation := call.operations.get(request.name)).done and time.monotonic() < end:
            call.check()
            call.operations.pause(Progress.FromString(operation.metadata.value))
        return operation

    def ListOperations(
        self, request: pb.ListOperationsRequest, call: Call
    ) -> pb.ListOperationsResponse:
        """The operations, without their responses, which may be large."""
        wanted = {"": (True, False), "done=true": (True,), "done=false": (False,)}.get(
            request.filter.replace(" ", "").lower()
        )
        if wanted is None:
            raise InvalidArgument("The filter must be done=true or done=false.", "BAD_FILTER")
        operations, token = page(
            lambda after: (each for each in call.operations.all(after) if each.done in wanted),
            lambda operation: operation.name,
            request.page_size,
            request.page_token,
        )
        for operation in operations:
            operation.ClearField("response")
        return pb.ListOperationsResponse(operations=operations, next_page_token=token)

    def CancelOperation(self, request: pb.CancelOperationRequest, call: Call) -> Empty:
        call.operations.cancel(request.name)
        return Empty()

    def DeleteOperation(self, request: pb.DeleteOperationRequest, call: Call) -> Empty:
        call.operations.delete(request.name)
        return Empty()
