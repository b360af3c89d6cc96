"""Finding a spaCy model: in a folder, as an installed package, or by a download on first use."""

import asyncio
import hashlib
import importlib.util
import json
import re
import tempfile
from pathlib import Path

from filelock import FileLock

from treegraft_parser.engines.base import first_line
from treegraft_shared.errors import DataLoss, FailedPrecondition, InvalidArgument, Unavailable
from treegraft_shared.folders import cache_folder

_CHANNEL = "conda-forge"
_VERSIONS = "3.8.*"
_MODEL_NAME = re.compile(r"[a-z]{2,3}_(core|dep)_[a-z]+_(sm|md|lg|trf)")


def locate_model(requested: str, default: str) -> str:
    """What to hand to ``spacy.load``. Only the setting, ``default``, may name a folder."""
    if not _MODEL_NAME.fullmatch(default):
        folder = _model_folder(Path(default))
        meta = json.loads((folder / "meta.json").read_bytes())
        if requested in ("", f"{meta['lang']}_{meta['name']}"):
            return str(folder)
    name = requested or default
    if not _MODEL_NAME.fullmatch(name):
        raise InvalidArgument(
            f'"{name}" is not the name of a spaCy model, such as en_core_web_sm. '
            "To use a folder, set TREEGRAFT_SPACY_MODEL.",
            "UNKNOWN_MODEL",
        )
    if importlib.util.find_spec(name):
        return name
    folder = cache_folder() / "spacy" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _download(name, folder)
    return str(folder)


def _model_folder(folder: Path) -> Path:
    """The folder itself or, in an unpacked package, the one inside it that holds the model."""
    for config in (folder / "config.cfg", *folder.glob("*/config.cfg")):
        if config.exists():
            return config.parent
    raise FailedPrecondition(
        f"{folder} holds no spaCy model. Set TREEGRAFT_SPACY_MODEL to a model's name or folder.",
        "UNKNOWN_MODEL",
    )


def _download(name: str, folder: Path) -> None:
    from rattler.package_streaming import extract

    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        archive, unpacked = Path(scratch, "model.conda"), Path(scratch, "model")
        try:
            asyncio.run(_download_archive(name, archive))
        except (InvalidArgument, DataLoss):
            raise
        except Exception as error:
            # py-rattler's network errors share no base class.
            raise Unavailable(
                f"Could not download the spaCy model {name} from {_CHANNEL} "
                f"({first_line(error)}). Check the network, install the model as a "
                "package, or set TREEGRAFT_SPACY_MODEL to its folder.",
                "MODEL_DOWNLOAD_FAILED",
            ) from error
        extract(archive, unpacked)
        _model_folder(unpacked / "site-packages" / name).rename(folder)


async def _download_archive(name: str, archive: Path) -> None:
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_to_writer
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(f"Fetching the parser model {name}", total=None)
        gateway = Gateway(cache_dir=archive.parent / "index")
        spec = f"spacy-model-{name} {_VERSIONS}"
        found = await gateway.query([_CHANNEL], ["noarch"], [spec], recursive=False)
        records = [r for channel in found for r in channel if r.file_name.endswith(".conda")]
        if not records:
            raise InvalidArgument(
                f"{_CHANNEL} has no spaCy model {name}. Install it as a package.", "UNKNOWN_MODEL"
            )
        record = max(records, key=lambda record: (record.version, record.build_number))
        bar.update(task, total=record.size)
        digest = hashlib.sha256()
        with archive.open("wb") as file:

            class Writer:
                def write(self, chunk: bytes) -> None:
                    digest.update(chunk)
                    bar.advance(task, file.write(chunk))

            await download_to_writer(Client(), record.url, Writer())
    if digest.digest() != record.sha256:
        raise DataLoss(f"The download of {name} was damaged. Try again.", "MODEL_DOWNLOAD_FAILED")
