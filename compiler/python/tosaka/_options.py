"""The keyword options of each function, and the command's flags that they stand for."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict


class ProgramOptions(TypedDict, total=False):
    """Which program of a model is meant."""

    function: str
    batch: int
    input_shapes: Sequence[Sequence[int] | None]
    dim: Mapping[str, int]
    inputs: Sequence[str]
    outputs: Sequence[str]
    io: Literal["int", "float"]
    custom_ops: bool
    allow_unregistered_dialect: bool
    rounding: Literal["litert", "tflite-micro"]


class CodeOptions(ProgramOptions, total=False):
    target: str | Sequence[str]
    threads: int
    optimize: Literal["speed", "memory", "size"]
    max_ram: int | str
    weights_file: bool
    no_saturate: bool


class SessionOptions(CodeOptions, total=False):
    state: Literal["keep", "reset"]
    interpret: bool


class CompileOptions(CodeOptions, total=False):
    name: str
    emit: Literal["c", "rust"]
    weights_section: str


class ReportOptions(CompileOptions, total=False):
    measure: bool


class OptimizeOptions(ProgramOptions, total=False):
    without: str | Sequence[str]
    target: str
    chip: str | os.PathLike[str]
    partition: bool
    no_saturate: bool
    explain: bool


class QuantizeOptions(ProgramOptions, total=False):
    activations: Literal["int8", "int16"]
    min_snr: float
    precision: Mapping[str, Literal["int8", "int16", "float"]]
    without: str | Sequence[str]
    stop_after: Literal["prepare", "calibrate", "types"]


class CompareOptions(ProgramOptions, total=False):
    function_b: str
    state: Literal["keep", "reset"]
    interpret: bool
    target: str
    count: int
    seed: int
    tolerance: float
    min_snr: float
    max_steps: float
    max_difference: float
    min_agreement: float


def flags(options: Mapping[str, Any], allowed: type) -> list[str]:
    """The flags for `options`, which must be among those of the TypedDict `allowed`."""
    known = allowed.__annotations__
    for name in options.keys() - known.keys():
        raise TypeError(f"there is no option {name!r}; the options are {', '.join(known)}")
    return [flag for name, value in options.items() for flag in _spell(name, value)]


def program_flags(options: Mapping[str, Any]) -> list[str]:
    """The flags for those of `options` that choose the program."""
    return flags({name: options[name] for name in options.keys() & ProgramOptions.__annotations__}, ProgramOptions)


def _spell(name: str, value: Any) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return
    if value is True:
        yield flag
    elif name == "input_shapes":
        yield from (f"--input-shape={'_' if shape is None else 'x'.join(map(str, shape))}" for shape in value)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if name == "dim" and ("," in str(item) or isinstance(item, list | tuple)):
                raise TypeError(f"dim takes one extent for {key!r}; the command's compile takes several")
            yield f"{flag}={key}={item}"
    elif isinstance(value, Iterable) and not isinstance(value, str):
        yield from (f"{flag}={item}" for item in value)
    else:
        yield f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
