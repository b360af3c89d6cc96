"""What a chain measures after each sweep, and a plot of it."""

from collections.abc import Iterator, Sequence
from math import ceil, floor, log10
from statistics import fmean
from typing import Any, NamedTuple

TRACE_FILE = "trace.json"

_TITLES = ("Log-likelihood (nats)", "Fragments in use", "Share of proposals accepted")
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_LEFT, _WIDTH, _HEIGHT, _GAP = 96, 600, 150, 56
_MOST_POINTS = 1200


class Trace(NamedTuple):
    log_likelihood: list[float]
    fragments: list[float]
    acceptance: list[float]

    def summary(self) -> dict[str, Any]:
        """The fields of a ChainSummary."""
        return {
            "sweeps": len(self.acceptance),
            "log_likelihood": self.log_likelihood[-1],
            "fragments": int(self.fragments[-1]),
            "acceptance": fmean(self.acceptance[len(self.acceptance) // 2 :]),
        }


def trace_rows(traces: Sequence[Trace]) -> Iterator[tuple[object, ...]]:
    """A header, and a row for each sweep of each chain."""
    yield "chain", "sweep", *Trace._fields
    for chain, trace in enumerate(traces, 1):
        for sweep, (score, size, rate) in enumerate(zip(*trace, strict=True), 1):
            yield chain, sweep, round(score, 3), int(size), round(rate, 6)


def plot(traces: Sequence[Trace]) -> str:
    """An SVG picture with a panel for each measure, and in it a line for each chain."""
    width, height = _LEFT + _WIDTH + 32, len(_TITLES) * (_HEIGHT + _GAP) + _GAP - 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="12">',
        "<title>The sampler's trace</title>",
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for number, (title, lines) in enumerate(zip(_TITLES, zip(*traces, strict=True), strict=True)):
        top = 36 + number * (_HEIGHT + _GAP)
        parts += [f'<g transform="translate({_LEFT} {top})">', *_panel(title, lines), "</g>"]
    label = "Sweep" if len(traces) == 1 else f"Sweep (a line for each of {len(traces)} chains)"
    parts.append(_text(_LEFT + _WIDTH / 2, height - 22, label, "middle"))
    return "\n".join([*parts, "</svg>\n"])


def _panel(title: str, lines: Sequence[Sequence[float]]) -> Iterator[str]:
    sweeps = max(map(len, lines))
    ticks = _ticks(min(map(min, lines)), max(map(max, lines)))

    def x(sweep: float) -> float:
        return _WIDTH * sweep / sweeps

    def y(value: float) -> float:
        return _HEIGHT * (ticks[-1] - value) / (ticks[-1] - ticks[0])

    yield f'<text y="-12" font-weight="bold">{title}</text>'
    for tick in ticks:
        yield f'<path d="M0 {y(tick):.1f}h{_WIDTH}" stroke="#ddd"/>'
        yield _text(-8, y(tick) + 4, f"{tick:,.12g}", "end")
    for tick in _ticks(0, sweeps):
        if tick <= sweeps and tick.is_integer():
            yield _text(x(tick), _HEIGHT + 18, f"{tick:,.0f}", "middle")
    for chain, line in enumerate(lines):
        shown = [*range(0, len(line), ceil(len(line) / _MOST_POINTS)), len(line) - 1]
        points = " ".join(f"{x(i + 1):.1f},{y(line[i]):.1f}" for i in shown)
        yield (
            f'<polyline points="{points}" fill="none" stroke="{_COLOURS[chain % len(_COLOURS)]}" '
            f'stroke-width="1.5" stroke-linecap="round"><title>Chain {chain + 1}</title></polyline>'
        )


def _ticks(low: float, high: float) -> list[float]:
    """About five round numbers that enclose a range."""
    if high - low < 1e-6:
        low -= 1
    unit = 10.0 ** floor(log10((high - low) / 4))
    step = next(unit * k for k in (1, 2, 5, 10) if unit * k * 5 >= high - low)
    return [round(k * step, 12) for k in range(floor(low / step), ceil(high / step - 1e-9) + 1)]


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="#444">{text}</text>'
