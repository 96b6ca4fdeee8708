"""Prints the time, or the emulated instructions, of each model's Rust against its C, as a Markdown table."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path

from measuring import TOSAKA


def cost(tosaka: str, model: Path, language: str, target: str) -> tuple[float, str]:
    """The fastest run, and its unit."""
    command = [tosaka, "bench", str(model), "--json", "--emit", language, "--target", target]
    answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    if "emulated_instructions" in answer:
        return answer["emulated_instructions"] / 1e3, "thousand instructions"
    return answer["min_ns"] / 1e3, "µs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--tosaka", default=TOSAKA)
    parser.add_argument("--target", default="native")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    ratios: list[float] = []
    for model in arguments.models:
        turns = [
            [cost(arguments.tosaka, model, language, arguments.target) for language in ("c", "rust")]
            for _ in range(arguments.rounds)
        ]
        (c, unit), (rust, _) = (min(costs) for costs in zip(*turns, strict=True))
        if not ratios:
            print(f"| Model | C ({unit}) | Rust ({unit}) | Rust over C |\n| --- | --: | --: | --: |")
        ratios.append(rust / c)
        name = model.parent.name if model.stem == "model" else model.stem
        print(f"| {name} | {c:,.1f} | {rust:,.1f} | {rust / c:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


if __name__ == "__main__":
    main()
