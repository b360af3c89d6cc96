"""Programs that tests need, installed from conda-forge on first use."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parent.parent

# The conda-forge package of each program whose name differs.
PACKAGES = {
    "kube-apiserver": "kubernetes-server",
    "kube-controller-manager": "kubernetes-server",
    "kubectl": "kubernetes-client",
    "minio": "minio-server",
    "node": "nodejs",
    "npm": "nodejs",
    "promtool": "prometheus",
}


def program(name):
    """The path of a program, such as "minio", "node" or "php"."""
    package = PACKAGES.get(name, name)
    folder = ROOT / ".tools" / package
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            installer = ROOT / "scripts" / "tools.py"
            subprocess.run([sys.executable, installer, folder, package], check=True)
            (folder / "installed").touch()
    return str(folder / "bin" / name)
