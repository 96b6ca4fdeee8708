"""One model's race: build, check, time, and check again."""

import os
import platform
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .emitted import Instance, Library, Toolchain, UnsupportedCpu
from .environment import Failure, progress
from .models import Model
from .peers import PEERS, reference_results
from .timing import Entry, Runner, microseconds

NATIVE, THREADED, AVX2, DIRECT = Entry("tosaka"), Entry("tosaka", 2), Entry("x86-avx2"), Entry("From .tflite")
# Of a float output's largest value. Targets add floats in different orders.
FLOAT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Result:
    name: str
    target: str
    microseconds: dict[Entry, float]
    macs: int
    peak_macs_per_second: float
    tosaka_seconds: float
    cc_seconds: float
    arena_bytes: int


def race(model: Model, toolchain: Toolchain, rounds: int, interpret: bool) -> Result:
    mlir = model.mlir()
    with ExitStack() as cleanup:
        # No folder is used twice, since a library that is loaded stays loaded under its path.
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        # This build is timed, so it has the machine to itself.
        native = toolchain.build(mlir, folder / "native")
        inputs = native.random_inputs()
        with ThreadPoolExecutor(os.cpu_count()) as jobs:
            interpreted = jobs.submit(toolchain.interpret, mlir, native, inputs) if interpret else None
            bench = jobs.submit(toolchain.bench, mlir)
            builds = {THREADED: jobs.submit(toolchain.build, mlir, folder / "threaded", threads=THREADED.threads)}
            direct = jobs.submit(toolchain.build, model.tflite, folder / "direct")
            if platform.machine() == "x86_64":
                builds[AVX2] = jobs.submit(toolchain.build, mlir, folder / "avx2", target=AVX2.runtime)
        facts = bench.result()
        libraries = {NATIVE: native} | {entry: build.result() for entry, build in builds.items()}
        ours = load_ours(libraries, inputs, cleanup)

        source = "the interpreter" if interpreted else "the native target on one thread"
        expected = interpreted.result() if interpreted else ours[NATIVE].results()
        check(ours, expected, source)
        runners: dict[Entry, Runner] = {entry: instance.run for entry, instance in ours.items()}
        runners[DIRECT] = cleanup.enter_context(closing(load_direct(direct.result(), model, inputs))).run
        times = microseconds(runners | load_peers(model, inputs), rounds)
        check(ours, expected, source)
        return Result(
            name=model.name,
            target=facts["target"],
            microseconds=times,
            macs=facts["macs"],
            peak_macs_per_second=facts["peak_macs_per_second"]["i8"],
            tosaka_seconds=native.tosaka_seconds,
            cc_seconds=native.cc_seconds,
            arena_bytes=ours[NATIVE].arena.size,
        )


def load_ours(libraries: dict[Entry, Library], inputs: list[np.ndarray], cleanup: ExitStack) -> dict[Entry, Instance]:
    ours = {entry: cleanup.enter_context(closing(Instance(library, inputs))) for entry, library in libraries.items()}
    if AVX2 in ours:
        try:
            ours[AVX2].results()
        except UnsupportedCpu:
            del ours[AVX2]
    return ours


def load_direct(library: Library, model: Model, inputs: list[np.ndarray]) -> Instance:
    """The code for the .tflite file, which answers to LiteRT's reference kernels and not to the converter."""
    instance = Instance(library, inputs)
    if not all(map(agree, instance.results(), reference_results(model.tflite, inputs))):
        raise Failure("the outputs of the .tflite file differ from those of LiteRT's reference kernels")
    return instance


def load_peers(model: Model, inputs: list[np.ndarray]) -> dict[Entry, Runner]:
    """A peer that refuses the model is left out of its race."""
    runners = {}
    for name, load in PEERS.items():
        try:
            for threads in NATIVE.threads, THREADED.threads:
                runners[Entry(name, threads)] = load(model.tflite, inputs, threads)
        except Exception as error:  # noqa: BLE001 (OpenVINO's errors have no narrower base)
            progress(f"note: {name} cannot run {model.name}: {' '.join(str(error).split())[:300]}")
    return runners


def check(ours: dict[Entry, Instance], expected: list[np.ndarray], source: str) -> None:
    for entry, instance in ours.items():
        for index, (actual, wanted) in enumerate(zip(instance.results(), expected, strict=True)):
            if not agree(actual, wanted):
                raise Failure(f"output {index} of {entry.runtime} on {entry.threads} thread(s) differs from {source}")


def agree(actual: np.ndarray, wanted: np.ndarray) -> bool:
    if actual.dtype.kind != "f":
        return actual.tobytes() == wanted.tobytes()
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return np.allclose(actual, wanted, rtol=0, atol=FLOAT_TOLERANCE * largest, equal_nan=True)
