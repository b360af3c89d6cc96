"""The Dockerfile's steps, run in a clean folder, since building the image needs an engine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def build(folder):
    """Run the first stage with /opt moved into `folder`, and return its variables."""
    stage = (ROOT / "deploy" / "Dockerfile").read_text().split("\nFROM ")[1]
    variables = {name: value for name, value in os.environ.items() if "TREEGRAFT" not in name}
    variables["PATH"] = f"{Path(sys.base_prefix, 'bin')}:{os.defpath}"
    for line in stage.replace("/opt/", f"{folder}/").splitlines()[1:]:
        word, _, rest = line.partition(" ")
        if word == "ENV":
            name, _, value = rest.partition("=")
            variables[name] = value.replace("$PATH", variables["PATH"])
        elif word == "WORKDIR":
            source = Path(rest)
        elif word == "COPY":
            ignored = (ROOT / "deploy" / "Dockerfile.dockerignore").read_text().split()
            kept = [pattern[1:] for pattern in ignored if pattern.startswith("!")]
            for name in subprocess.check_output(
                ["git", "ls-files", *kept], cwd=ROOT, text=True
            ).splitlines():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, source / name)
        elif word == "RUN":
            subprocess.run(rest, shell=True, cwd=source, env=variables, check=True)
        else:
            assert word in ("", "#")
    shutil.rmtree(source)
    return variables


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_the_image_runs_the_tour_with_no_compiling_and_no_writing_to_itself(tmp_path):
    variables = build(tmp_path / "opt")
    image, scratch = tmp_path / "opt" / "treegraft", tmp_path / "tmp"
    scratch.mkdir()
    before = files(image)
    variables |= {"TMPDIR": str(scratch), "HOME": str(scratch)}
    tour = ["sh", image / "start.sh", "sh", ROOT / "deploy" / "warm.sh"]
    assert "umbrella" in subprocess.check_output(tour, env=variables, text=True).splitlines()[-1]
    assert files(image) == before
    added = files(scratch / "treegraft-cache") - files(image / "cache")
    assert [path for path in added if path.parts[0] != "slots"] == []
