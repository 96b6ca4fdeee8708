"""The results as Markdown, and their place in the manual."""

import platform
import re
import statistics
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from .chart import bar_chart
from .contest import AVX2, DIRECT, NATIVE, THREADED, Result
from .environment import HERE, Failure, output_of
from .peers import PEERS
from .timing import Entry

DOCS = HERE.parents[2] / "docs"
START, END = "<!-- race.py writes from here -->", "<!-- to here -->"
MEAN = "Geometric mean"


class Column(NamedTuple):
    title: str
    value: Callable[[Result], float | None]
    # Without a format, about three significant digits.
    format: str = ""
    has_mean: bool = True

    def values(self, results: list[Result]) -> list[float | None]:
        """One for each model, and then their mean."""
        values = [self.value(result) for result in results]
        known = [value for value in values if value]
        return [*values, statistics.geometric_mean(known) if known and self.has_mean else None]

    def cell(self, value: float | None) -> str:
        if value is None:
            return "–"
        return format(value, self.format or (",.0f" if value >= 100 else ".1f" if value >= 10 else ".2f"))


def markdown(results: list[Result], cc: list[str], rounds: int, interpreted: bool) -> str:
    # A peak is a bound, so the best of its measurements is the truest.
    peak = max(result.peak_macs_per_second for result in results)
    one_thread = [
        *times_on(1),
        Column("Share of peak", lambda result: result.macs / result.microseconds[NATIVE] * 1e6 / peak, ".0%"),
        time_of(AVX2),
        ratio("Over native", AVX2, NATIVE),
        ratio("From .tflite", DIRECT, NATIVE),
    ]
    two_threads = [*times_on(THREADED.threads), ratio("Against one thread", NATIVE, THREADED)]
    costs = [
        Column("MACs (millions)", lambda result: result.macs / 1e6),
        Column("Arena (KiB)", lambda result: result.arena_bytes / 1024),
        Column("tosaka (s)", lambda result: result.tosaka_seconds),
        Column("C compiler (s)", lambda result: result.cc_seconds),
        Column("Both (s)", lambda result: result.tosaka_seconds + result.cc_seconds),
    ]
    compiler = output_of(*cc, "--version").partition("\n")[0]
    conditions = [
        f"- Machine: {plain(processor())}, with a peak of {peak / 1e9:.0f} billion int8 MACs a second on one thread.",
        f"- tosaka: `{results[0].target}`, built by {plain(compiler)} at `-O2`.",
        (
            f"- Peers: LiteRT {version('ai-edge-litert')} with XNNPACK, ONNX Runtime {version('onnxruntime')}, "
            f"and OpenVINO {version('openvino')}."
        ),
        f"- Times: microseconds for one inference, the median of {rounds} rounds.",
        f"- Outputs: checked on each target and thread count{', and in the interpreter' if interpreted else ''}.",
    ]
    others = [*times_on(1), lead_on(THREADED.threads)._replace(title="On two threads")]
    ranked, unranked = ([result for result in results if result.is_ranked == wanted] for wanted in (True, False))
    tables = {
        "One thread": (ranked, one_thread),
        "Two threads": (ranked, two_threads),
        "Floats, and a transformer of real size": (unranked, others),
        "Size and compile time": (results, [column._replace(has_mean=False) for column in costs]),
    }
    sections = (f"### {title}\n\n{table(rows, columns)}" for title, (rows, columns) in tables.items() if rows)
    return "\n\n".join(["\n".join(conditions), *sections])


def write_docs(text: str, results: list[Result]) -> None:
    results = [result for result in results if result.is_ranked]
    page = DOCS / "benchmarks.md"
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise Failure(f"{page} lacks the lines {START} and {END}")
    title = "How many times as fast as the faster of XNNPACK and OpenVINO"
    names = [*(result.name for result in results), MEAN]
    bars = zip(lead_on(1).values(results), lead_on(THREADED.threads).values(results), strict=True)
    rows = [(name, list(pair)) for name, pair in zip(names, bars, strict=True)]
    (DOCS / "speed.svg").write_text(bar_chart(title, ["One thread", "Two threads"], rows), encoding="utf-8")
    page.write_text(f"{before}{START}\n\n![{title}](speed.svg)\n\n{text}\n\n{END}{after}", encoding="utf-8")


def times_on(threads: int) -> list[Column]:
    return [*(time_of(Entry(runtime, threads)) for runtime in (NATIVE.runtime, *PEERS)), lead_on(threads)]


def time_of(entry: Entry) -> Column:
    return Column(entry.runtime, lambda result: result.microseconds.get(entry), has_mean=False)


def lead_on(threads: int) -> Column:
    def lead(result: Result) -> float | None:
        times = result.microseconds
        # A second thread slows the peers down on small models, and their users would not ask for it.
        peers = [time for entry, time in times.items() if entry.runtime in PEERS and entry.threads <= threads]
        return min(peers) / times[Entry(NATIVE.runtime, threads)] if peers else None

    return Column("Against the faster", lead, ".2f")


def ratio(title: str, over: Entry, under: Entry) -> Column:
    def value(result: Result) -> float | None:
        return result.microseconds[over] / result.microseconds[under] if over in result.microseconds else None

    return Column(title, value, ".2f")


def table(results: list[Result], columns: list[Column]) -> str:
    """Without the columns that have no value."""
    names = ["Model", "---", *(plain(result.name) for result in results), MEAN]
    cells = [
        [column.title, "--:", *map(column.cell, values), column.cell(mean) if column.has_mean else ""]
        for column in columns
        for *values, mean in [column.values(results)]
        if any(values)
    ]
    rows = list(zip(names, *cells, strict=True))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row[1:]))


def plain(text: str) -> str:
    """Markdown that shows `text` as it is. An underscore inside a word needs no escape."""
    return re.sub(r"[\\`*|<>\[\]&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def processor() -> str:
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", text, re.MULTILINE))
    if len(fields) < 3:
        return platform.processor() or platform.machine()
    kind = "virtual " if " hypervisor" in text else ""
    return f"{kind}{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"
