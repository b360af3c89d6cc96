"""Rules on disk. A model stores its counts, which are a tenth of the size and can be added to.

The rules are built from them on first use, and mapped into memory from the cache folder after
that. They are numbers only, and hold no word.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from treegraft_generator.grammar.rules import Rules
from treegraft_generator.spinedep.counts import Counts
from treegraft_generator.spinedep.smoothing import Grammar, build_grammar
from treegraft_shared.folders import cache_folder

KEPT = 8  # the most grammars in the cache folder
CACHED_FROM_BYTES = 200_000  # smaller counts are built in a fraction of a second
_UNUSABLE = (OSError, ValueError, EOFError)


def compiled_grammar(digest: str, counts: Callable[[], bytes]) -> Grammar:
    """The grammar of the stored counts that have this checksum."""
    folder = cache_folder() / "grammars" / f"{digest[:24]}-{_code_digest()}"
    with suppress(*_UNUSABLE):
        return _mapped(folder)
    data = counts()
    # A cache folder that is full or read-only costs time and memory, and nothing else.
    with suppress(*_UNUSABLE):
        if len(data) >= CACHED_FROM_BYTES:
            return _built_elsewhere(data, folder)
    return build_grammar(Counts.from_bytes(data))


def _built_elsewhere(data: bytes, folder: Path) -> Grammar:
    """Building takes six times the rules' memory, which a serving process would not give back."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent.with_suffix(".lock")):
        with suppress(*_UNUSABLE):
            return _mapped(folder)
        shutil.rmtree(folder, ignore_errors=True)
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        subprocess.run(command, input=data, capture_output=True, check=False)
        return _mapped(folder)


def _mapped(folder: Path) -> Grammar:
    def array(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

    grammar = Grammar(Rules(*map(array, Rules._fields)), *map(array, Grammar._fields[1:]))
    with suppress(OSError):
        folder.touch()
    return grammar


def _write(grammar: Grammar, folder: Path) -> None:
    for old in sorted(folder.parent.iterdir(), key=os.path.getmtime, reverse=True)[KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    arrays = grammar._asdict()
    arrays |= arrays.pop("rules")._asdict()
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for name, array in arrays.items():
            with (draft / f"{name}.npy").open("wb") as file:
                np.save(file, array)
                file.flush()
                os.fsync(file.fileno())  # the kernels trust every index in it
        draft.rename(folder)


@cache
def _code_digest() -> str:
    """Another version of the code may build other rules from the same counts."""
    here = Path(__file__).parent
    sources = [here / f"{name}.py" for name in ("smoothing", "mixing", "sequences")]
    sources.append(here.parent / "grammar" / "rules.py")
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]


if __name__ == "__main__":
    _write(build_grammar(Counts.from_bytes(sys.stdin.buffer.read())), Path(sys.argv[1]))
