"""Operators on floats, in the forms that ONNX's own tests leave out."""

from collections.abc import Sequence

import numpy as np
from onnx import AttributeProto, helper

from .network import Network, maker


@maker
def convolution(net: Network) -> Sequence[str]:
    shape, weights, attributes = net.convolution()
    return [net.op("Conv", net.floats(*shape), net.weights(*weights), net.pick("", net.weights(weights[0])), **attributes)]


@maker
def transposed_convolution(net: Network) -> Sequence[str]:
    shape, weights, attributes = net.convolution()
    units, attributes["output_padding"] = net.integer(1, 3), [net.integer(0, stride - 1) for stride in attributes["strides"]]
    kernel = net.weights(shape[1], units, *weights[2:])
    return [net.op("ConvTranspose", net.floats(*shape), kernel, net.weights(units * attributes["group"]), **attributes)]


@maker
def pools(net: Network) -> Sequence[str]:
    rank = net.integer(1, 3)
    x, window = net.floats(2, 3, *net.integers(rank, 5, 8)), net.window(rank)
    window["ceil_mode"] = net.integer(0, 1) if "pads" in window else 0
    average = net.op("AveragePool", x, count_include_pad=net.integer(0, 1), **window)
    return [average, *net.several(net.integer(1, 2), "MaxPool", x, **window), net.op("GlobalAveragePool", x)]


