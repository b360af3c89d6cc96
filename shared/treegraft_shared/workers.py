"""The two ends of a worker process: starting it, and running one operation in it."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from google.protobuf import any_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message

from treegraft_shared.calls import Call
from treegraft_shared.errors import Cancelled, TreegraftError, Unavailable
from treegraft_shared.jobs import Job
from treegraft_shared.node import Node
from treegraft_shared.operations import Operations, cancelled
from treegraft_shared.records import Data
from treegraft_shared.statuses import as_error

# How long cancelled work has to stop by itself.
_GRACE_SECONDS = 2


def worker_arguments(project: str, identifier: str, attempt: int) -> list[str]:
    """What follows `python` on a worker's command line, on one machine and in a cluster."""
    # -P keeps the user's own scripts, such as a random.py, from shadowing modules.
    return ["-P", "-m", "treegraft.worker", project, identifier, str(attempt)]


class ProcessRunner:
    """Runs each worker in a fresh interpreter, since grpcio does not survive a fork."""

    start_seconds = 60.0

    def __init__(self, *, tied: bool) -> None:
        self.tied = tied

    def launch(self, operations: Operations, identifier: str, attempt: int) -> None:
        arguments = worker_arguments(operations.store.project, identifier, attempt)
        # The end of standard input tells a tied worker that this process has gone.
        process = subprocess.Popen(
            [sys.executable, *arguments, *(["--tied"] if self.tied else [])],
            env=os.environ | operations.settings.environment(),
            stdin=subprocess.PIPE if self.tied else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

        def watch() -> None:
            status = process.wait()
            if process.stdin:
                process.stdin.close()
            fate = f"ended with status {status}"
            if status < 0:
                fate = f"was killed by {signal.Signals(-status).name}, perhaps for lack of memory"
                _end_group(process.pid)
            with suppress(TreegraftError):
                operations.replace_worker(identifier, attempt, fate)

        threading.Thread(target=watch, daemon=True).start()

    def stop(self, operations: Operations, identifier: str, attempt: int) -> None:
        """A worker that is alive stops by itself, once it sees that it has been replaced."""


def run_worker(node: Node, project: str, identifier: str, attempt: int, *, tied: bool) -> NoReturn:
    """Do one operation's work, record its outcome, and end the process."""
    operations = Call(node, project=project).operations
    state = operations.state(identifier)
    if state and not state["done"] and state["attempt"] == attempt:
        _Worker(Job(node, project, identifier, state), state).run(tied=tied)
    sys.exit(0)


class _Worker:
    def __init__(self, job: Job, state: Data) -> None:
        self._job = job
        self._state = state
        self._operations = job.operations
        self._stop_by = float("inf")
        # Held while the pulse is written, so that none is written after the folder is cleared.
        self._writing = threading.Lock()

    def run(self, *, tied: bool) -> None:
        threading.Thread(target=self._beat, daemon=True).start()
        if tied:
            threading.Thread(target=self._follow_parent, daemon=True).start()
        outcome: Message | TreegraftError
        try:
            self._job.take_slot()
            work = getattr(self._job.node.servicer(self._job.service), self._state["work"])
            outcome = work(self._request(), self._job)
        except Cancelled:
            outcome = cancelled()
        except Exception as exception:
            outcome = as_error(exception, self._job.trace_id)
        if getattr(outcome, "reason", "") == "STORE_UNAVAILABLE" and not tied:
            # The next worker goes on from the last checkpoint, once the store is back.
            sys.exit(1)
        self._finish(outcome)

    def _request(self) -> Any:
        stored = self._job.store.get(f"work/{self._state['folder']}/request")
        if stored is None:
            raise cancelled()
        packed = any_pb2.Any.FromString(stored)
        descriptor = descriptor_pool.Default().FindMessageTypeByName(packed.TypeName())
        return message_factory.GetMessageClass(descriptor).FromString(packed.value)

    def _finish(self, outcome: Message | TreegraftError) -> None:
        self._writing.acquire()
        give_up = time.monotonic() + self._job.settings.lease_seconds
        while True:
            try:
                self._operations.finish(self._job.operation, self._state["attempt"], outcome)
                return
            except Unavailable:
                if time.monotonic() > give_up:
                    sys.exit(1)
                time.sleep(1)
            except TreegraftError:
                # On a full disk, the outcome can be recorded only once the uploads have gone.
                if time.monotonic() > give_up:
                    sys.exit(1)
                self._operations.clear(self._state["folder"])
                give_up = 0

    def _beat(self) -> None:
        """Renew the lease and show progress, and stop the work when it is no longer wanted."""
        interval = 0.2 if self._job.store.local_path("work") else 1.0
        while time.monotonic() < self._stop_by:
            with self._writing, suppress(TreegraftError):
                state = self._operations.state(self._job.operation)
                if not state or state["done"] or state["attempt"] != self._state["attempt"]:
                    _end_group(os.getpid())
                    os._exit(0)
                if state["cancel"]:
                    self._stop()
                self._operations.beat(self._state, self._job.shown)
            time.sleep(min(interval, self._job.settings.lease_seconds / 4))
        try:
            self._finish(cancelled())
        finally:
            _end_group(os.getpid())
            os._exit(0)

    def _follow_parent(self) -> None:
        os.read(0, 1)
        self._stop()

    def _stop(self) -> None:
        self._job.cancel()
        self._stop_by = min(self._stop_by, time.monotonic() + _GRACE_SECONDS)


def _end_group(leader: int) -> None:
    """Kill the process group that a worker leads, so that its own children do not outlive it."""
    # A container's first process takes the others with it, and group 1 would mean every process.
    if leader > 1:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
