"""Checks the cost model against the measured time of every kernel of some models, as Markdown tables.

Only the order and the ratios of estimates matter to the optimiser. So times are divided by the one rate, in
nanoseconds per estimated cycle, that fits all kernels best, and a ratio of 1 is a kernel at that rate.
An emulated target has counts of instructions in place of times, and they are held against the estimates as they are.
"""

import argparse
import json
import math
import statistics
import subprocess
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from measuring import TOSAKA

# A shorter time is mostly the error of reading the clock.
SHORTEST_NS = 50
NEAR = 1.5


class Kernel(NamedTuple):
    model: str
    kind: str
    shapes: str
    # Or instructions, if it was counted.
    time_ns: float
    cycles: float
    is_counted: bool

    @property
    def rate(self) -> float:
        return self.time_ns / self.cycles


def kernels_of(tosaka: str, model: Path, target: str) -> list[Kernel]:
    command = [tosaka, "bench", str(model), "--target", target, "--per-layer", "--json"]
    result = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return [
        Kernel(
            model.parent.name if model.stem == "model" else model.stem,
            " ".join(filter(None, [layer["method"] or layer["kind"], layer["arithmetic"]])),
            f"{', '.join(layer['inputs'])} → {layer['output']}",
            layer.get("emulated_instructions") or layer["time_ns"],
            layer["estimated_cycles"] * layer["calls"],
            "emulated_instructions" in layer,
        )
        for layer in json.loads(result.stdout)["layers"]
        if (layer.get("emulated_instructions") or layer.get("time_ns", 0) >= SHORTEST_NS) and layer["estimated_cycles"] * layer["calls"] > 0
    ]


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their places."""
    places: dict[float, float] = {}
    for value, ties in groupby(enumerate(sorted(values)), key=lambda pair: pair[1]):
        places[value] = statistics.fmean(place for place, _ in ties)
    return [places[value] for value in values]


def rank_correlation(kernels: list[Kernel]) -> str:
    try:
        times, cycles = ranks([kernel.time_ns for kernel in kernels]), ranks([kernel.cycles for kernel in kernels])
        return f"{statistics.correlation(times, cycles):.2f}"
    except statistics.StatisticsError:
        return ""


def row(name: str, kernels: list[Kernel], rate: float, total_ns: float) -> str:
    ratios = sorted(kernel.rate / rate for kernel in kernels)
    spread = [f"{ratios[len(ratios) * percent // 100]:.2f}" for percent in (10, 50, 90)]
    share = f"{sum(kernel.time_ns for kernel in kernels) / total_ns:.0%}"
    near = f"{sum(1 / NEAR <= ratio <= NEAR for ratio in ratios) / len(ratios):.0%}"
    return f"| {' | '.join([name, str(len(kernels)), share, rank_correlation(kernels), *spread, near])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--tosaka", default=TOSAKA)
    parser.add_argument("--target", default="native")
    parser.add_argument("--worst", type=int, default=10, help="how many of the worst estimates to list")
    arguments = parser.parse_args()
    kernels = [kernel for model in arguments.models for kernel in kernels_of(arguments.tosaka, model, arguments.target)]
    if not kernels:
        raise SystemExit("no kernel takes long enough to be timed")
    rate = 1.0 if kernels[0].is_counted else statistics.median(kernel.rate for kernel in kernels)
    total_ns = sum(kernel.time_ns for kernel in kernels)
    by_kind = defaultdict(list)
    for kernel in kernels:
        by_kind[kernel.kind].append(kernel)

    if not kernels[0].is_counted:
        print(f"An estimated cycle takes {rate:.3f} ns in the median. Ratios are measured over estimated at that rate.\n")
    print(f"| Kernel | Count | Time | Rank correlation | Ratio, 10% | Median | 90% | Within {NEAR} times |\n| --- |" + " --: |" * 7)
    for name, group in [*sorted(by_kind.items()), ("all", kernels)]:
        print(row(name, group, rate, total_ns))
    if arguments.worst > 0:
        unit = "Instructions (thousands)" if kernels[0].is_counted else "Time (µs)"
        print(f"\n| Model | Kernel | Shapes | {unit} | Ratio |\n| --- | --- | --- | --: | --: |")
    for kernel in sorted(kernels, key=lambda kernel: -abs(math.log(kernel.rate / rate)))[: arguments.worst]:
        cells = [kernel.model, kernel.kind, kernel.shapes, f"{kernel.time_ns / 1e3:.2f}", f"{kernel.rate / rate:.2f}"]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