@maker
def resize(net: Network) -> Sequence[str]:
    shape = [1, 2, *net.integers(2, 2, 7)]
    sizes = [1, 2, *(net.pick(2 * extent, 4 * extent, net.integer(1, 16)) for extent in shape[2:])]
    mapping = net.pick("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    modes = {"mode": net.pick("nearest", "linear", "cubic"), "nearest_mode": net.pick("floor", "round_prefer_floor")}
    return [net.op("Resize", net.floats(*shape), "", "", net.constant(sizes), coordinate_transformation_mode=mapping, **modes)]


@maker
def recurrent(net: Network) -> Sequence[str]:
    (operator, gates, states), (length, batch, depth, hidden) = net.pick(("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2)), net.integers(4, 1, 5)
    direction = net.pick("forward", "reverse", "bidirectional")
    ways, units = 1 + (direction == "bidirectional"), gates * hidden
    lengths = net.input(np.array(net.integers(batch, 1, length), np.int32)) if net.integer(0, 1) else ""
    inputs = [net.floats(length, batch, depth), net.weights(ways, units, depth), net.weights(ways, units, hidden),
              net.weights(ways, 2 * units), lengths, *(net.floats(ways, batch, hidden) for _ in range(states))]
    inputs += [net.weights(ways, 3 * hidden)] if operator == "LSTM" and net.integer(0, 1) else []
    options = {"linear_before_reset": net.integer(0, 1)} if operator == "GRU" else {}
    return net.several(1 + states, operator, *inputs, direction=direction, hidden_size=hidden, **options)


@maker
def products(net: Network) -> Sequence[str]:
    rows, depth, columns = net.integers(3, 1, 6)
    left, right = (net.pick([depth], *([*batches, *matrix] for batches in ([], [1], [3], [2, 1])))
                   for matrix in ([rows, depth], [depth, columns]))
    equation = net.pick("bhqd,bhkd->bhqk", "bhqd,bhkd->qbk", "...qd,...kd", "bhqd,bhkd->")
    return [net.op("MatMul", net.floats(*left), net.floats(*right)),
            net.op("Einsum", net.floats(2, 3, rows, depth), net.floats(2, 3, columns, depth), equation=equation)]


@maker
def slices_and_pads(net: Network) -> Sequence[str]:
    x, step = net.floats(6, 7), net.pick(1, 2, 3, -1, -2)
    bounds = [net.pick(0, 1, -6, -99), net.pick(5, -1, 99, 2**62)][::1 if step > 0 else -1]
    part = net.op("Slice", x, *(net.constant([number]) for number in (*bounds, net.pick(0, -1), step)))
    mode = net.pick("constant", "reflect", "edge", "wrap")
    padded = net.op("Pad", x, net.constant(net.integers(4, 0, 3)), net.floats(), mode=mode)
    indices = net.input(np.array(net.integers(4, -6, 5)).reshape(2, 2))
    return [part, padded, net.op("Gather", x, indices, axis=net.integer(0, 1)), net.op("GatherElements", x, indices)]


@maker
def shape_arithmetic(net: Network) -> Sequence[str]:
    """Of the kind that exporters write, with empty lists and a quotient of floats."""
    width = net.pick(7, 41, 47, 49)
    x = net.floats(width, width)
    shape = net.op("Shape", x)
    nothing = net.op("Slice", shape, net.constant([0]), net.constant([0]))
    real = net.op("Cast", shape, to=1)
    ones = net.op("Cast", net.op("Floor", net.op("Div", real, real)), to=7)
    return [net.op("Reshape", x, net.op("Concat", nothing, ones, net.constant([-1]), axis=0))]


@maker
def control_flow(net: Network) -> Sequence[str]:
    values = net.values([3, 4])
    x, holds = net.input(values), net.pick(net.input, net.constant)(np.array(net.pick(True, False)))
    chosen = net.op("If", holds, then_branch=net.subgraph([], lambda: [net.op("Abs", x)]),
                    else_branch=net.subgraph([], lambda: [net.op("Mul", x, net.weights(4))]))

    def step(index: str, goes_on: str, total: str) -> list[str]:
        total = net.op("Add", total, net.op("Gather", chosen, index))
        return [net.op("Identity", goes_on), total, net.op("Neg", total)]

    body = net.subgraph([net.port(each) for each in (np.array(0), np.array(True), values[0])], step)
    return net.several(2, "Loop", net.constant(net.integer(1, 3)), net.pick("", net.constant(True)), net.weights(4), body=body)


@maker
def functions(net: Network) -> Sequence[str]:
    node = helper.make_node("LeakyRelu", ["x"], ["y"])
    node.attribute.append(AttributeProto(name="alpha", ref_attr_name="slope", type=AttributeProto.FLOAT))
    net.functions.append(helper.make_function("own", "Leak", ["x"], ["y"], [node], [helper.make_opsetid("", net.opset)], ["slope"]))
    return [net.op("own.Leak", net.op("own.Leak", net.floats(5), slope=0.5), slope=3.0)]


@maker
def old_opsets(net: Network) -> Sequence[str]:
    net.opset = net.pick(9, 10)
    x = net.floats(1, 2, 3, 4)
    scales = net.constant([1, 1, 2, net.pick(2, 1.5)], "float32")
    return [net.op("Softmax", x, axis=net.integer(1, 3)), net.op("Clip", x, min=-0.5), net.op("ReduceSum", x, axes=[1, 3]),
            net.op("Pad", x, pads=[0, 0, 1, 0, 0, 0, -1, 2], value=2.0), net.op("Unsqueeze", x, axes=[0, 3]),
            net.op("Upsample" if net.opset == 9 else "Resize", x, scales, mode=net.pick("nearest", "linear"))]


@maker
def fused_by_the_runtime(net: Network) -> Sequence[str]:
    x, bias = net.floats(2, 3, 8), net.weights(8)
    return [*(net.op(f"com.microsoft.{name}", x, bias) for name in ("BiasGelu", "FastGelu")), net.op("com.microsoft.QuickGelu", x),
            net.op("com.microsoft.SkipLayerNormalization", x, net.floats(2, 3, 8), net.weights(8), net.weights(8), bias),
            net.op("com.microsoft.SkipSimplifiedLayerNormalization", x, net.floats(2, 3, 8), net.weights(8)),
            net.op("com.microsoft.FusedMatMul", x, x, transB=1, alpha=0.5)]
