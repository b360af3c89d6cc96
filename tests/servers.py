"""Real servers on loopback, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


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
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://127.0.0.1:{self.http_port}"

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
            line = next((line for line in self.log() if line["message"] == message), None)
            assert line or self.process.poll() is None, self.log_text
            return line

        return until(logged, seconds)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
