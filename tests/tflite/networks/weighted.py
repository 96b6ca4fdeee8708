"""Convolutions, products of matrices and pools."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .network import LEFT_OUT, Network, maker, options

TYPES = ("int8", "int8", "uint8", "int16", "float32")


def layer(net: Network, dtype: str, shape: Sequence[int], kernel: Sequence[int], axis: int, table: Any,
          round_scales: bool = False) -> tuple[list[int], int]:
    """The input, weights and any bias, and an output that spans most of the sums."""
    if dtype == "float32":
        weights = [net.constant(net.values(extents, dtype)) for extents in (kernel, [kernel[axis]])]
        return [net.input(net.values(shape, dtype)), *weights], net.tensor(dtype)
    (scale, zero), (step, level) = net.quantization(dtype) or (1, 0), net.quantization(dtype, 8, 30) or (1, 0)
    count = 1 if dtype == "uint8" else net.pick(1, kernel[axis], kernel[axis])
    scales = net.random.uniform(0.5, 2, count) * step / scale / 64 / np.sqrt(np.prod(kernel) / kernel[axis])
    scales = np.array([net.scale(near) for near in scales])
    if round_scales:
        scale, step = (float(2.0 ** np.round(np.log2(value))) for value in (scale, step))
        scales = 2.0 ** np.round(np.log2(scales))
    stored = net.values(kernel, "uint8") if dtype == "uint8" else np.maximum(net.values(kernel, "int8"), -127)
    inputs = [net.input(net.values(shape, dtype), (scale, zero)),
              net.constant(stored, (scales, net.integer(100, 160) if dtype == "uint8" else 0), axis)]
    bias = net.pick("int64", "int64", "int32") if dtype == "int16" else "int32"
    if dtype == "int16" and bias == "int32" and hasattr(table, "quantizedBiasType"):
        table.quantizedBiasType = schema.TensorType.INT32
    inputs.append(net.constant(net.values([kernel[axis]], bias) // 8, (scales * scale, 0)))
    return inputs, net.tensor(dtype, (step, level))


def sliding(net: Network, name: str, **fields: object) -> Any:
    return options(name, padding=net.integer(0, 1), strideH=net.integer(1, 3), strideW=net.integer(1, 3),
                   fusedActivationFunction=net.pick(0, 0, 1, 2, 3), **fields)


def dilated(net: Network, name: str, **fields: object) -> Any:
    return sliding(net, name, dilationHFactor=net.pick(1, 1, 2), dilationWFactor=net.pick(1, 1, 3), **fields)


def image(net: Network, channels: int) -> list[int]:
    return [net.integer(1, 2), net.integer(7, 14), net.integer(7, 14), channels]


@maker
def conv_2d(net: Network) -> Sequence[int]:
    groups, depth, table = net.pick(1, 1, 2, 3), net.integer(1, 5), dilated(net, "Conv2D")
    kernel = [groups * net.integer(1, 6), *net.shape(2, 3), depth]
    inputs, output = layer(net, net.pick(*TYPES), image(net, groups * depth), kernel, 0, table)
    return net.operator("CONV_2D", inputs, [output], table)


@maker
def conv_3d(net: Network) -> Sequence[int]:
    table = dilated(net, "Conv3D", strideD=net.integer(1, 2), dilationDFactor=net.integer(1, 2))
    inputs, output = layer(net, "float32", [1, 5, 7, 8, 2], [*net.shape(3, 3), 2, 3], 4, table)
    return net.operator("CONV_3D", inputs[:net.integer(2, 3)], [output], table)


@maker
def conv_3d_transpose(net: Network) -> Sequence[int]:
    table = dilated(net, "Conv3D", strideD=net.integer(1, 2), dilationDFactor=net.integer(1, 2))
    kernel, result = [*net.shape(3, 3), 3, 2], [net.integer(1, 2), 6, 7, 8, 3]
    steps = zip(result[1:], kernel, (table.strideD, table.strideH, table.strideW),
                (table.dilationDFactor, table.dilationHFactor, table.dilationWFactor))
    extents = [(extent - 1 - (taps - 1) * gap * table.padding) // stride + 1 for extent, taps, stride, gap in steps]
    net.is_finite = True
    (x, weights, bias), output = layer(net, "float32", [result[0], *extents, 2], kernel, 3, table)
    return net.operator("CONV_3D_TRANSPOSE", [net.ints(result), weights, x, bias][:net.integer(3, 4)], [output], table)


@maker
def depthwise_conv_2d(net: Network) -> Sequence[int]:
    channels, multiplier = net.integer(1, 8), net.pick(1, 1, 2, 3)
    table, kernel = dilated(net, "DepthwiseConv2D", depthMultiplier=multiplier), [1, *net.shape(2, 3), channels * multiplier]
    inputs, output = layer(net, net.pick(*TYPES), image(net, channels), kernel, 3, table)
    return net.operator("DEPTHWISE_CONV_2D", inputs[:net.pick(2, 3, 3)], [output], table)


@maker
def transpose_conv(net: Network) -> Sequence[int]:
    table, kernel = sliding(net, "TransposeConv"), [net.integer(1, 5), *net.shape(2, 5), net.integer(1, 5)]
    result = image(net, kernel[0])
    extents = [(extent - (window if table.padding else 1)) // stride + 1
               for extent, window, stride in zip(result[1:], kernel[1:], (table.strideH, table.strideW))]
    (x, weights, bias), output = layer(net, net.pick(*TYPES), [result[0], *extents, kernel[3]], kernel, 0, table)
    shape = net.pick(net.constant, net.constant, net.input)(np.array(result, np.int32))
    # TFLite Micro reads a bias of 32 bits as one of 64.
    count = 3 if table.quantizedBiasType else net.pick(3, 4, 4)
    return net.operator("TRANSPOSE_CONV", [shape, weights, x, bias][:count], [output], table)


@maker
def fully_connected(net: Network) -> Sequence[int]:
    table = options("FullyConnected", keepNumDims=net.pick(True, False), fusedActivationFunction=net.pick(0, 0, 1, 3))
    dtype, depth = net.pick(*TYPES), net.integer(1, 30)
    shape, kernel = [*net.shape(net.integer(1, 2), 12), depth], [net.integer(1, 30), depth]
    inputs, output = layer(net, dtype, shape, kernel, 0, table, round_scales=net.pick(False, False, True))
    return net.operator("FULLY_CONNECTED", [*inputs[:2], net.pick(inputs[2], inputs[2], LEFT_OUT)], [output], table)


@maker
def unusual_weights(net: Network) -> Sequence[int]:
    """Weights of 4 bits or that are an input, and a result of 16 bits."""
    kind = net.pick("packed", "input", "wide")
    dtype, quantization = ("uint8", (0.07, 8)) if kind == "wide" else ("int8", (0.07, 0))
    x, stored = net.input(net.values([20, 8], dtype), (0.03, 5)), net.values([6, 8], dtype) // 16
    weights = net.input(stored, quantization) if kind == "input" else net.constant(stored, quantization)
    if kind == "packed":
        net.narrow(weights)
    bias = net.constant(net.values([6], "int32") // 64, (0.03 * 0.07, 0))
    output = net.tensor("int16", (0.002, 0)) if kind == "wide" else net.tensor("int8", (0.05, -3))
    return net.operator("FULLY_CONNECTED", [x, weights, bias], [output], options("FullyConnected"))


@maker
def batch_matmul(net: Network) -> Sequence[int]:
    dtype, (rows, depth, columns) = net.pick("int8", "int8", "int16", "float32"), net.shape(3, 20)
    batches, adjoints, inputs = net.shape(net.integer(0, 2), 3), [net.pick(True, False) for _ in range(2)], []
    for matrix, adjoint in zip(([rows, depth], [depth, columns]), adjoints):
        own = [net.pick(extent, extent, 1) for extent in batches][net.pick(0, 0, 1):]
        inputs.append(net.input(net.values(own + matrix[::-1 if adjoint else 1], dtype), net.quantization(dtype, 2, 4)))
    table = options("BatchMatMul", adjX=adjoints[0], adjY=adjoints[1])
    return net.operator("BATCH_MATMUL", inputs, [net.tensor(dtype, net.quantization(dtype, 10, 80))], table)


@maker
def pool_2d(net: Network) -> Sequence[int]:
    name = net.pick("AVERAGE", "AVERAGE", "AVERAGE", "MAX", "MAX", "L2")
    dtype = "float32" if name == "L2" else net.pick(*TYPES)
    quantization, table = net.quantization(dtype), sliding(net, "Pool2D", filterHeight=net.integer(1, 6), filterWidth=net.integer(1, 6))
    x = net.input(net.values(image(net, net.integer(1, 6)), dtype), quantization)
    return net.operator(f"{name}_POOL_2D", [x], [net.tensor(dtype, quantization)], table)


@maker
def pruned_channel(net: Network) -> Sequence[int]:
    """One channel of the weights has a scale of 0."""
    scales, rank = np.array([0.07, 0, 0.02]), net.pick(2, 4)
    x = net.input(net.values([1, 3, 3, 8][-rank:], "int8"), (0.03, 5))
    weights = net.constant(net.values([3, *[1] * (rank - 2), 8], "int8"), (scales, 0))
    bias, output = net.constant(net.values([3], "int32") // 64, (0.03 * scales, 0)), net.tensor("int8", (0.5, -3))
    if rank == 2:
        return net.operator("FULLY_CONNECTED", [x, weights, bias], [output], options("FullyConnected"))
    return net.operator("CONV_2D", [x, weights, bias], [output], options("Conv2D", strideW=1, strideH=1))
