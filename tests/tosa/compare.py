#!/usr/bin/env python3
"""Compares tosaka with Arm's TOSA reference model, on the programs of tests/cases and on random ones.

    compare.py [NAME...] [--seeds 0..2] [--stress plain,extremes] [-- FLAGS FOR TOSAKA RUN]

It needs the packages of requirements.txt. Integers must be equal, and floats close. Inputs for which the reference
calls the result unpredictable are counted and skipped, and so are cases that go beyond what it runs. Without names,
the check also fails if some op of TOSA 1.0 was never compared.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import reference
from makers import MAKERS
from sketch import STRESSES, Sketch, Tensor

ROOT = Path(__file__).resolve().parent.parent.parent
CASES = ROOT / "tests" / "cases"
# The ops of TOSA 1.0 that the reference model has no answer for.
UNSUPPORTED = {"custom"}
TOLERANCES = {"float16": 4e-3, "float32": 2e-5}
# The error of these ops follows the size of their terms, and not of each result.
SUMS = {"avg_pool2d", "conv2d", "conv3d", "depthwise_conv2d", "fft2d", "matmul", "reduce_sum", "resize", "rfft2d",
        "transpose_conv2d"}


class Mismatch(Exception):
    """tosaka fails, or gives another answer than the reference."""


@dataclass
class Program:
    # What tosaka runs, and the same in the syntax that the reference reads.
    path: Path
    text: str
    inputs: list[Tensor]

    @property
    def ops(self) -> set[str]:
        return set(re.findall(r'"tosa\.(\w+)"', self.text))


@dataclass
class Outcome:
    equal: int = 0
    unpredictable: int = 0
    refusal: str = ""
    faults: list[str] = field(default_factory=list)
    ops: set[str] = field(default_factory=set)


def tosaka(options: argparse.Namespace, *arguments: str) -> str:
    done = subprocess.run([options.tosaka, *arguments], capture_output=True, text=True,
                          timeout=reference.TIMEOUT_SECONDS, check=False)
    if done.returncode:
        raise Mismatch(f"status {done.returncode}: {' '.join(done.stderr.split())[:240]}")
    return done.stdout


def read_case(options: argparse.Namespace, name: str) -> Program:
    """The reference needs plain TOSA 1.0 with static shapes, which `opt` makes without optimising."""
    path = CASES / name
    entry = ["--function=main"] if "@main(" in path.read_text() else []
    text = tosaka(options, "opt", str(path), "--no-saturate", "--syntax", "generic", *entry)
    # The entry function is the only one left, but may have another name.
    text, signature = re.sub(r'sym_name = "[^"]*"(?=, function_type)', 'sym_name = "main"', text), "function_type = ("
    inputs = []
    for ty in re.findall(r"tensor<(\w+)>", text.partition(signature)[2].partition(")")[0]):
        *extents, element = ty.split("x")
        inputs.append(Tensor(tuple(map(int, extents)), element, (-8, 8) if element[0] == "f" else None))
    return Program(path, text, inputs)


def make_program(name: str, random: np.random.Generator, work: Path) -> Program:
    sketch = Sketch(random)
    text = sketch.text(MAKERS[name](sketch))
    (work / "model.mlir").write_text(text)
    return Program(work / "model.mlir", text, sketch.inputs)


def require_same(got: np.ndarray, want: np.ndarray, ops: set[str]) -> None:
    got = reference.signless(got)
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        raise Mismatch(f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}")
    if want.dtype.kind == "f":
        tolerance, wide = TOLERANCES[want.dtype.name], want.astype(float)
        size = np.abs(wide[np.isfinite(wide)]).max(initial=0) if ops & SUMS else 0
        # Subnormal results may be flushed to zero, and the reference's tanh loses its relative accuracy near zero.
        info = np.finfo(want.dtype)
        slack = max(tolerance * size, float(info.eps if "tanh" in ops else info.tiny))
        wrong = ~np.isclose(got.astype(float), wide, tolerance, slack, equal_nan=True)
    else:
        wrong = got != want
    if wrong.any():
        first = int(np.flatnonzero(wrong)[0])
        raise Mismatch(f"{wrong.sum()} of {want.size} {want.dtype} differ; "
                       f"[{first}] is {got.flat[first]}, expected {want.flat[first]}")


def compare(options: argparse.Namespace, program: Program, graph: reference.Graph, inputs: list[np.ndarray]) -> None:
    want = graph.run(inputs)
    outputs = [graph.folder / f"output_{index}.npy" for index in range(len(want))]
    arguments = [f"--output={path}" for path in outputs]
    for index, values in enumerate(inputs):
        np.save(graph.folder / f"input_{index}.npy", values)
        arguments.append(f"--input={graph.folder}/input_{index}.npy")
    tosaka(options, "run", str(program.path), *arguments, *options.flags)
    for path, values in zip(outputs, want):
        require_same(np.load(path), values, program.ops)


def compare_written(options: argparse.Namespace, program: Program, graph: reference.Graph) -> None:
    """The reference must give the same answers for the optimised program, in the file that tosaka writes."""
    inputs = [ty.draw(np.random.default_rng(index), "plain") for index, ty in enumerate(program.inputs)]
    try:
        want = graph.run(inputs)
    except reference.Unpredictable:
        return
    tosaka(options, "opt", str(program.path), f"--output={graph.folder}/written.tosa")
    try:
        got = reference.Graph(graph.folder / "written.tosa").run(inputs)
    except (reference.Refused, reference.Unpredictable) as refusal:
        raise Mismatch(f"the reference does not run the written file: {refusal!r}") from refusal
    for values, expected in zip(got, want, strict=True):
        require_same(values, expected, program.ops)


def check(options: argparse.Namespace, name: str, seed: int, work: Path) -> Outcome:
    outcome, key = Outcome(), [zlib.crc32(name.encode()), seed]
    try:
        program = make_program(name, np.random.default_rng(key), work) if name in MAKERS else read_case(options, name)
        graph = reference.translate(program.text, work)
        for stress in options.stresses:
            random = np.random.default_rng([*key, 1 + STRESSES.index(stress)])
            try:
                compare(options, program, graph, [ty.draw(random, stress) for ty in program.inputs])
            except reference.Unpredictable:
                outcome.unpredictable += 1
            except Mismatch as fault:
                outcome.faults.append(f"{stress}: {fault}")
            else:
                outcome.equal += 1
                outcome.ops = program.ops
        compare_written(options, program, graph)
    except reference.Refused as refusal:
        # A case may use tosaka's extensions, but a maker must write valid TOSA.
        if name in MAKERS:
            outcome.faults.append(f"the reference refuses it: {refusal}")
        else:
            outcome.refusal = str(refusal)
    except (Mismatch, subprocess.TimeoutExpired) as fault:
        outcome.faults.append(str(fault))
    return outcome


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="starts of names, such as rescale, cast/f32 or ops/conv [default: all]")
    parser.add_argument("--tosaka", default=str(ROOT / "target" / "release" / "tosaka"))
    parser.add_argument("--seeds", default="0..2", help="a range, or a list such as 3,7; cases take only the first")
    parser.add_argument("--stress", default=",".join(STRESSES), help="some of %(default)s")
    parser.add_argument("--work", type=Path, help="leave each program's files in a folder under this one")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:split])
    options.flags = words[split + 1:] or ["--interpret"]
    first, is_range, end = options.seeds.partition("..")
    seeds = range(int(first), int(end)) if is_range else [int(seed) for seed in first.split(",")]
    options.stresses = options.stress.split(",")
    if not set(options.stresses) <= set(STRESSES):
        parser.error(f"the stresses are {', '.join(STRESSES)}")
    cases = sorted(path.relative_to(CASES).as_posix() for path in CASES.rglob("*.mlir") if path.parent.name != "errors")
    programs = [(name, seed) for name in cases for seed in seeds[:1]] + [(name, seed) for name in MAKERS for seed in seeds]
    options.programs = [(name, seed) for name, seed in programs if name.startswith(tuple(options.names) or "")]
    if not options.programs:
        parser.error("no program has such a name and seed")
    return options


def main() -> int:
    options = parse_options()

    def check_in_folder(program: tuple[str, int]) -> Outcome:
        name, seed = program
        with tempfile.TemporaryDirectory() as temporary:
            work = options.work / name / str(seed) if options.work else Path(temporary)
            work.mkdir(parents=True, exist_ok=True)
            return check(options, name, seed, work)

    totals, covered = Counter[str](), Counter[str]()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (name, seed), outcome in zip(options.programs, pool.map(check_in_folder, options.programs)):
            for fault in outcome.faults:
                print(f"FAIL {name} {seed} {fault}", flush=True)
            if outcome.refusal:
                print(f"skipped {name}: {outcome.refusal}", flush=True)
            elif not outcome.equal and not outcome.faults:
                print(f"skipped {name} {seed}: every input is unpredictable", flush=True)
            totals.update(equal=outcome.equal, unpredictable=outcome.unpredictable, failed=len(outcome.faults),
                          refused=bool(outcome.refusal))
            covered.update(dict.fromkeys(outcome.ops, outcome.equal))

    print(f"covered {len(covered)} ops:", ", ".join(f"{op} ({runs})" for op, runs in sorted(covered.items())))
    missing = set() if options.names else reference.ops() - UNSUPPORTED - set(covered)
    if missing:
        print(f"FAIL never compared: {', '.join(sorted(missing))}")
    print(f"{len(options.programs)} programs, of which the reference refuses {totals['refused']}: {totals['equal']} runs "
          f"passed, {totals['failed']} failed, {totals['unpredictable']} skipped as unpredictable")
    return 1 if totals["failed"] or missing or not totals["equal"] else 0


if __name__ == "__main__":
    sys.exit(main())
