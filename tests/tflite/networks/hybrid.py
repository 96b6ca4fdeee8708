"""Dynamic-range operators: float inputs with integer weights."""

from collections.abc import Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .network import LEFT_OUT, Network, maker, options
from .weighted import dilated, image, sliding


def floats(net: Network, shape: Sequence[int]) -> int:
    """Some are all of one sign, or all zero."""
    net.is_finite = True
    values = net.values(shape, "float32")
    return net.input(net.pick(values, values, values + 2, np.abs(values), values - 5, values * 0))


def weights(net: Network, shape: Sequence[int], axis: int | None = None, bits: int = 8) -> int:
    """With a scale for each index of `axis`, if there is one."""
    greatest = 2 ** (bits - 1) - 1
    scales = net.random.uniform(0.2, 0.6, 1 if axis is None else shape[axis]) / greatest
    stored = net.random.integers(-greatest - (bits == 4), greatest + 1, shape).astype(np.int8)
    index = net.constant(stored, (scales, 0), axis or 0)
    return net.narrow(index) if bits == 4 else index


def blockwise(net: Network, rows: int, blocks: int, size: int) -> int:
    index, details = weights(net, [rows, blocks * size], bits=4), schema.BlockwiseQuantizationT()
    scales = net.random.uniform(0.01, 0.1, [rows, blocks]).astype(np.float16)
    details.scales, details.zeroPoints, details.blockSize = net.constant(scales), -1, size
    parameters = net.graph.tensors[index].quantization = schema.QuantizationParametersT()
    parameters.detailsType, parameters.details = schema.QuantizationDetails.BlockwiseQuantization, details
    return index


def bias(net: Network, count: int) -> int:
    return net.constant(net.values([count], "float32"))


@maker
def hybrid_fully_connected(net: Network) -> Sequence[int]:
    units, depth, axis = net.integer(1, 90), net.integer(1, 70), net.pick(None, 0)
    table = options("FullyConnected", keepNumDims=net.pick(True, False), fusedActivationFunction=net.pick(0, 1, 3),
                    asymmetricQuantizeInputs=net.pick(True, False))
    inputs = [floats(net, [*net.shape(net.integer(1, 2)), depth]), weights(net, [units, depth], axis, net.pick(8, 4))]
    return net.operator("FULLY_CONNECTED", [*inputs, net.pick(bias(net, units), LEFT_OUT)], [net.tensor("float32")], table)


@maker
def blockwise_fully_connected(net: Network) -> Sequence[int]:
    net.reference_is_wrong = True
    units, blocks, size = net.integer(4, 150), net.integer(1, 4), net.pick(32, 64)
    inputs = [floats(net, [net.pick(1, 1, 3, 14), blocks * size]), blockwise(net, units, blocks, size), bias(net, units)]
    return net.operator("FULLY_CONNECTED", inputs, [net.tensor("float32")], options("FullyConnected"))


@maker
def hybrid_conv_2d(net: Network) -> Sequence[int]:
    groups, depth = net.pick(1, 1, 2), net.integer(1, 9)
    kernel, axis = [groups * net.integer(2, 9), *net.shape(2, 3), depth], net.pick(None, 0, 0) if groups == 1 else 0
    inputs = [floats(net, image(net, groups * depth)), weights(net, kernel, axis, net.pick(8, 8, 4)), bias(net, kernel[0])]
    return net.operator("CONV_2D", inputs, [net.tensor("float32")], dilated(net, "Conv2D"))


@maker
def hybrid_depthwise_conv_2d(net: Network) -> Sequence[int]:
    channels, multiplier = net.integer(2, 20), net.pick(1, 1, 2)
    kernel, table = [1, *net.shape(2, 3), channels * multiplier], dilated(net, "DepthwiseConv2D", depthMultiplier=multiplier)
    inputs = [floats(net, image(net, channels)), weights(net, kernel, 3), bias(net, kernel[3])]
    return net.operator("DEPTHWISE_CONV_2D", inputs, [net.tensor("float32")], table)


@maker
def hybrid_transpose_conv(net: Network) -> Sequence[int]:
    table, kernel = sliding(net, "TransposeConv"), [net.integer(2, 5), *net.shape(2, 4), net.integer(1, 5)]
    result, table.padding = image(net, kernel[0]), 0
    extents = [(extent - 1) // stride + 1 for extent, stride in zip(result[1:], (table.strideH, table.strideW))]
    inputs = [net.ints(result), weights(net, kernel, 0), floats(net, [result[0], *extents, kernel[3]]), bias(net, kernel[0])]
    return net.operator("TRANSPOSE_CONV", inputs, [net.tensor("float32")], table)


@maker
def hybrid_batch_matmul(net: Network) -> Sequence[int]:
    """With several axes of batches, the reference kernel mixes up the scales of the rows."""
    (rows, depth, columns), batches = net.shape(3, 20), net.shape(net.integer(0, 1), 3)
    table = options("BatchMatMul", adjX=net.pick(True, False), adjY=net.pick(True, False),
                    asymmetricQuantizeInputs=net.pick(True, False))
    right = net.pick([], batches) + [depth, columns][::-1 if table.adjY else 1]
    axis = net.pick(None, len(right) - 1 - table.adjY)
    inputs = [floats(net, batches + [rows, depth][::-1 if table.adjX else 1]), weights(net, right, axis)]
    return net.operator("BATCH_MATMUL", inputs, [net.tensor("float32")], table)


@maker
def hybrid_embedding_lookup(net: Network) -> Sequence[int]:
    rows, kind = net.integer(2, 40), net.pick("bytes", "nibbles", "blocks")
    if kind == "blocks":
        table = blockwise(net, rows, net.integer(1, 3), 32)
    else:
        table = weights(net, [rows, 2 * net.integer(1, 20)], net.pick(None, 0), 8 if kind == "bytes" else 4)
    indices = net.input(net.random.integers(0, rows, [net.integer(1, 6)]).astype(np.int32))
    return net.operator("EMBEDDING_LOOKUP", [indices, table], [net.tensor("float32")])


@maker
def hybrid_svdf(net: Network) -> Sequence[int]:
    net.calls, (rank, units, depth, length) = 4, net.shape(4, 6)
    filters, asymmetric = rank * units, net.pick(True, False)
    inputs = [floats(net, [net.calls, depth]), weights(net, [filters, depth]), weights(net, [filters, length]),
              bias(net, units), net.tensor("float32", None, [1, filters * length], variable=True)]
    return net.operator("SVDF", inputs, [net.tensor("float32")], options("SVDF", rank=rank, asymmetricQuantizeInputs=asymmetric))
