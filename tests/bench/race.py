"""Races tosaka against LiteRT (XNNPACK), ONNX Runtime and OpenVINO, on one thread and on two, and prints Markdown.

It installs the peers and builds the standard models under the user's cache folder. See docs/benchmarks.md.
"""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from measuring import TOSAKA
from racing import environment, models
from racing.environment import Failure, progress, run_script


def main() -> int:
    options = parse_options()
    if shutil.which(options.tosaka) is None:
        raise Failure(f"cannot run {options.tosaka}; run `cargo build --release`, or give --tosaka")
    if not options.cc or shutil.which(options.cc[0]) is None:
        raise Failure(f"cannot run the C compiler '{shlex.join(options.cc)}'; give one with --cc")
    entrants = models.found_in(options.paths, options.only) if options.paths else models.whole_set(options.only)
    python = environment.for_racing()
    if Path(sys.prefix).resolve() != python.parents[1].resolve():
        os.execv(python, [str(python), __file__, *sys.argv[1:]])

    # These need the environment's packages.
    from racing import contest, report
    from racing.emitted import Toolchain

    results = []
    for model in entrants:
        progress(f"racing {model.name}")
        toolchain = Toolchain(options.tosaka, options.cc, model.flags)
        try:
            results.append(contest.race(model, toolchain, options.rounds, options.interpret))
        except Failure as failure:
            progress(f"error: {model.name}: {failure}")
    if results:
        text = report.markdown(results, options.cc, options.rounds, options.interpret)
        print(text)
    if len(results) < len(entrants):
        raise Failure(f"{len(entrants) - len(results)} of {len(entrants)} models failed")
    if options.write_docs:
        report.write_docs(text, results)
    return 0


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="a .tflite or .onnx file, or a folder, in place of the set")
    add("--only", type=lambda names: names.split(","), metavar="NAME,NAME", help="race only these models")
    add("--rounds", type=int, default=21, help="how many turns each runtime takes (default: %(default)s)")
    add("--interpret", action="store_true", help="also check outputs against the interpreter, which is slow")
    add("--cc", type=shlex.split, default=os.environ.get("CC") or "cc", help="the C compiler (default: $CC or cc)")
    add("--tosaka", default=TOSAKA, help="the program to race (default: the release build)")
    add("--write-docs", action="store_true", help="replace the tables in docs/benchmarks.md, and docs/speed.svg")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.write_docs and (options.paths or options.only):
        parser.error("--write-docs needs the whole standard set")
    return options


if __name__ == "__main__":
    run_script(main)
