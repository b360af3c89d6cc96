"""Install programs from conda-forge into a folder, for linting and for tests.

python scripts/tools.py FOLDER PACKAGE...
"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def install_tools(folder: Path, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=folder.resolve(), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_tools(Path(sys.argv[1]), sys.argv[2:]))
    # rattler's threads now and then abort an interpreter that is shutting down.
    os._exit(0)
