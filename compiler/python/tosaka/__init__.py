"""Runs, compiles and quantizes neural networks: .tflite, .onnx, .tosa and MLIR files.

    session = tosaka.Session("model.tflite")
    [scores] = session.run(image)

Options are the flags of the `tosaka` command, with underscores for hyphens.
"""

from . import _native
from ._commands import compare, compile, optimize, quantize, report
from ._errors import (
    Error,
    HostError,
    InputError,
    ModelError,
    OptionError,
    RunError,
    TosakaWarning,
)
from ._results import Comparison, Compiled, Model, Port, Report
from ._session import Session

__version__ = _native.VERSION

__all__ = [
    "Comparison",
    "Compiled",
    "Error",
    "HostError",
    "InputError",
    "Model",
    "ModelError",
    "OptionError",
    "Port",
    "Report",
    "RunError",
    "Session",
    "TosakaWarning",
    "compare",
    "compile",
    "optimize",
    "quantize",
    "report",
]
