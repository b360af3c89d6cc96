"""The npm packages that tests use as independent checkers, installed on first use."""

import json
import os
import subprocess
from pathlib import Path

from filelock import FileLock
from tests.programs import ROOT, program

PACKAGES = {
    "@lumieducation/h5p-server": "10.0.4",
    "axe-core": "4.14.1",
    "gift-pegjs": "1.0.2",
    "mammoth": "1.13.1",
}


def package(name):
    """The folder of one of `PACKAGES`."""
    folder = ROOT / ".tools" / "npm-packages"
    folder.mkdir(parents=True, exist_ok=True)
    wanted, done = json.dumps({"dependencies": PACKAGES}), folder / "installed"
    with FileLock(f"{folder}.lock"):
        if not done.exists() or done.read_text() != wanted:
            npm = Path(program("npm"))
            (folder / "package.json").write_text(wanted)
            subprocess.run(
                [
                    npm,
                    "install",
                    "--no-package-lock",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-fund",
                ],
                cwd=folder,
                env=os.environ | {"PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"},
                check=True,
            )
            done.write_text(wanted)
    return folder / "node_modules" / name


def run_script(script, uses, *arguments):
    """What a script prints, as JSON. Its first argument is the folder of the package it uses."""
    command = [program("node"), script, package(uses), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
