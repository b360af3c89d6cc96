"""The time to export a worksheet in each format, and how it grows with the number of items."""

import time
from itertools import cycle, islice

from tests.generator.exports.samples import plain_items, worksheet

from treegraft.v1.exercises_pb2 import Worksheet
from treegraft_generator.exports import FORMATS, export

SIZES = (20, 200, 2000)


def milliseconds(sheet: Worksheet, format: str, runs: int = 3) -> float:
    """The least CPU time of several runs, the first of which may import the format."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        export(sheet, format)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    sheets = [worksheet(list(islice(cycle(plain_items()), size))) for size in SIZES]
    print(f"{'CPU ms':8}" + "".join(f"{f'{size:,} items':>14}" for size in SIZES))
    for format in FORMATS:
        figures = "".join(f"{milliseconds(sheet, format):14.1f}" for sheet in sheets)
        print(f"{format:8}{figures}", flush=True)


if __name__ == "__main__":
    main()
