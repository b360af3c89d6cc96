"""The shell blocks of each page, run in order in an empty folder with an empty store."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = {
    page.name: "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


@pytest.mark.parametrize("page", [page for page, script in SCRIPTS.items() if script])
def test_a_pages_commands_run_as_written(page, examples, store, tmp_path):
    shutil.copytree(examples, tmp_path / "examples")
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-exc", SCRIPTS[page]],
        cwd=tmp_path,
        env=os.environ | variables | {"TREEGRAFT_STORE": str(store)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr[-3000:]
