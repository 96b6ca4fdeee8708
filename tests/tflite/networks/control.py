"""Resource variables, branches and loops."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from .network import Network, maker, options


@contextmanager
def subgraph(net: Network) -> Iterator[int]:
    """Sends tensors and operators to a new graph, and gives its index."""
    outer, net.graph = net.graph, net.subgraph()
    yield len(net.model.subgraphs) - 1
    net.graph = outer


def handle(net: Network, name: str) -> int:
    return net.operator("VAR_HANDLE", [], [net.tensor("resource")], options("VarHandle", container="", sharedName=name))[0]


def combined(net: Network, name: str, a: int, b: int, dtype: str, shape: Sequence[int]) -> int:
    return net.operator(name, [a, b], [net.tensor(dtype, None, shape)], options(name.title()))[0]


@maker
def streaming(net: Network) -> Sequence[int]:
    """Two variables that each delay their input by a call."""
    net.calls = 4
    dtype, shape = net.pick("int8", "int16", "float32"), [1, *net.shape(net.integer(1, 3))]
    quantization, names = net.quantization(dtype), ["first", "second"]
    with subgraph(net) as initializer:
        for name in reversed(names):
            net.operator("ASSIGN_VARIABLE", [handle(net, name), net.constant(net.values(shape, dtype), quantization)], [])
    net.operator("CALL_ONCE", [], [], options("CallOnce", initSubgraphIndex=initializer))
    x = net.input(net.values([net.calls, *shape[1:]], dtype), quantization)
    for name in names:
        variable = handle(net, name)
        old = net.operator("READ_VARIABLE", [variable], [net.tensor(dtype, quantization, shape)])[0]
        net.operator("ASSIGN_VARIABLE", [variable, x], [])
        x = old
    return [x]


@maker
def branch(net: Network) -> Sequence[int]:
    net.calls = 4
    shape, branches = [1, *net.shape(2)], []
    for name in ("ADD", "MUL"):
        with subgraph(net) as index:
            net.graph.inputs = [net.tensor("float32", None, shape) for _ in range(2)]
            net.graph.outputs = [combined(net, name, net.graph.inputs[0], net.graph.inputs[1], "float32", shape)]
            branches.append(index)
    condition, x = net.input(net.values([net.calls], "bool")), net.input(net.values([net.calls, *shape[1:]], "float32"))
    table = options("If", thenSubgraphIndex=branches[0], elseSubgraphIndex=branches[1])
    inputs = [condition, x, net.constant(net.values(shape, "float32"))]
    return net.operator("IF", inputs, [net.tensor("float32", None, shape)], table)


@maker
def loop(net: Network) -> Sequence[int]:
    """Adds one tensor to another, as often as an input says."""
    shape = net.shape(2)

    def carried() -> list[int]:
        return [net.tensor("int32", None, [1]), net.tensor("float32", None, shape), net.tensor("float32", None, shape)]

    with subgraph(net) as test:
        net.graph.inputs = carried()
        net.graph.outputs = [combined(net, "GREATER", net.graph.inputs[0], net.ints([0]), "bool", [1])]
    with subgraph(net) as body:
        left, total, step = net.graph.inputs = carried()
        fewer = combined(net, "SUB", left, net.ints([1]), "int32", [1])
        net.graph.outputs = [fewer, combined(net, "ADD", total, step, "float32", shape), step]
    inputs = [net.input(np.array([net.integer(0, 5)], np.int32))]
    inputs += [net.input(net.values(shape, "float32")) for _ in range(2)]
    return net.operator("WHILE", inputs, carried(), options("While", condSubgraphIndex=test, bodySubgraphIndex=body))
