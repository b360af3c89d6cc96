"""Programs that tests need, installed in .tools/ on first use."""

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
}
# conda-forge's prometheus has no promtool, so these come from Debian.
DEBIAN = {"prometheus": "prometheus", "promtool": "prometheus"}


def program(name):
    """The path of a program, such as "minio", "node" or "php"."""
    package = (PACKAGES | DEBIAN).get(name, name)
    folder = ROOT / ".tools" / package
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            if name in DEBIAN:
                subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
                subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
            else:
                installer = ROOT / "scripts" / "tools.py"
                subprocess.run([sys.executable, installer, folder, package], check=True)
            (folder / "installed").touch()
    return str(folder / ("usr/bin" if name in DEBIAN else "bin") / name)
