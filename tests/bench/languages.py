"""Prints the time of each model's emitted Rust against that of its emitted C, as a Markdown table."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path

from measuring import TOSAKA


def fastest_us(tosaka: str, model: Path, language: str, target: str) -> float:
    command = [tosaka, "bench", str(model), "--json", "--emit", language, "--target", target]
    return float(json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["min_ns"]) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--tosaka", default=TOSAKA)
    parser.add_argument("--target", default="native")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    print("| Model | C (µs) | Rust (µs) | Rust over C |\n| --- | --: | --: | --: |")
    ratios = []
    for model in arguments.models:
        turns = [
            [fastest_us(arguments.tosaka, model, language, arguments.target) for language in ("c", "rust")]
            for _ in range(arguments.rounds)
        ]
        c, rust = (min(times) for times in zip(*turns, strict=True))
        ratios.append(rust / c)
        name = model.parent.name if model.stem == "model" else model.stem
        print(f"| {name} | {c:,.1f} | {rust:,.1f} | {rust / c:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
