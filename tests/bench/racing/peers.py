"""The other runtimes, each loaded with a model and its inputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from .models import Model
from .timing import Runner


def litert(tflite: Path, inputs: list[np.ndarray], threads: int) -> Runner:
    """XNNPACK is the interpreter's default delegate."""
    return invoked(Interpreter(model_path=str(tflite), num_threads=threads), inputs).invoke


def onnx_runtime(onnx: Path, inputs: list[np.ndarray], threads: int) -> Callable[[], list[np.ndarray]]:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = threads, 3
    session = onnxruntime.InferenceSession(onnx, settings)
    return partial(session.run, None, dict(zip((port.name for port in session.get_inputs()), inputs, strict=True)))


def reference_results(model: Model, inputs: list[np.ndarray]) -> list[np.ndarray]:
    if model.is_onnx():
        return onnx_runtime(model.file, inputs, 1)()
    interpreter = Interpreter(model_path=str(model.file), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    return [interpreter.get_tensor(port["index"]) for port in invoked(interpreter, inputs).get_output_details()]


def invoked(interpreter: Interpreter, inputs: list[np.ndarray]) -> Interpreter:
    interpreter.allocate_tensors()
    for port, array in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], array.view(port["dtype"]).reshape(port["shape"]))
    interpreter.invoke()
    return interpreter


def open_vino(file: Path, inputs: list[np.ndarray], threads: int) -> Runner:
    core = openvino.Core()
    network = core.read_model(file)
    network.reshape({index: list(array.shape) for index, array in enumerate(inputs)})
    # Pinning would also tie down the calling thread, which all the runtimes share.
    config = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    # Otherwise it computes floats in 16 bits where the CPU can.
    config["INFERENCE_PRECISION_HINT"] = "f32"
    request = core.compile_model(network, "CPU", config).create_infer_request()
    for tensor, array in zip(request.input_tensors, inputs, strict=True):
        tensor.data[...] = array.view(tensor.data.dtype)
    # Straight into the native class, with no new inputs and no copy of the outputs: Python's share is not the peer's.
    run = partial(super(openvino.InferRequest, request).infer, {}, True, False)
    run()
    return run


# Each with the files that it reads.
PEERS: dict[str, tuple[Callable[[Path, list[np.ndarray], int], Runner], list[str]]] = {
    "XNNPACK": (litert, [".tflite"]),
    "ONNX Runtime": (onnx_runtime, [".onnx"]),
    "OpenVINO": (open_vino, [".tflite", ".onnx"]),
}
