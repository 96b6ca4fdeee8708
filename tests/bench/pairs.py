"""Two ways to compile each of some models, side by side in a Markdown table."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

from measuring import TOSAKA


class Cost(NamedTuple):
    amount: float
    unit: str
    weight_bytes: int


def arguments(description: str | None, target: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--tosaka", default=TOSAKA)
    parser.add_argument("--target", default=target)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def cost(tosaka: str, model: Path, flags: list[str]) -> Cost:
    """That of the fastest run."""
    said = subprocess.run([tosaka, "bench", str(model), "--json", *flags], check=True, capture_output=True)
    answer = json.loads(said.stdout)
    if "emulated_instructions" in answer:
        return Cost(answer["emulated_instructions"] / 1e3, "thousand instructions", answer["weight_bytes"])
    return Cost(answer["min_ns"] / 1e3, "µs", answer["weight_bytes"])


def print_table(options: argparse.Namespace, ways: dict[str, list[str]]) -> None:
    """`ways` has the flags of each, by its name. They take turns."""
    first, second = ways
    ratios: list[float] = []
    for model in options.models:
        turns = [[cost(options.tosaka, model, flags) for flags in ways.values()] for _ in range(options.rounds)]
        a, b = (min(costs) for costs in zip(*turns, strict=True))
        if not ratios:
            print(f"| Model | {first} ({a.unit}) | {second} ({b.unit}) | Ratio | Ratio of weights |")
            print("| --- | --: | --: | --: | --: |")
        ratios.append(b.amount / a.amount)
        name = model.parent.name if model.stem == "model" else model.stem
        weights = b.weight_bytes / max(a.weight_bytes, 1)
        print(f"| {name} | {a.amount:,.1f} | {b.amount:,.1f} | {ratios[-1]:.2f} | {weights:.1f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} | |")
