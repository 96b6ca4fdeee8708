#!/usr/bin/env python3
"""Compares tosaka with the reference kernels of LiteRT or TFLite Micro, on small random models.

    compare.py [MAKER...] [--seeds 0..20] [--micro] [--save] [-- FLAGS FOR TOSAKA RUN]

It needs the packages of requirements.txt. A model that the runtime refuses is counted and skipped.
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
from pathlib import Path

import networks
import numpy as np
import runtimes
from networks.network import MAKERS, Network

HERE = Path(__file__).resolve().parent
Answer = tuple[bytes, list[np.ndarray], list[np.ndarray]]


def answer(name: str, seed: int, micro: bool) -> Answer | str:
    """The model with its inputs and the runtime's outputs, or why the runtime refuses it."""
    net = Network(seed, micro)
    outputs = MAKERS[name](net)
    net.model.subgraphs[0].outputs = list(outputs)
    try:
        want = [] if micro and net.has_shapes else runtimes.litert(net)
        return net.to_bytes(), net.inputs, runtimes.micro(net) if micro else want
    except (RuntimeError, ValueError) as refusal:
        return str(refusal).splitlines()[0]


def silence() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


class Oracle:
    """Asks in another process, since the runtimes abort on some models."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"), silence)

    def ask(self, name: str, seed: int, micro: bool) -> Answer | str:
        try:
            return self.pool.submit(answer, name, seed, micro).result()
        except BrokenProcessPool:
            self.pool = Oracle().pool
            return "the runtime aborts"


def difference(got: np.ndarray, want: np.ndarray) -> str | None:
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    if want.dtype.kind == "f":
        wrong = ~np.isclose(got, want, 1e-4, 1e-4 * np.abs(want[np.isfinite(want)]).max(initial=0), equal_nan=True)
    else:
        wrong = got != want
    if not wrong.any():
        return None
    first = int(np.flatnonzero(wrong)[0])
    return f"{wrong.sum()} of {want.size} {want.dtype} differ; [{first}] is {got.flat[first]}, expected {want.flat[first]}"


def check(case: Answer, tosaka: str, flags: list[str], work: Path) -> str | None:
    model, inputs, want = case
    (work / "model.tflite").write_bytes(model)
    command = [tosaka, "run", str(work / "model.tflite"), *flags]
    for index, values in enumerate(inputs):
        np.save(work / f"input_{index}.npy", values)
        command += ["--input", str(work / f"input_{index}.npy")]
    outputs = [work / f"output_{index}.npy" for index in range(len(want))]
    done = subprocess.run(command + [f"--output={path}" for path in outputs], capture_output=True, text=True, check=False)
    if done.returncode:
        return f"status {done.returncode}: {done.stderr.strip()}"
    return next(filter(None, (difference(np.load(path), values) for path, values in zip(outputs, want))), None)


def save(case: Answer, stem: str) -> None:
    model, inputs, want = case
    arrays = {f"{role}_{index}": values for role, group in (("input", inputs), ("output", want))
              for index, values in enumerate(group)}
    np.savez_compressed(HERE / "saved" / f"{stem}.npz", allow_pickle=False, model=np.frombuffer(model, np.uint8), **arrays)


def main() -> int:
    for module in pkgutil.iter_modules(networks.__path__):
        importlib.import_module(f"networks.{module.name}")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("makers", nargs="*", help="functions or modules under networks [default: all]")
    parser.add_argument("--tosaka", default=str(HERE.parent.parent / "target" / "release" / "tosaka"))
    parser.add_argument("--seeds", default="0..20", help="a range, or a list such as 3,7")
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

    oracle, failures = Oracle(), 0
    with tempfile.TemporaryDirectory() as work:
        for name in names:
            refusals, passed = Counter[str](), 0
            for seed in seeds:
                case = oracle.ask(name, seed, options.micro)
                if isinstance(case, str):
                    refusals[case] += 1
                elif fault := check(case, options.tosaka, flags, options.work or Path(work)):
                    failures += 1
                    print(f"FAIL {name} {seed}: {fault}")
                else:
                    passed += 1
                    if options.save:
                        save(case, f"{name}_{seed}{'_micro' * options.micro}")
            skipped = f", {refusals.total()} skipped ({refusals.most_common(1)[0][0][:120]})" if refusals else ""
            print(f"{name}: {passed} passed{skipped}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
