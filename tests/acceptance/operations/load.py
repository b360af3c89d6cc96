"""Clients that keep a server busy, and a name server that stands for a headless Service."""

import random
import socket
import struct
import threading
import time
from collections import Counter

from treegraft import Treegraft, TreegraftError

WORDS = "umbrella dog school eat happy teacher city music swim cold friend train".split()


def sentences(tg, generator):
    options = {"level": generator.choice(["A1", "A2"]), "include": [generator.choice(WORDS)]}
    assert tg.generate_response(n=5, **options).sentences


class Load:
    """Each client calls `work(tg, random)` in a loop. `codes` counts the outcomes."""

    def __init__(self, address, clients, work=sentences, **settings):
        self._counts = [Counter() for _ in range(clients)]
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._run, args=(number, address, work, settings))
            for number in range(clients)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    @property
    def codes(self):
        return sum((Counter(dict(count)) for count in self._counts), Counter())

    def _run(self, number, address, work, settings):
        generator = random.Random(number)
        with Treegraft(address, timeout=120, **settings) as tg:
            while not self._stopping.is_set():
                try:
                    work(tg, generator)
                    outcome = "OK"
                except TreegraftError as error:
                    refused = error.code == "RESOURCE_EXHAUSTED"
                    outcome = error.code if refused else f"{error.code}: {error.message}"
                    time.sleep(1)
                except Exception as error:
                    outcome = repr(error)
                self._counts[number][outcome] += 1


class NameServer:
    """Answers every query for an IPv4 address with `hosts`."""

    def __init__(self, *hosts):
        self.hosts = list(hosts)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        threading.Thread(target=self._answer, daemon=True).start()

    def target(self, port):
        return f"dns://127.0.0.1:{self._socket.getsockname()[1]}/replicas.test:{port}"

    def _answer(self):
        while True:
            query, sender = self._socket.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            hosts = list(self.hosts) if question[-4:-2] == b"\0\1" else []
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(hosts), 0, 0)
            record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
            records = b"".join(record + socket.inet_aton(host) for host in hosts)
            self._socket.sendto(header + question + records, sender)
