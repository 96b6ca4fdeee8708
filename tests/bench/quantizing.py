"""Holds `tosaka quantize` against TFLite's quantizer, and prints a Markdown table.

A FOLDER has a float `model.mlir`, `model.tflite` or `model.onnx` with one output, the stacked samples `calibration.npy`
and `eval.npy`, or `.npz` for several inputs, and perhaps `baseline_int8.tflite`, which TFLite made from the same
calibration. Without a folder, the race's smaller architectures are built. Flags after `--` go to `tosaka quantize`.
"""

import argparse
import array
import json
import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import TOSAKA, measure
from racing import models
from racing.environment import Failure, output_of, run_script

ARCHITECTURES = ["kws", "vww", "resnet8", "ad01", "mobilenet_v3_small", "unet", "fsrcnn", "dcgan", "transformer"]


def main() -> None:
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--tosaka", default=TOSAKA, help="the program to measure (default: the release build)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each model is timed; 0 leaves speed out")
    options = parser.parse_args(sys.argv[1:end])
    output_of(options.tosaka, "--help")
    folders = options.folders or models.in_float(ARCHITECTURES)

    print("| Model | tosaka (dB) | TFLite (dB) | Gain (dB) | Quantizing (s) | Peak memory (MiB) | Time over TFLite's |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for folder in folders:
        with tempfile.TemporaryDirectory() as work:
            # No build comes from an earlier run.
            os.environ["XDG_CACHE_HOME"] = work
            cells = figures(options.tosaka, folder, Path(work), options.rounds, sys.argv[end + 1 :])
        print(f"| {folder.name} | {' | '.join(cells)} |", flush=True)


def figures(tosaka: str, folder: Path, work: Path, rounds: int, flags: list[str]) -> list[str]:
    def find(stem: str, *extensions: str) -> Path:
        for extension in extensions:
            if (path := folder / f"{stem}.{extension}").exists():
                return path
        raise Failure(f"{folder} has no {stem} as any of {', '.join(extensions)}")

    source, ours, theirs = find("model", "mlir", "tflite", "onnx"), work / "int8.mlir", folder / "baseline_int8.tflite"
    samples, unseen = (find(stem, "npy", "npz") for stem in ("calibration", "eval"))
    cost = measure([tosaka, "quantize", str(source), "--batch=1", f"--calibration={samples}", f"-o={ours}", *flags])

    def outputs(model: Path) -> array.array:
        output_of(tosaka, "run", model, "--batch=1", "--real", "-i", unseen, "-o", work / "out.npy")
        return floats_of(work / "out.npy")

    def time(model: Path) -> float:
        return json.loads(output_of(tosaka, "bench", model, "--batch=1", "--json"))["min_ns"]

    exact = outputs(source)
    own, costs = decibels(exact, outputs(ours)), [f"{cost.wall_ms / 1e3:.1f}", f"{cost.peak_mib:.0f}"]
    if not theirs.exists():
        return [f"{own:.1f}", "", "", *costs, ""]
    other = decibels(exact, outputs(theirs))
    ratios = [time(ours) / time(theirs) for _ in range(rounds)]
    speed = f"{statistics.median(ratios):.2f}" if ratios else ""
    return [f"{own:.1f}", f"{other:.1f}", f"{own - other:+.1f}", *costs, speed]


def floats_of(npy: Path) -> array.array:
    """The elements of a float32 array as tosaka writes it."""
    data = npy.read_bytes()
    return array.array("f", data[10 + int.from_bytes(data[8:10], "little") :])


def decibels(exact: array.array, copy: array.array) -> float:
    noise = math.fsum((a - b) ** 2 for a, b in zip(exact, copy, strict=True))
    return 10 * math.log10(math.fsum(a * a for a in exact) / noise) if noise else math.inf


if __name__ == "__main__":
    run_script(main)
