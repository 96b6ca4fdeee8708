"""Compiles a model with tosaka, and calls the emitted C from this process."""

import ctypes
import json
import re
import shlex
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .environment import Failure, output_of

SEED = 0
ALIGNMENT = 64
STORAGE_OF = {"float": "float32", "double": "float64"}


class UnsupportedCpu(Failure):
    pass


@dataclass(frozen=True)
class Library:
    folder: Path
    threads: int
    tosaka_seconds: float
    cc_seconds: float

    def header(self) -> str:
        return (self.folder / "model.h").read_text()

    def macro(self, name: str) -> list[int]:
        """The numbers in a macro's definition, or none if it has no definition."""
        definition = re.search(rf"^#define MODEL_{name} ([^/\n]*)", self.header(), re.MULTILINE)
        return [int(number) for number in re.findall(r"\d+", definition[1])] if definition else []

    def tensors(self, side: str) -> list[np.ndarray]:
        """Zeroed arrays for each `input` or `output`."""
        signature = self.header().partition("int model_run(")[2].partition(")")[0]
        arrays = []
        for c_type, index in re.findall(rf"(\w+) \*{side}_(\d+)", signature):
            port = f"{side.upper()}_{index}"
            shape = self.macro(f"{port}_SHAPE") if self.macro(f"{port}_RANK") != [0] else []
            storage = STORAGE_OF.get(c_type, c_type.removesuffix("_t"))
            arrays.append(aligned(*self.macro(f"{port}_BYTES")).view(storage).reshape(shape))
        return arrays

    def random_inputs(self) -> list[np.ndarray]:
        random, inputs = np.random.default_rng(SEED), self.tensors("input")
        for array in inputs:
            if array.dtype.kind == "f":
                array[...] = random.uniform(-1, 1, array.shape)
            elif array.itemsize <= 2:
                limits = np.iinfo(array.dtype)
                array[...] = random.integers(limits.min, limits.max, array.shape, endpoint=True)
            else:
                # Wide integers tend to be indices or divisors.
                array[...] = 1
        return inputs


@dataclass(frozen=True)
class Toolchain:
    tosaka: str
    cc: list[str]
    # For reading the model.
    flags: tuple[str, ...]

    def build(self, model: Path, folder: Path, target: str = "native", threads: int = 1) -> Library:
        threading = ["--threads", str(threads)] if threads > 1 else []
        start = time.perf_counter()
        output_of(self.tosaka, "compile", model, *self.flags, "-o", folder, "--target", target, *threading)
        emitted = time.perf_counter()
        sources = sorted(folder.glob("*.c"))
        output_of(*self.cc, "-O2", "-fPIC", "-shared", "-pthread", "-o", folder / "model.so", *sources, "-lm")
        return Library(folder, threads, emitted - start, time.perf_counter() - emitted)

    def bench(self, model: Path) -> dict[str, Any]:
        variables = {"CC": shlex.join(self.cc)}
        return json.loads(output_of(self.tosaka, "bench", model, *self.flags, "--json", variables=variables))

    def interpret(self, model: Path, library: Library, inputs: list[np.ndarray]) -> list[np.ndarray]:
        sources = [library.folder / f"input_{index}.npy" for index in range(len(inputs))]
        results = [library.folder / f"output_{index}.npy" for index in range(*library.macro("OUTPUT_COUNT"))]
        for file, array in zip(sources, inputs, strict=True):
            np.save(file, array)
        flags = [*(f"--input={file}" for file in sources), *(f"--output={file}" for file in results)]
        output_of(self.tosaka, "run", model, "--interpret", *self.flags, *flags)
        return [np.load(file) for file in results]


class Instance:
    """A loaded library with its buffers. `run` is the bare call, for timing."""

    def __init__(self, library: Library, inputs: list[np.ndarray]) -> None:
        self.library, self.code = library, ctypes.CDLL(str(library.folder / "model.so"))
        self.arena, self.inputs = aligned(*library.macro("ARENA_BYTES")), inputs
        self.outputs = library.tensors("output")
        pointers = [address(array) for array in (self.arena, *inputs, *self.outputs)]
        self.pool = None
        if library.threads == 1:
            self.run = partial(self.code.model_run, *pointers)
            return
        self.code.model_pool_create.restype = ctypes.c_void_p
        self.pool = ctypes.c_void_p(self.code.model_pool_create(library.threads))
        if not self.pool:
            raise Failure("cannot start a thread pool")
        self.run = partial(self.code.model_run_parallel, *pointers, self.code.model_pool_for, self.pool)

    def results(self) -> list[np.ndarray]:
        """The outputs of a run from the initial state."""
        for array in self.outputs:
            array.fill(0)
        if hasattr(self.code, "model_reset"):
            self.code.model_reset(address(self.arena))
        status = self.run()
        if [status] == self.library.macro("ERROR_UNSUPPORTED_CPU"):
            raise UnsupportedCpu("this CPU lacks the target's instructions")
        if status != 0:
            raise Failure(f"the emitted code returned error {status}")
        return [array.copy() for array in self.outputs]

    def close(self) -> None:
        if self.pool:
            self.code.model_pool_destroy(self.pool)


def aligned(size: int) -> np.ndarray:
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size]


def address(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)
