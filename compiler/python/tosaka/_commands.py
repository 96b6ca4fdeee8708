"""The commands as functions. A model is a path, the contents of a file, or a `Model`."""

from typing import Any, Unpack

from . import _native
from ._options import (
    CompareOptions,
    CompileOptions,
    OptimizeOptions,
    QuantizeOptions,
    ReportOptions,
    flags,
    program_flags,
)
from ._results import (
    Comparison,
    Compiled,
    Model,
    ModelLike,
    PathLike,
    Port,
    Report,
    load,
    parse,
)
from ._samples import Samples, listed


def compile(model: ModelLike, output: PathLike | None = None, **options: Unpack[CompileOptions]) -> Compiled:
    """Generates C or Rust, as `tosaka compile` does, and saves it in the folder `output` if there is one."""
    files, answer = _native.compile(load(model), flags(options, CompileOptions))
    said = parse(answer)
    sizes = {key: said[key] for key in ("target", "arena_bytes", "ram_bytes", "weight_bytes", "macs")}
    compiled = Compiled(dict(files), inputs=Port._each(said["inputs"]), outputs=Port._each(said["outputs"]), **sizes)
    if output is not None:
        compiled.save(output)
    return compiled


def optimize(model: ModelLike, **options: Unpack[OptimizeOptions]) -> Model:
    """Rewrites a model into the cheapest equal TOSA, as `tosaka opt` does."""
    text, explanation, _ = _native.optimize(load(model), flags(options, OptimizeOptions))
    return Model(text, explanation)


def quantize(model: ModelLike, calibration: Samples | None = None, **options: Unpack[QuantizeOptions]) -> Model:
    """Makes an integer model of a float one, as `tosaka quantize` does.

    `calibration` is an array that stacks the samples, or one for each input in a list or a dict. It may also be any
    iterable of samples or of batches, or a function that gives one. Without it, the model must state its ranges.
    """
    chosen, loaded = flags(options, QuantizeOptions), load(model)
    samples = None if calibration is None else listed(calibration, loaded, program_flags(options))
    text, summary, answer = _native.quantize(loaded, samples, chosen)
    return Model(text, summary, parse(answer)["accuracy"])


def compare(
    a: ModelLike, b: ModelLike, samples: Samples | None = None, labels: Any = None, **options: Unpack[CompareOptions]
) -> Comparison:
    """Runs two models on the same inputs and says how far apart they are, as `tosaka compare` does.

    `samples` take the forms that `quantize` takes. Without them the inputs are random and extreme ones.
    `labels` has the right class of each sample, for each model's accuracy.
    """
    chosen, first = flags(options, CompareOptions), load(a)
    arrays = None if samples is None else listed(samples, first, program_flags(options))
    summary, answer = _native.compare(first, load(b), arrays, labels, chosen)
    figures = parse(answer)
    return Comparison(figures["verdict"], figures, summary)


def report(model: ModelLike, **options: Unpack[ReportOptions]) -> Report:
    """Describes a compilation as a page, as `tosaka report` does."""
    return Report(_native.report(load(model), flags(options, ReportOptions)))
