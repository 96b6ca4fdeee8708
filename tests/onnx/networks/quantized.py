"""Quantized forms. A group takes integers and gives integers, which must be within a step of its real-number result."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker

STORED = ("int8", "uint8", "int16", "uint16")


def scaling(net: Network, dtype: str, reach: float, count: int = 0, is_symmetric: bool = False) -> list[str]:
    """A scale and a zero point, or `count` of each, for real numbers up to about `reach`."""
    info, shape = np.iinfo(dtype), [count] if count else []
    steps, middle = info.max - info.min, (info.min + info.max + 1) // 2
    zero = middle if is_symmetric else net.pick(middle, info.min, middle + net.integer(-steps // 4, steps // 4))
    return [net.constant(net.random.uniform(1, 3, shape) * reach / steps, "float32"), net.constant(np.full(shape, zero), dtype)]


def stored_input(net: Network, shape: Sequence[int], dtype: str) -> list[str]:
    return [net.input(net.values(shape, dtype)), *scaling(net, dtype, 1)]


def stored_weights(net: Network, shape: Sequence[int], axis: int) -> list[str]:
    return [net.constant(net.values(shape, "int8")), *scaling(net, "int8", 1, net.pick(0, shape[axis]), is_symmetric=True)]


def real_input(net: Network, shape: Sequence[int], dtype: str) -> str:
    return net.op("DequantizeLinear", *stored_input(net, shape, dtype))


def group(net: Network, real: str, dtype: str, reach: float) -> str:
    net.steps, net.is_integer = 1, True
    return net.op("QuantizeLinear", real, *scaling(net, dtype, reach))


@maker
def qdq_convolution(net: Network) -> Sequence[str]:
    dtype, (shape, kernel, attributes) = net.pick(*STORED), net.convolution()
    weights = net.op("DequantizeLinear", *stored_weights(net, kernel, 0), axis=0)
    sums = net.op("Conv", real_input(net, shape, dtype), weights, net.weights(kernel[0]), **attributes)
    return [group(net, net.op("Relu", sums) if net.integer(0, 1) else sums, dtype, 4)]


@maker
def qdq_product(net: Network) -> Sequence[str]:
    dtype, (rows, depth, columns) = net.pick(*STORED), net.integers(3, 1, 9)
    x, weights = real_input(net, [rows, depth], dtype), net.op("DequantizeLinear", *stored_weights(net, [depth, columns], 1), axis=1)
    products = [net.op("Gemm", x, weights, net.weights(columns)), net.op("MatMul", x, weights)]
    # Two inputs of 16 bits with zero points have no integer product.
    products += [net.op("MatMul", x, real_input(net, [2, depth, columns], dtype))] if dtype.endswith("8") else []
    return [group(net, product, dtype, 4) for product in products]


@maker
def qdq_elementwise(net: Network) -> Sequence[str]:
    dtype = net.pick(*STORED)
    a, b = real_input(net, [2, 3, 9], dtype), real_input(net, [3, 1], dtype)
    results = [net.op(name, a, b) for name in ("Add", "Sub", "Mul", "Max")]
    results += [net.op(name, a) for name in ("Sigmoid", "HardSwish", "Gelu", "LeakyRelu")]
    return [group(net, result, dtype, 2) for result in results]


@maker
def qdq_windows(net: Network) -> Sequence[str]:
    dtype = net.pick("int8", "uint8")
    x, window = real_input(net, [1, 3, 7, 8], dtype), net.window(2, may_dilate=False)
    results = [net.op("MaxPool", x, **window), net.op("AveragePool", x, count_include_pad=net.integer(0, 1), **window),
               net.op("GlobalAveragePool", x), net.op("ReduceMean", x, net.constant([net.integer(1, 3)])),
               net.op("Resize", x, "", net.constant([1, 1, 2, 2], "float32"), mode=net.pick("nearest", "linear")),
               net.op("Concat", x, real_input(net, [1, 2, 7, 8], dtype), axis=1)]
    return [group(net, result, dtype, 1) for result in results]


@maker
def qdq_rows(net: Network) -> Sequence[str]:
    """These have floats inside, but only such as every target rounds alike."""
    dtype, width = net.pick(*STORED), net.pick(5, 40, 600)
    x, narrow = real_input(net, [2, 4, width], dtype), real_input(net, [2, 4, width], net.pick("int8", "uint8"))
    results = [group(net, net.op("Softmax", narrow, axis=net.pick(1, -1)), dtype, 8 / width),
               group(net, net.op("LayerNormalization", x, net.weights(width), net.weights(width)), dtype, 4),
               group(net, net.op("InstanceNormalization", x, net.weights(4), net.weights(4)), dtype, 4)]
    net.is_integer = False
    return results


@maker
def quantized_operators(net: Network) -> Sequence[str]:
    net.steps, net.is_integer, (shape, kernel, attributes) = 1, True, net.convolution()
    x, y = stored_input(net, shape, "uint8"), scaling(net, "uint8", 4)
    other, matrix = stored_input(net, shape, "uint8"), stored_input(net, [3, 5], "uint8")
    # Without VNNI the runtime saturates pairs of products of unsigned by signed bytes.
    weights, right = ([net.constant(net.values(each, "uint8")), *scaling(net, "uint8", 1)] for each in (kernel, [5, 4]))
    bias = net.constant(net.integers(kernel[0], -999, 999), "int32")
    return [net.op("QLinearConv", *x, *weights, *y, bias, **attributes), net.op("QLinearMatMul", *matrix, *right, *y),
            net.op("com.microsoft.QGemm", *matrix, *right, net.constant(net.integers(4, -999, 999), "int32"), *y),
            *(net.op(f"com.microsoft.QLinear{name}", *x, *other, *y) for name in ("Add", "Mul")),
            *(net.op(f"com.microsoft.QLinear{name}", *x, *y) for name in ("Sigmoid", "LeakyRelu", "GlobalAveragePool")),
            net.op("com.microsoft.QLinearConcat", *y, *x, *other, axis=1)]


@maker
def integer_sums(net: Network) -> Sequence[str]:
    (shape, kernel, attributes), (rows, depth, columns) = net.convolution(), net.integers(3, 1, 9)

    def drawn(*extents: int) -> str:
        return net.pick(net.input, net.constant)(net.values(extents, "uint8"))

    x, left = (net.input(net.values(each, "uint8")) for each in (shape, [2, rows, depth]))
    return [net.op("ConvInteger", x, drawn(*kernel), drawn(), drawn(), **attributes),
            net.op("MatMulInteger", left, drawn(depth, columns), drawn(), drawn(*net.pick([], [columns])))]


@maker
def dynamic_quantization(net: Network) -> Sequence[str]:
    x = net.input(net.values([3, 40]) + net.pick(0, 9, -9))
    weights = [net.constant(net.values([40, 5], "uint8")), *scaling(net, "uint8", 1, net.pick(0, 5))]
    return [*net.several(3, "DynamicQuantizeLinear", x), net.op("com.microsoft.DynamicQuantizeMatMul", x, *weights, net.weights(5))]


@maker
def weights_in_blocks(net: Network) -> Sequence[str]:
    net.tolerance, block, bits, units, depth = 2e-4, net.pick(16, 32), net.pick(4, 4, 8), net.integer(1, 20), net.pick(32, 64, 70)
    x, blocks = net.floats(net.integer(1, 3), depth), -(-depth // block)
    packed = net.constant(net.values([units, blocks, block * bits // 8], "uint8"))
    zeros = net.pick("", net.constant(net.values([units, -(-blocks * bits // 8)], "uint8")))
    spread = net.op("DequantizeLinear", net.constant(net.values([depth, units], "int8")), net.weights(blocks, units),
                    net.constant(net.values([blocks, units], "int8")), axis=0, block_size=block)
    return [net.op("com.microsoft.MatMulNBits", x, packed, net.weights(units, blocks), zeros, K=depth, N=units, bits=bits, block_size=block),
            net.op("MatMul", x, spread)]
