"""Races tosaka's WebAssembly against LiteRT.js under Node, on one thread, and prints a Markdown table.

It installs LiteRT.js and builds the standard models under the user's cache folder. See docs/webassembly.md.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import TOSAKA
from racing import environment, models
from racing.environment import CACHE, HERE, Failure, output_of, progress, run_script

LITERT_VERSION = "2.5.3"
# Browsers with relaxed SIMD load the second build.
PEERS = {"LiteRT.js": "litert_wasm_compat_internal.js", "LiteRT.js, relaxed SIMD": "litert_wasm_internal.js"}
WASM_FLAGS = ["--target=wasm32", "-O2", "-nostdlib", "-Wl,--no-entry,--export=model_run,--export=__heap_base"]


def main() -> None:
    options = parse_options()
    for program in (options.tosaka, options.cc[0], "node", "npm"):
        if shutil.which(program) is None:
            raise Failure(f"cannot run {program}")
    known = [*models.STANDARD, *(f"{name}_float" for name in models.IN_FLOAT)]
    names = options.only or known
    entrants = models.found_in(options.paths, options.only) if options.paths else models.whole_set(names)
    python = environment.for_racing()
    if Path(sys.prefix).resolve() != python.parents[1].resolve():
        os.execv(python, [str(python), __file__, *sys.argv[1:]])

    builds = [installed_litert() / name for name in PEERS.values()]
    print("| Model | tosaka (µs) |", *(f"{peer} (µs) | Ratio |" for peer in PEERS))
    print("| --- | --: |" + " --: | --: |" * len(PEERS))
    ratios: list[list[float]] = [[] for _ in PEERS]
    for model in entrants:
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = race(model, Path(folder), builds, options)
        cells = []
        for time, peer_ratios in zip(theirs, ratios, strict=True):
            cells.append("fails | |" if time is None else f"{time:,.0f} | {time / ours:.2f} |")
            peer_ratios += [] if time is None else [time / ours]
        print(f"| {model.name} | {ours:,.0f} |", *cells, flush=True)
    means = (f"| {statistics.geometric_mean(found):.2f} |" if found else "| |" for found in ratios)
    print("| Geometric mean | |", *means)


def installed_litert() -> Path:
    """The folder of its WebAssembly builds."""
    folder = CACHE / f"litertjs-{LITERT_VERSION}"
    builds = folder / "node_modules/@litertjs/core/wasm"
    if not builds.exists():
        progress(f"installing LiteRT.js in {folder}")
        folder.mkdir(parents=True, exist_ok=True)
        output_of("npm", "install", "--ignore-scripts", "--prefix", folder, f"@litertjs/core@{LITERT_VERSION}")
    return builds


def race(
    model: models.Model, folder: Path, builds: list[Path], options: argparse.Namespace
) -> tuple[float, list[float | None]]:
    """The microseconds of our module, once its results are checked, and of each build that runs the model."""
    # These need the environment's packages.
    import numpy as np
    from racing.contest import agree
    from racing.emitted import Instance, Library, Toolchain

    native = Toolchain(options.tosaka, ["cc"], model.flags).build(model.file, folder / "native")
    inputs = native.random_inputs()
    expected = Instance(native, inputs).results()

    output_of(options.tosaka, "compile", model.file, *model.flags, "-o", folder, "--target", "wasm-simd128")
    output_of(*options.cc, *WASM_FLAGS, folder / "model.c", "-o", folder / "model.wasm")
    for index, array in enumerate(inputs):
        array.tofile(folder / f"input_{index}")
    job = {
        "model": str(model.file),
        "folder": str(folder),
        "builds": list(map(str, builds)),
        "arenaBytes": Library(folder, 1, 0, 0).macro("ARENA_BYTES")[0],
        "inputCount": len(inputs),
        "outputBytes": [array.nbytes for array in expected],
        "rounds": options.rounds,
    }
    ours, *theirs = json.loads(output_of("node", HERE / "webassembly.js", json.dumps(job)).splitlines()[-1])
    for index, wanted in enumerate(expected):
        if not agree(np.fromfile(folder / f"output_{index}", wanted.dtype).reshape(wanted.shape), wanted):
            raise Failure(f"output {index} of {model.name} differs from the native target's")
    return ours, theirs


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="a .tflite file, or a folder, in place of the set")
    add("--only", type=lambda names: names.split(","), metavar="NAME,NAME", help="race only these models")
    add("--rounds", type=int, default=21, help="how many turns each runtime takes (default: %(default)s)")
    add("--cc", type=shlex.split, default=os.environ.get("CC_WASM") or "clang-19", help="default: $CC_WASM or clang-19")
    add("--tosaka", default=TOSAKA, help="the program to race (default: the release build)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.cc:
        parser.error("--cc must name a compiler")
    return options


if __name__ == "__main__":
    run_script(main)
