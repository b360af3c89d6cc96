"""Workers as Kubernetes Jobs, each a copy of one suspended CronJob's template."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from treegraft_shared.errors import FailedPrecondition, TreegraftError, Unavailable
from treegraft_shared.operations import Operations
from treegraft_shared.settings import Settings
from treegraft_shared.workers import worker_arguments

_REQUEST = {"_request_timeout": 15}


class JobRunner:
    """It needs three rights: to get the CronJob, and to create and delete Jobs."""

    tied = False

    def __init__(self, settings: Settings) -> None:
        self.start_seconds = settings.job_start_seconds
        self._namespace, _, self._template = settings.job_template.partition("/")

    def launch(self, operations: Operations, identifier: str, attempt: int) -> None:
        # A conflict is this same Job, made by a try whose answer was lost.
        with self._errors(ignore=409):
            cron = self._api.read_namespaced_cron_job(self._template, self._namespace, **_REQUEST)
            job = self._api.api_client.sanitize_for_serialization(cron.spec.job_template)
            job |= {"apiVersion": "batch/v1", "kind": "Job"}
            labels = job.get("metadata", {}).get("labels", {}) | {"treegraft/operation": identifier}
            job["metadata"] = {"name": _name(operations, identifier, attempt), "labels": labels}
            arguments = worker_arguments(operations.store.project, identifier, attempt)
            job["spec"]["template"]["spec"]["containers"][0]["args"] = ["python", *arguments]
            self._api.create_namespaced_job(self._namespace, job, **_REQUEST)

    def stop(self, operations: Operations, identifier: str, attempt: int) -> None:
        # A worker that outlives this stops by itself, once it sees that it has been replaced.
        with suppress(TreegraftError), self._errors(ignore=404):
            self._api.delete_namespaced_job(
                _name(operations, identifier, attempt),
                self._namespace,
                propagation_policy="Background",
                **_REQUEST,
            )

    @cached_property
    def _api(self) -> Any:
        from kubernetes import client, config

        configuration = client.Configuration()
        if path := os.environ.get("KUBECONFIG"):
            config.load_kube_config(path, client_configuration=configuration)
        else:
            config.load_incluster_config(client_configuration=configuration)
        return client.BatchV1Api(client.ApiClient(configuration))

    @contextmanager
    def _errors(self, *, ignore: int) -> Iterator[None]:
        try:
            from kubernetes.client.exceptions import ApiException
            from kubernetes.config import ConfigException
            from urllib3.exceptions import HTTPError
        except ImportError:
            raise FailedPrecondition(
                "TREEGRAFT_JOB_TEMPLATE needs `pip install '.[kubernetes]'` in the checkout.",
                "NO_KUBERNETES",
            ) from None
        try:
            yield
        except ApiException as error:
            if error.status == ignore:
                return
            cause = error.reason
            with suppress(ValueError, TypeError, KeyError):
                cause = json.loads(error.body)["message"]
            if 400 <= error.status < 500 and error.status != 429:
                raise FailedPrecondition(f"Kubernetes refuses: {cause}", "JOB_REFUSED") from None
            raise Unavailable(f"Kubernetes does not answer: {cause}", "CLUSTER_DOWN") from None
        except HTTPError as error:
            raise Unavailable(f"Kubernetes does not answer: {error}", "CLUSTER_DOWN") from None
        except ConfigException as error:
            raise FailedPrecondition(f"No cluster is set up: {error}", "NO_CLUSTER") from None


def _name(operations: Operations, identifier: str, attempt: int) -> str:
    """Two projects may have operations of one identifier, and so may a deleted one and a new."""
    folder = (operations.state(identifier) or {}).get("folder", "")
    digest = hashlib.sha256(f"{operations.store.project}/{folder}".encode()).hexdigest()
    return f"treegraft-{identifier}-{digest[:8]}-{attempt}"
