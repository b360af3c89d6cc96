"""Installs outside the checkout. `.ci/run` does the wheel's."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["git", "lowest"])
def test_an_install_writes_worksheets_and_trains_a_classifier(source):
    subprocess.run(["sh", ROOT / "scripts" / "check_install.sh", source], check=True)


def test_make_run_needs_only_a_fresh_clone(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    variables = {name: value for name, value in os.environ.items() if "TREEGRAFT" not in name}
    variables["TREEGRAFT_CACHE"] = str(tmp_path / "cache")
    printed = subprocess.check_output(
        ["make", "--silent", "run"], cwd=tmp_path / "clone", env=variables, text=True
    )
    assert all("umbrella" in line for line in printed.splitlines()[-10:])
