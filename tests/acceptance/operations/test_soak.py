import time

from tests.acceptance.operations.load import Load, NameServer
from tests.servers import Server, free_port

MINUTE = 60


def costs(replicas):
    """Each replica's calls and CPU seconds in the next minute and a half."""

    def read():
        calls = {"method": "GenerateSentences", "code": "OK"}
        return [
            (r.metric("treegraft_requests_total", **calls), r.metric("process_cpu_seconds_total"))
            for r in replicas
        ]

    before = read()
    time.sleep(1.5 * MINUTE)
    return [(b[0] - a[0], b[1] - a[1]) for a, b in zip(before, read(), strict=True)]


def test_ten_minutes_of_64_clients_while_a_second_replica_joins(tmp_path):
    port, names = free_port(), NameServer("127.0.0.2")
    with Server(tmp_path, "generator", port=port, host="127.0.0.2") as first:
        first.wait_for("Ready")
        end = time.monotonic() + 10 * MINUTE
        with Load(names.target(port), 64) as load:
            time.sleep(3 * MINUTE)
            early = first.metric("process_resident_memory_bytes")
            ((calls, seconds),) = costs([first])
            with Server(tmp_path, "generator", port=port, host="127.0.0.3") as second:
                second.wait_for("Ready")
                names.hosts.append("127.0.0.3")
                time.sleep(2 * MINUTE)
                (old_calls, old_seconds), (new_calls, new_seconds) = costs([first, second])
                time.sleep(max(0, end - time.monotonic()))
                late = first.metric("process_resident_memory_bytes")
    share = new_calls / (old_calls + new_calls)
    alone, together = seconds / calls, (old_seconds + new_seconds) / (old_calls + new_calls)
    print(f"\n{dict(load.codes)}; memory {early / 2**20:.0f} then {late / 2**20:.0f} MiB")
    print(f"new replica {share:.0%}; CPU a call {alone * 1e3:.1f} then {together * 1e3:.1f} ms")
    assert load.codes.keys() == {"OK", "RESOURCE_EXHAUSTED"}
    assert late < 1.1 * early
    assert 0.4 <= share <= 0.6
    assert together < 1.1 * alone
