"""Prints what models take on microcontrollers as a Markdown table. Instructions are emulated, and are not cycles.

It needs the tools that docs/microcontrollers.md names. Without a PATH it builds the race's five smallest models.
"""

import argparse
import itertools
import json
import os
import shlex
import tempfile
from pathlib import Path

from measuring import TOSAKA
from racing import models
from racing.environment import output_of, run_script

SMALL = ["kws", "vww", "resnet8", "ad01", "sww"]
# For each target: the variable that names its compiler, the prefix of its tools, and its core's flags.
TARGETS = {
    "cortex-m0": ("CC_CORTEX_M", "arm-none-eabi", ["-mcpu=cortex-m0plus"]),
    "cortex-m4": ("CC_CORTEX_M", "arm-none-eabi", ["-mcpu=cortex-m4", "-mfloat-abi=hard"]),
    "cortex-m55": ("CC_CORTEX_M", "arm-none-eabi", ["-mcpu=cortex-m55", "-mfloat-abi=hard"]),
    "rv32imc": ("CC_RISCV", "riscv64-unknown-elf", ["--specs=picolibc.specs", "-march=rv32imc", "-mabi=ilp32"]),
}
GOALS = ["speed", "memory"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a model, or a folder of .tflite files")
    parser.add_argument("--tosaka", default=TOSAKA, help="the program to measure (default: the release build)")
    options = parser.parse_args()
    output_of(options.tosaka, "--help")
    chosen = models.found_in(options.paths, None) if options.paths else models.standard(SMALL)

    print("| Model | Target | Goal | Instructions | Per MAC | RAM (B) | Stack (B) | Code (B) | Weights (B) |")
    print("| --- | --- | --- | --: | --: | --: | --: | --: | --: |")
    for model, target, goal in itertools.product(chosen, TARGETS, GOALS):
        cells = [model.name, target, goal, *figures(options.tosaka, model.file, target, goal)]
        print(f"| {' | '.join(cells)} |", flush=True)


def figures(tosaka: str, model: Path, target: str, goal: str) -> list[str]:
    arguments = [str(model), "--target", target, "--optimize", goal]
    bench = json.loads(output_of(tosaka, "bench", *arguments, "--json"))
    instructions, macs = bench["emulated_instructions"], bench["macs"]
    sizes = [bench["ram_bytes"], bench["stack_bytes"], code_bytes(tosaka, arguments, target), bench["weight_bytes"]]
    return [f"{instructions:,}", f"{instructions / macs:.2f}" if macs else "", *(f"{size:,}" for size in sizes)]


def code_bytes(tosaka: str, arguments: list[str], target: str) -> int:
    """All that the object file puts in flash, but for the weights."""
    variable, tools, core = TARGETS[target]
    cc, *flags = shlex.split(os.environ.get(variable, "").strip() or f"{tools}-gcc")
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(folder, "model.c"), Path(folder, "model.o")
        output_of(tosaka, "compile", *arguments, "-o", folder, "--weights-section", ".weights")
        output_of(cc, "-O2", *core, *flags, "-c", source, "-o", built)
        sections = [line.split() for line in output_of(f"{tools}-size", "-A", built).splitlines()]
    return sum(int(words[1]) for words in sections if words and words[0].startswith((".text", ".rodata", ".srodata")))


if __name__ == "__main__":
    run_script(main)
