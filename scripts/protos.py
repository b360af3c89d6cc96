"""Compile protos/ into the stubs in client/treegraft/v1, or lint them and check those stubs.

python scripts/protos.py [--check BUF]
"""

import argparse
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

from google.longrunning import operations_proto_pb2
from google.protobuf import descriptor_pb2

ROOT = Path(__file__).resolve().parent.parent
STUBS = Path("treegraft", "v1")


def compile_protos(output: Path) -> None:
    """Write the stubs, and a descriptor set for buf, under `output`."""
    longrunning = Path(operations_proto_pb2.__file__).parent
    plugins = Path(sysconfig.get_path("scripts"))
    protos = sorted((ROOT / "protos" / STUBS).glob("*.proto"))
    command = [
        *(sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"),
        # The package ships this file under another name than the one that it is imported by.
        f"-Igoogle/longrunning/operations.proto={longrunning / 'operations_proto.proto'}",
        f"-I{longrunning.parent.parent}",
        *(f"--plugin={plugins / name}" for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")),
        *(f"--{kind}_out={output}" for kind in ("python", "grpc_python")),
        f"--mypy_out=quiet,relax_strict_optional_primitives:{output}",
        f"--mypy_grpc_out=quiet:{output}",
        *("--include_imports", "--include_source_info", f"-o{output / 'image.binpb'}"),
    ]
    if subprocess.run([*command, *map(str, protos)]).returncode:
        sys.exit("The protos do not compile.")
    for proto in protos:
        if "\nservice " not in proto.read_text():
            for unused in (output / STUBS).glob(f"{proto.stem}_pb2_grpc.*"):
                unused.unlink()
    image = descriptor_pb2.FileDescriptorSet.FromString((output / "image.binpb").read_bytes())
    text = json.dumps(dict(sorted(comments(image))), indent=1, ensure_ascii=False)
    (output / STUBS / "comments.json").write_text(text + "\n", encoding="utf-8")


def comments(image: descriptor_pb2.FileDescriptorSet) -> Iterator[tuple[str, str]]:
    """Each commented definition's full name and comment, which the stubs lack and OpenAPI shows."""
    for file in image.file:
        for location in file.source_code_info.location if file.package == "treegraft.v1" else ():
            # 4, 5 and 6 are a file's messages, enums and services.
            defined = location.leading_comments and location.path[0] in (4, 5, 6)
            if defined and len(location.path) % 2 == 0:
                part, names = file, [file.package]
                for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                    part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
                    names.append(part.name)
                yield ".".join(names), " ".join(location.leading_comments.split())


def changed_stubs(output: Path) -> list[Path]:
    """The files in `output` that differ from the committed ones."""
    return [
        fresh
        for fresh in sorted((output / STUBS).iterdir())
        if not (old := ROOT / "client" / STUBS / fresh.name).exists()
        or old.read_bytes() != fresh.read_bytes()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", metavar="BUF", help="the buf program; nothing is written")
    buf = parser.parse_args().check
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder)
        compile_protos(output)
        changed = changed_stubs(output)
        if not buf:
            for fresh in changed:
                shutil.copy(fresh, ROOT / "client" / STUBS)
            return
        if changed:
            sys.exit(f"Run `make protos`. Out of date: {', '.join(p.name for p in changed)}")
        config = ROOT / "protos" / "buf.yaml"
        lint = [buf, "lint", output / "image.binpb", "--path", "treegraft", "--config", config]
        sys.exit(subprocess.run(lint).returncode)


if __name__ == "__main__":
    main()
