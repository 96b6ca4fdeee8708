#!/usr/bin/env python3
"""Compares tosaka with the reference kernels of LiteRT or TFLite Micro, on small random models.

    compare.py [MAKER...] [--seeds 0..20] [--stress steps,extremes] [--micro] [--save] [-- FLAGS FOR TOSAKA RUN]

It needs the packages of requirements.txt. A model that the runtime refuses is counted and skipped. Where it takes the
model and then fails on its values, tosaka must fail too.
"""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import networks
import numpy as np
import runtimes
from networks.network import MAKERS, STRESSES, Network

HERE = Path(__file__).resolve().parent


@dataclass
class Answer:
    model: bytes
    inputs: list[np.ndarray]
    # The runtime's outputs, or its message.
    want: list[np.ndarray] | str
    is_elementwise: bool
    tolerance: float


def answer(name: str, seed: int, stress: str, micro: bool) -> Answer | str:
    """The model with its inputs and the runtime's outputs, or why the runtime refuses it."""
    net = Network(seed, micro, stress)
    outputs = MAKERS[name](net)
    net.model.subgraphs[0].outputs = list(outputs)
    want: list[np.ndarray] | str
    try:
        want = [] if micro and net.has_shapes else runtimes.litert(net)
        want = runtimes.micro(net) if micro else want
    except (RuntimeError, ValueError) as refusal:
        want = str(refusal).splitlines()[0]
        if micro or not runtimes.BAD_VALUES.search(want):
            return want
    return Answer(net.to_bytes(), net.inputs, want, net.is_elementwise, net.tolerance)


def silence() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


class Oracle:
    """Asks in another process, since the runtimes abort on some models."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"), silence)

    def ask(self, name: str, seed: int, stress: str, micro: bool) -> Answer | str:
        try:
            return self.pool.submit(answer, name, seed, stress, micro).result()
        except BrokenProcessPool:
            self.pool = Oracle().pool
            return "the runtime aborts"


def difference(got: np.ndarray, want: np.ndarray, case: Answer) -> str | None:
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    if want.dtype.kind == "f":
        # A kernel with no activation still clamps to the finite floats.
        greatest = np.finfo(want.dtype).max
        got, want = np.clip(got, -greatest, greatest), np.clip(want, -greatest, greatest)
        size = np.abs(want[np.abs(want) < greatest]).max(initial=0)
        with np.errstate(over="ignore"):
            margin = case.tolerance * (min(size, 0.1) if case.is_elementwise else size)
            wrong = ~np.isclose(got, want, case.tolerance, margin, equal_nan=True)
    else:
        wrong = got != want
    if not wrong.any():
        return None
    first = int(np.flatnonzero(wrong)[0])
    return f"{wrong.sum()} of {want.size} {want.dtype} differ; [{first}] is {got.flat[first]}, expected {want.flat[first]}"


def check(case: Answer, tosaka: str, flags: list[str], work: Path) -> str | None:
    (work / "model.tflite").write_bytes(case.model)
    command = [tosaka, "run", str(work / "model.tflite"), "--state=keep", *flags]
    for index, values in enumerate(case.inputs):
        np.save(work / f"input_{index}.npy", values)
        command += ["--input", str(work / f"input_{index}.npy")]
    if isinstance(case.want, str):
        status = subprocess.run(command, capture_output=True, check=False).returncode
        return None if status == 1 else f"status {status}, where the runtime fails: {case.want}"
    outputs = [work / f"output_{index}.npy" for index in range(len(case.want))]
    done = subprocess.run(command + [f"--output={path}" for path in outputs], capture_output=True, text=True, check=False)
    if done.returncode:
        return f"status {done.returncode}: {done.stderr.strip().splitlines()[0]}"
    differences = (difference(np.load(path), values, case) for path, values in zip(outputs, case.want))
    return next(filter(None, differences), None)


def save(case: Answer, stem: str) -> None:
    """A model on which the runtime fails has no outputs."""
    want = [] if isinstance(case.want, str) else case.want
    arrays = {f"{role}_{index}": values for role, group in (("input", case.inputs), ("output", want))
              for index, values in enumerate(group)}
    model = np.frombuffer(case.model, np.uint8)
    np.savez_compressed(HERE / "saved" / f"{stem}.npz", allow_pickle=False, model=model, **arrays)


def main() -> int:
    for module in pkgutil.iter_modules(networks.__path__):
        importlib.import_module(f"networks.{module.name}")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("makers", nargs="*", help="functions or modules under networks [default: all]")
    parser.add_argument("--tosaka", default=str(HERE.parent.parent / "target" / "release" / "tosaka"))
    parser.add_argument("--seeds", default="0..20", help="a range, or a list such as 3,7")
    parser.add_argument("--stress", default=",".join(STRESSES), help="some of %(default)s")
    parser.add_argument("--micro", action="store_true", help="compare with TFLite Micro")
    parser.add_argument("--save", action="store_true", help="keep each model and its answer as a test")
    parser.add_argument("--work", type=Path, help="leave the last model's files in this folder")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:split])
    flags = (words[split + 1:] or ["--interpret"]) + ["--rounding", "tflite-micro"] * options.micro
    first, is_range, end = options.seeds.partition("..")
    seeds = range(int(first), int(end)) if is_range else [int(seed) for seed in first.split(",")]
    names = [name for name, make in MAKERS.items()
             if not options.makers or {name, make.__module__.split(".")[-1]} & set(options.makers)]
    if not names:
        parser.error(f"the makers are {', '.join(MAKERS)}")
    stresses = options.stress.split(",")
    if not set(stresses) <= set(STRESSES):
        parser.error(f"the stresses are {', '.join(STRESSES)}")

    oracle, failures = Oracle(), 0
    with tempfile.TemporaryDirectory() as work:
        for name in names:
            refusals, passed = Counter[str](), 0
            for stress, seed in product(stresses, seeds):
                case = oracle.ask(name, seed, stress, options.micro)
                if isinstance(case, str):
                    refusals[case] += 1
                elif fault := check(case, options.tosaka, flags, options.work or Path(work)):
                    failures += 1
                    print(f"FAIL {name} {stress} {seed}: {fault}")
                else:
                    passed += 1
                    if options.save:
                        save(case, f"{name}_{stress}_{seed}".replace("_plain_", "_") + "_micro" * options.micro)
            skipped = f", {refusals.total()} skipped ({refusals.most_common(1)[0][0][:120]})" if refusals else ""
            print(f"{name}: {passed} passed{skipped}", flush=True)
    oracle.pool.shutdown()
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
