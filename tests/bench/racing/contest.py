"""One model's race: build, check, time, and check again."""

import os
import platform
import tempfile
from collections.abc import Callable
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
# An ONNX model may quantize as it runs, which makes whole steps of those differences.
LEAST_COSINE = 0.99

Comparison = Callable[[np.ndarray, np.ndarray], bool]


@dataclass(frozen=True)
class Result:
    name: str
    is_ranked: bool
    target: str
    microseconds: dict[Entry, float]
    macs: int
    peak_macs_per_second: float
    tosaka_seconds: float
    cc_seconds: float
    arena_bytes: int


def race(model: Model, toolchain: Toolchain, rounds: int, interpret: bool) -> Result:
    source, agrees = model.source(), is_close if model.is_onnx() else agree
    with ExitStack() as cleanup:
        # No folder is used twice, since a library that is loaded stays loaded under its path.
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        # This build is timed, so it has the machine to itself.
        native = toolchain.build(source, folder / "native")
        inputs = native.random_inputs()
        with ThreadPoolExecutor(os.cpu_count()) as jobs:
            interpreted = jobs.submit(toolchain.interpret, source, native, inputs) if interpret else None
            bench = jobs.submit(toolchain.bench, source)
            builds = {THREADED: jobs.submit(toolchain.build, source, folder / "threaded", threads=THREADED.threads)}
            direct = None if model.is_onnx() else jobs.submit(toolchain.build, model.file, folder / "direct")
            if platform.machine() == "x86_64" and bench.result()["target"] != AVX2.runtime:
                builds[AVX2] = jobs.submit(toolchain.build, source, folder / "avx2", target=AVX2.runtime)
        facts = bench.result()
        libraries = {NATIVE: native} | {entry: build.result() for entry, build in builds.items()}
        ours = load_ours(libraries, inputs, cleanup)

        judge = "the interpreter" if interpreted else "the native target on one thread"
        expected = interpreted.result() if interpreted else ours[NATIVE].results()
        check(ours, expected, judge, agrees)
        runners: dict[Entry, Runner] = {entry: instance.run for entry, instance in ours.items()}
        # The code for the file itself answers to that format's runtime, and not to the converter.
        of_file = cleanup.enter_context(closing(Instance(direct.result(), inputs))) if direct else ours[NATIVE]
        check({NATIVE: of_file}, reference_results(model, inputs), f"the runtime of {model.file.suffix} files", agrees)
        if direct:
            runners[DIRECT] = of_file.run
        times = microseconds(runners | load_peers(model, inputs), rounds)
        check(ours, expected, judge, agrees)
        return Result(
            name=model.name,
            is_ranked=model.is_ranked,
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


def load_peers(model: Model, inputs: list[np.ndarray]) -> dict[Entry, Runner]:
    """A peer that refuses the model is left out of its race."""
    runners = {}
    for name, (load, suffixes) in PEERS.items():
        if model.file.suffix not in suffixes:
            continue
        try:
            for threads in NATIVE.threads, THREADED.threads:
                runners[Entry(name, threads)] = load(model.file, inputs, threads)
        except Exception as error:  # noqa: BLE001 (OpenVINO's errors have no narrower base)
            progress(f"note: {name} cannot run {model.name}: {' '.join(str(error).split())[:300]}")
    return runners


def check(ours: dict[Entry, Instance], expected: list[np.ndarray], judge: str, agrees: Comparison) -> None:
    for entry, instance in ours.items():
        for index, (actual, wanted) in enumerate(zip(instance.results(), expected, strict=True)):
            if not agrees(actual, wanted):
                raise Failure(f"output {index} of {entry.runtime} on {entry.threads} thread(s) differs from {judge}")


def agree(actual: np.ndarray, wanted: np.ndarray) -> bool:
    if actual.dtype.kind != "f":
        return actual.tobytes() == wanted.tobytes()
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return np.allclose(actual, wanted, rtol=0, atol=FLOAT_TOLERANCE * largest, equal_nan=True)


def is_close(actual: np.ndarray, wanted: np.ndarray) -> bool:
    a, b = (array.astype(np.float64).ravel() for array in (actual, wanted))
    return bool(a @ b >= LEAST_COSINE * np.linalg.norm(a) * np.linalg.norm(b))
