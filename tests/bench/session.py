"""Prints how much longer Session.run takes than a call of the same code from C. It needs the Python package."""

import argparse
import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import tosaka

CALLS = 20
LOOP = """#include "model.h"
static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES], output[MODEL_OUTPUT_0_BYTES];
__attribute__((visibility("default"))) void repeat(const void *input, int calls) {
  while (calls--) model_run(arena, input, (void *)output);
}
"""


def build_loop(model: Path, folder: Path) -> None:
    """Builds the function that calls the model's code over and over, as a session builds that code."""
    tosaka.compile(model, folder)
    (folder / "loop.c").write_text(LOOP)
    flags = ["-O2", "-shared", "-fPIC", "-fvisibility=hidden", "loop.c", "model.c", "-o", "loop.so", "-lm"]
    subprocess.run([*shlex.split(os.environ.get("CC") or "cc"), *flags], cwd=folder, check=True)


def session_in(folder: Path, model: Path) -> tosaka.Session:
    os.environ["XDG_CACHE_HOME"] = str(folder)
    return tosaka.Session(model)


def race(session: tosaka.Session, loop: Path, turns: int) -> tuple[float, float]:
    """The median microseconds of a call from C, and of what `Session.run` adds to it."""
    [port] = session.inputs
    limits = np.iinfo(port.dtype)
    array = np.random.default_rng(0).integers(limits.min, limits.max, port.shape, port.dtype)
    repeat, address, times = ctypes.CDLL(str(loop)).repeat, ctypes.c_void_p(array.ctypes.data), []
    for _ in range(turns):
        start = time.perf_counter()
        repeat(address, CALLS)
        middle = time.perf_counter()
        for _ in range(CALLS):
            session.run(array)
        times.append([middle - start, time.perf_counter() - middle])
    c, python = np.transpose(times) / CALLS * 1e6
    return float(np.median(c)), float(np.median(python - c))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="one with a single integer input and one output, and no state")
    parser.add_argument("--loads", type=int, default=100, help="how often both sides are loaded anew")
    parser.add_argument("--turns", type=int, default=50, help="how many turns each load takes")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "built")
        build_loop(options.model, built)
        sessions, results = [session_in(built, options.model)], []
        # Where code and weights land in memory moves the kernels' time by more than a call costs.
        # So each load has copies of the files, and lasts to the end so that no other takes its place.
        for load in range(options.loads):
            copy = shutil.copytree(built, Path(scratch, str(load)))
            sessions.append(session_in(copy, options.model))
            results.append(race(sessions[-1], copy / "loop.so", options.turns))
    c, added = np.transpose(results)
    error = added.std(ddof=1) / np.sqrt(options.loads)
    print(f"{sessions[0].target}: {c.mean():.2f} µs from C")
    print(f"Session.run adds {added.mean():.2f} ± {error:.2f} µs (the mean of {options.loads} loads, and its standard error)")


if __name__ == "__main__":
    main()
