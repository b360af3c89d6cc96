"""The programs in docs/api.md, run against a real server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from tests.programs import program

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()

RUNNERS = {
    "bash": lambda: ["sh"],
    "python": lambda: [sys.executable],
    "php": lambda: [program("php")],
    "js": lambda: [program("node"), "--input-type=module"],
}


@pytest.mark.parametrize("language", RUNNERS)
def test_an_example_prints_its_five_sentences(server, language):
    (source,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    variables = {"TREEGRAFT_URL": server.url, "TREEGRAFT_SERVER": server.address}
    environment = os.environ | variables | {"TREEGRAFT_API_KEY": "any", "no_proxy": "127.0.0.1"}
    output = subprocess.check_output(RUNNERS[language](), input=source, env=environment, text=True)
    assert output.lower().count("umbrella") >= 5
