"""Runs a network on the reference kernels of LiteRT and of TFLite Micro."""

import re

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from networks.network import Network

MICRO_ARENA_BYTES = 1 << 24
# How LiteRT reports values for which an operator has no result.
BAD_VALUES = re.compile(r"out of bounds|positive_elements|Division by 0|does not support negative value|!= zero_point", re.IGNORECASE)


def inputs_by_call(net: Network) -> list[list[np.ndarray]]:
    if net.calls == 1:
        return [net.inputs]
    return [[values[call:call + 1] for values in net.inputs] for call in range(net.calls)]


def stacked(calls: list[list[np.ndarray]]) -> list[np.ndarray]:
    return calls[0] if len(calls) == 1 else [np.concatenate(outputs) for outputs in zip(*calls)]


def litert(net: Network) -> list[np.ndarray]:
    """Also writes the shapes that LiteRT has found into the network."""
    kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES if net.reference_is_wrong else OpResolverType.BUILTIN_REF
    kernels = OpResolverType.AUTO if net.needs_delegate else kernels
    interpreter = Interpreter(model_content=net.to_bytes(), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    graph, calls = net.model.subgraphs[0], []
    for inputs in inputs_by_call(net):
        for index, values in zip(graph.inputs, inputs):
            interpreter.set_tensor(index, values)
        interpreter.invoke()
        calls.append([interpreter.get_tensor(index) for index in graph.outputs])
    for details in interpreter.get_tensor_details():
        if details["index"] < len(graph.tensors):
            graph.tensors[details["index"]].shape = details["shape"].tolist()
    return stacked(calls)


def micro(net: Network) -> list[np.ndarray]:
    """The network must have its shapes."""
    from tflite_micro.python.tflite_micro import runtime

    interpreter, calls = runtime.Interpreter.from_bytes(net.to_bytes(), arena_size=MICRO_ARENA_BYTES), []
    for inputs in inputs_by_call(net):
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        calls.append([interpreter.get_output(index).copy() for index in range(len(net.model.subgraphs[0].outputs))])
    return stacked(calls)
