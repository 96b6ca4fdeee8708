#!/usr/bin/env python3
"""Compares tosaka with ONNX Runtime, unoptimised, on small random models.

    compare.py [MAKER...] [--seeds 0..20] [--save] [-- FLAGS FOR TOSAKA RUN]

It needs the packages of requirements.txt. A model that the runtime refuses is counted and skipped.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from networks import MAKERS, Network

HERE = Path(__file__).resolve().parent


def expected(model: bytes, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    """With no graph optimised, a group between casts is computed on floats, which is its real-number result."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.log_severity_level, settings.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(model, settings).run(None, inputs)


def slack(net: Network, want: np.ndarray) -> float:
    return net.tolerance * max(float(np.abs(want).max()), 1) if want.dtype.kind == "f" else net.steps


def check(options: argparse.Namespace, name: str, seed: int) -> str:
    net = Network(np.random.default_rng([zlib.crc32(name.encode()), seed]))
    model = net.model(MAKERS[name](net))
    try:
        want = expected(model, net.inputs)
    except Exception:  # noqa: BLE001 - The runtime's errors have no common base.
        return "skipped"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "model.onnx").write_bytes(model)
        for key, values in net.inputs.items():
            np.save(work / f"{key}.npy", values)
        files = [*(f"--input={key}.npy" for key in net.inputs), *(f"--output=out{index}.npy" for index in range(len(want)))]
        done = subprocess.run([options.tosaka, "run", "model.onnx", *files, *options.flags], cwd=work,
                              capture_output=True, text=True, timeout=300, check=False)
        if done.returncode:
            return f"status {done.returncode}: {' '.join(done.stderr.split())[:300]}"
        for index, theirs in enumerate(want):
            ours = np.load(work / f"out{index}.npy")
            if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
                return f"output {index} is {ours.dtype}{ours.shape}, expected {theirs.dtype}{theirs.shape}"
            if not (error := np.abs(ours.astype(float) - theirs).max()) <= slack(net, theirs):
                return f"output {index} is off by {error}"
        if net.is_integer:
            text = subprocess.check_output([options.tosaka, "opt", "model.onnx"], cwd=work, text=True)
            if "f32>" in text:
                return "it computes in floats"
    if options.save:
        arrays: dict[str, Any] = {"model": np.frombuffer(model, np.uint8)}
        arrays |= {f"input_{index}": values for index, values in enumerate(net.inputs.values())}
        arrays |= {f"output_{index}": values for index, values in enumerate(want)}
        arrays["slack"] = np.array([slack(net, values) for values in want], float)
        np.savez_compressed(HERE / "saved" / f"{name}_{seed}.npz", **arrays)
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("makers", nargs="*", help="functions under networks [default: all]")
    parser.add_argument("--tosaka", type=os.path.abspath, default=str(HERE.parent.parent / "target" / "release" / "tosaka"))
    parser.add_argument("--seeds", default="0..20", help="a range")
    parser.add_argument("--save", action="store_true", help="keep each model with the runtime's answers, for cargo test")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:end])
    options.flags = sys.argv[end + 1:] or ["--interpret"]
    seeds, failures = range(*map(int, options.seeds.split(".."))), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in options.makers or MAKERS:
            verdicts = [future.result() for future in [pool.submit(check, options, name, seed) for seed in seeds]]
            for seed, verdict in zip(seeds, verdicts):
                if verdict not in ("passed", "skipped"):
                    print(f"FAIL {name} {seed}: {verdict}")
                    failures += 1
            counts = Counter(verdicts)
            print(f"{name}: {counts['passed']} passed, {counts['skipped']} skipped", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
