import json
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import yaml
from google.longrunning import operations_proto_pb2 as pb
from tests.acceptance.operations.load import Load, sentences
from tests.programs import program
from tests.servers import Daemon, answers, free_port, http, until

from treegraft import Treegraft, TreegraftError

MONITORING = Path(__file__).parents[3] / "deploy" / "monitoring"


def test_each_alert_is_quiet_and_then_fires():
    promtool = program("promtool")
    subprocess.run([promtool, "test", "rules", MONITORING / "alerts.test.yaml"], check=True)


def test_the_scrape_job_is_valid(tmp_path):
    config = yaml.safe_load((MONITORING / "scrape.yaml").read_text())
    # Debian builds Prometheus without its discovery of pods.
    del config["scrape_configs"][0]["kubernetes_sd_configs"]
    (tmp_path / "scrape.yaml").write_text(yaml.safe_dump(config))
    check = [program("promtool"), "check", "config", "--syntax-only", tmp_path / "scrape.yaml"]
    subprocess.run(check, check=True)


def mixed(tg, generator):
    sentences(tg, generator)
    tg.predict("essays", ["Too short.", "Yesterday I have gone to the house of my aunt. " * 9])
    with suppress(TreegraftError):
        tg.get_generator("absent")


def test_every_dashboard_query_has_data_under_load(deployment, keys, examples, tmp_path):
    targets = [server.url.removeprefix("http://") for server in deployment.values()]
    scrape = {"job_name": "treegraft", "static_configs": [{"targets": targets}]}
    config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [scrape]}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    address, gateway = f"127.0.0.1:{free_port()}", deployment["gateway"].address
    flags = [f"--config.file={tmp_path}/config.yaml", f"--storage.tsdb.path={tmp_path}/data"]
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    queries = {t["expr"].replace("$__rate_interval", "30s") for p in panels for t in p["targets"]}
    # These may rightly be zero.
    calm = ("queue_depth", "workers_lost")

    def has_data(query):
        _, body, _ = http(f"http://{address}/api/v1/query?{urlencode({'query': query})}")
        values = [float(series["value"][1]) for series in body["data"]["result"]]
        return any(math.isfinite(v) and (v > 0 or any(c in query for c in calm)) for v in values)

    def all_answered():
        queries.difference_update(list(filter(has_data, queries)))
        return not queries

    key = keys.add("watched", "manage")
    with (
        Daemon(tmp_path, program("prometheus"), *flags, f"--web.listen-address={address}"),
        Treegraft(gateway, api_key=key) as tg,
        ThreadPoolExecutor(1) as pool,
    ):
        tg.add_corpus("essays", [examples / "essays.jsonl"])
        tg.train_classifier("essays", "essays")
        until(lambda: answers(f"http://{address}/-/ready"))
        with Load(gateway, 3, mixed, api_key=key) as load:
            options = {"method": "bayesian", "sweeps": 100_000, "plateau": 0}
            pool.submit(tg.induce_grammar, "endless", "essays", **options)
            try:
                with suppress(AssertionError):
                    until(all_answered, 90, pause=2)
            finally:
                for running in tg.operations.ListOperations(pb.ListOperationsRequest()).operations:
                    tg.operations.CancelOperation(pb.CancelOperationRequest(name=running.name))
    assert (queries, load.codes.keys()) == (set(), {"OK"})
