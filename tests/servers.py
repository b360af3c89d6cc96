"""Real servers on loopback, for tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from prometheus_client.parser import text_string_to_metric_families
from tests.programs import program

from treegraft.connection import write_file
from treegraft.launcher import PARTS
from treegraft_shared.keys import dump_keys, new_key, read_keys


def until(condition, seconds=60, pause=0.05):
    """The first true value of `condition()`."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


class Server:
    """`treegraft serve` in a process of its own. Keywords are settings, such as `queue=0`."""

    def __init__(self, folder, service="all", *, port=0, environment=None, **settings):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        settings.setdefault("store", folder / "store")
        self.store = settings["store"]
        self._log = folder / f"{service}-{time.monotonic_ns()}.log"
        variables = {f"TREEGRAFT_{name.upper()}": str(value) for name, value in settings.items()}
        command = ["serve", service, "--port", str(port), "--http-port", "0"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "treegraft", *command],
                env=os.environ | variables | (environment or {}),
                stderr=log,
            )
        listening = self.wait_for("Listening")
        self.port, self.http_port = listening["port"], listening["http_port"]
        self.address = f"{listening['host']}:{self.port}"
        self.url = f"http://{listening['host']}:{self.http_port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log_text(self):
        return self._log.read_text()

    def log(self):
        lines = self.log_text.split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def wait_for(self, message, seconds=600):
        """The first log line with a message, such as "Ready" once the services are warm."""

        def logged():
            assert " is not ready. " not in self.log_text, self.log_text
            line = next((line for line in self.log() if line["message"] == message), None)
            assert line or self.process.poll() is None, self.log_text
            return line

        return until(logged, seconds)

    def metric(self, name, **labels):
        """The sum of a metric's series that have these labels."""
        families = text_string_to_metric_families(http(f"{self.url}/metrics")[1].decode())
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def workers(self):
        """The process ids of the workers that this server has started."""
        return children(self.process.pid)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()


@contextmanager
def five_processes(folder, **settings):
    """The four services and the gateway, each in a process of its own and ready, by name."""
    ports = {part: free_port() for part in PARTS}
    settings |= {f"{part}_server": f"127.0.0.1:{port}" for part, port in ports.items()}
    with ExitStack() as stack:
        servers = {
            part: stack.enter_context(Server(folder, part, port=ports.get(part, 0), **settings))
            for part in (*PARTS, "gateway")
        }
        for server in servers.values():
            server.wait_for("Ready")
        yield servers


def children(pid):
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, task.read_text().split())
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def http(url, body=None, *, method=None, headers=None, context=None):
    """The status, body and headers of a request. A dict is sent as JSON, and JSON is decoded."""
    headers = dict(headers or {})
    if isinstance(body, dict):
        body = json.dumps(body).encode()
        headers.setdefault("Content-Type", "application/json")
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
    try:
        response = opener.open(Request(url, body, headers, method=method), timeout=120)
    except HTTPError as error:
        response = error
    with response:
        content = response.read()
    is_json = response.headers.get_content_type() == "application/json"
    return response.status, json.loads(content) if is_json else content, response.headers


def answers(url, **options):
    try:
        return http(url, **options)[0] == 200
    except OSError:
        return False


class Daemon:
    """Another program's server, whose output goes to a file."""

    def __init__(self, folder, *command, environment=None):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.folder = Path(folder)
        self._command = list(map(str, command))
        self._environment = os.environ | (environment or {})
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / f"{Path(self._command[0]).name}.log").open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=self._environment, stdout=log, stderr=log
            )

    def stop(self):
        self.process.kill()
        self.process.wait()


class Minio(Daemon):
    """An S3 server with the bucket s3://treegraft. `variables` lead obstore to it."""

    def __init__(self, folder):
        (Path(folder) / "s3" / "treegraft").mkdir(parents=True)
        address = f"127.0.0.1:{free_port()}"
        self.variables = {
            "AWS_ENDPOINT": f"http://{address}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "dummy-user",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        }
        own = {"MINIO_ROOT_USER": "dummy-user", "MINIO_ROOT_PASSWORD": "dummy-secret"}
        own |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        command = [program("minio"), "server", Path(folder) / "s3", "--address", address]
        super().__init__(folder, *command, environment=own | {"HOME": str(folder)})

    def start(self):
        super().start()
        until(lambda: answers(f"{self.variables['AWS_ENDPOINT']}/minio/health/cluster"))


class Keys:
    """A file of API keys, with one key for each project and role that is asked for."""

    def __init__(self, folder):
        self.file = Path(folder) / "keys.yaml"
        self.file.write_bytes(dump_keys([]))
        self.secrets = {}

    def add(self, project, role):
        if (project, role) not in self.secrets:
            self.secrets[project, role], key = new_key(f"{project}-{role}", project, role)
            write_file(self.file, dump_keys([*read_keys(self.file), key]))
        return self.secrets[project, role]


def bearer(key):
    return {"Authorization": f"Bearer {key}"} if key else {}


def call_method(tg, method, request):
    """The responses of any method to one request."""
    send = tg.channel.unary_unary(method.path)
    response = send([request] if method.descriptor.client_streaming else request)
    return list(response) if method.descriptor.server_streaming else [response]
