"""Prints how much longer Session.run takes than a call of the same code from C. It needs the Python package."""

import argparse
import ctypes
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import tosaka

CALLS = 20
LOOP = """#include "model.h"
static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES], output[MODEL_OUTPUT_0_BYTES];
__attribute__((visibility("default"))) void repeat(const void *input, int calls) {
  while (calls--) model_run(arena, input, (void *)output);
}
"""


def in_c(model: Path, folder: Path) -> Any:
    """The function that calls the model's code over and over, built as a session builds it."""
    tosaka.compile(model, folder)
    (folder / "loop.c").write_text(LOOP)
    flags = ["-O2", "-shared", "-fPIC", "-fvisibility=hidden", "loop.c", "model.c", "-o", "loop.so", "-lm"]
    subprocess.run([*shlex.split(os.environ.get("CC") or "cc"), *flags], cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "loop.so")).repeat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="one with a single integer input and one output, and no state")
    parser.add_argument("--rounds", type=int, default=2000)
    options = parser.parse_args()

    session = tosaka.Session(options.model)
    [port] = session.inputs
    limits = np.iinfo(port.dtype)
    array = np.random.default_rng(0).integers(limits.min, limits.max, port.shape, port.dtype)
    with tempfile.TemporaryDirectory() as folder:
        repeat, times = in_c(options.model, Path(folder)), []
        address = ctypes.c_void_p(array.ctypes.data)
        for _ in range(options.rounds):
            start = time.perf_counter()
            repeat(address, CALLS)
            middle = time.perf_counter()
            for _ in range(CALLS):
                session.run(array)
            times.append([middle - start, time.perf_counter() - middle])
    c, python = np.transpose(times) / CALLS * 1e6
    print(f"{session.target}: {np.median(c):.2f} µs from C, {np.median(python):.2f} µs from Session.run")
    print(f"a call adds {np.median(python - c):.2f} µs (the median of {options.rounds} turns)")


if __name__ == "__main__":
    main()
