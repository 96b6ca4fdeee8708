"""What the functions give."""

from __future__ import annotations

import html
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native

if TYPE_CHECKING:
    import numpy as np

PathLike = str | os.PathLike[str]


def parse(text: str) -> dict[str, Any]:
    """A command's JSON, with the ratios that it has to spell as strings made floats."""

    def with_floats(fields: dict[str, Any]) -> dict[str, Any]:
        is_number = {key for key in fields if key.endswith("_db") or key.startswith("max_")}
        return fields | {key: float(fields[key]) for key in is_number if isinstance(fields[key], str)}

    return dict(json.loads(text, object_hook=with_floats))


@dataclass(frozen=True)
class Port:
    """An input or an output. Where it is quantized, `real = (stored - zero_point) * scale`."""

    name: str | None
    """What the model's signature calls it, or else the tensor's name."""
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scale: float | tuple[float, ...] | None
    """One for the tensor, one for each index of `axis`, or None if it is not quantized."""
    zero_point: int | tuple[int, ...] | None
    axis: int | None
    labels: tuple[str, ...] | None = field(repr=False)
    """The names of an output's classes, from the model's metadata."""

    @classmethod
    def _each(cls, described: list[dict[str, Any]]) -> list[Port]:
        # The command starts sooner without NumPy.
        import numpy as np

        def along_axis(port: dict[str, Any], key: str) -> Any:
            return port[key] and (port[key][0] if port["axis"] is None else tuple(port[key]))

        return [
            cls(
                name=port["signature_name"] or port["name"],
                shape=tuple(port["shape"]),
                dtype=np.dtype(port["dtype"]),
                scale=along_axis(port, "scales"),
                zero_point=along_axis(port, "zero_points"),
                axis=port["axis"],
                labels=tuple(port.get("labels", ())) or None,
            )
            for port in described
        ]


@dataclass(frozen=True)
class Compiled:
    """Source code in memory, and what it needs. Sizes are in bytes."""

    files: dict[str, bytes] = field(repr=False)
    target: str
    arena_bytes: int
    ram_bytes: int
    """The arena with the inputs and outputs. The stack comes on top."""
    weight_bytes: int
    macs: int
    inputs: list[Port]
    outputs: list[Port]

    def save(self, folder: PathLike) -> None:
        """Writes the files into `folder`, which is made if need be. It replaces only files that tosaka wrote."""
        _native.write_sources(folder, list(self.files.items()))


@dataclass(frozen=True)
class Model:
    """TOSA in MLIR text, from `optimize` or `quantize`. Every function takes it as a model."""

    text: str = field(repr=False)
    summary: str
    """The explanation, if `optimize` was asked for one, or what `quantize` says of the accuracy."""
    accuracy: dict[str, Any] | None = field(default=None, repr=False)
    """That of `tosaka quantize --json`."""

    def save(self, path: PathLike) -> None:
        """Writes the text, or a TOSA FlatBuffer if the name ends in `.tosa`."""
        is_binary = Path(path).suffix.lower() == ".tosa"
        _native.write(path, load(self).to_tosa() if is_binary else self.text.encode())

    def _repr_html_(self) -> str:
        return _preformatted(self.summary or f"A model in {len(self.text):,} characters of MLIR")


@dataclass(frozen=True)
class Comparison:
    """How far apart two models are. It prints as the command's summary, and is true unless they differ."""

    verdict: Literal["equal", "near", "different"]
    figures: dict[str, Any] = field(repr=False)
    """Those of `tosaka compare --json`."""
    summary: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.verdict != "different"

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return _preformatted(self.summary)


@dataclass(frozen=True)
class Report:
    """A page about a compilation. A notebook shows it inline."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Writes the page, which needs no other file."""
        _native.write(path, self.html.encode())

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 800px; border: 0"'
        return f'<iframe title="tosaka report" {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def _preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


ModelLike = PathLike | bytes | bytearray | memoryview | Model
"""A path, the contents of a file, or what `optimize` or `quantize` gave."""


def load(model: ModelLike) -> _native.Loaded:
    if isinstance(model, Model):
        return _native.Loaded("<model>", model.text.encode())
    if isinstance(model, bytes | bytearray | memoryview):
        return _native.Loaded("<bytes>", bytes(model))
    if isinstance(model, str) and "\n" in model and not os.path.exists(model):
        return _native.Loaded("<text>", model.encode())
    return _native.Loaded.open(os.fspath(model))
