"""Sums of products that are placed on the rounding steps of their rescale, where a wrong last bit of a factor shows."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options

CHANNELS = 24


def encodings(net: Network, dtype: str, reach: float, count: int) -> tuple[tuple[float, int], np.ndarray, tuple[float, int]]:
    """The input's, the weights' scales and the output's, with which sums of about `reach` span the output."""
    source, result = net.quantization(dtype) or (1, 0), net.quantization(dtype) or (1, 0)
    factors = net.random.uniform(1, 2, count) * (np.iinfo(dtype).max - np.iinfo(dtype).min) / reach
    return source, np.array([net.scale(factor * result[0] / source[0]) for factor in factors]), result


def steps(net: Network, dtype: str, zero: int, factors: np.ndarray) -> np.ndarray:
    """For each channel, a sum that is nearest to half a step of the output."""
    levels = net.random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, CHANNELS) - zero
    return np.round((levels + 0.5) / factors).astype(np.int64)


@maker
def layer_on_steps(net: Network) -> Sequence[int]:
    """The weights are 1, so that the pixels take each channel's sum across the step at which its bias stands."""
    name, dtype = net.pick("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED"), net.pick("int8", "uint8", "int16")
    count = 1 if dtype == "uint8" else net.pick(1, CHANNELS)
    source, scales, result = encodings(net, dtype, 2.0 ** net.integer(18, 29), count)
    limits = np.iinfo(dtype)
    pixels = np.clip(np.arange(-64, 64) + source[1], limits.min, limits.max).astype(dtype).reshape(1, 8, 16, 1)
    kernel = {"DEPTHWISE_CONV_2D": [1, 1, 1, CHANNELS], "FULLY_CONNECTED": [CHANNELS, 1]}.get(name, [CHANNELS, 1, 1, 1])
    zero = 128 if dtype == "uint8" else 0
    ones = np.full(kernel, zero + 1, "uint8" if zero else "int8")
    x, weights = net.input(pixels, source), net.constant(ones, (scales, zero), kernel.index(CHANNELS))
    sums = steps(net, dtype, result[1], source[0] * scales / result[0])
    bias = net.constant(sums.astype("int64" if dtype == "int16" else "int32"), (source[0] * scales, 0))
    inputs, table = {
        "CONV_2D": ([x, weights, bias], options("Conv2D", strideH=1, strideW=1)),
        "DEPTHWISE_CONV_2D": ([x, weights, bias], options("DepthwiseConv2D", strideH=1, strideW=1, depthMultiplier=CHANNELS)),
        "TRANSPOSE_CONV": ([net.ints([1, 8, 16, CHANNELS]), weights, x, bias], options("TransposeConv", strideH=1, strideW=1)),
        "FULLY_CONNECTED": ([x, weights, bias], options("FullyConnected")),
    }[name]
    return net.operator(name, inputs, [net.tensor(dtype, result)], table)


@maker
def matmul_on_steps(net: Network) -> Sequence[int]:
    """There is no bias, so each column spells its sum in parts, which are multiplied by 127 and by 1."""
    dtype, depth = net.pick("int8", "int8", "int16"), 200
    source, (scale,), result = encodings(net, dtype, depth * 127 * 127, 1)
    coarse, fine = np.divmod(steps(net, dtype, result[1], np.array(source[0] * scale / result[0])), 127)
    columns = np.vstack([(coarse + np.arange(depth)[:, None]) // depth, fine, np.ones(CHANNELS)])
    rows = np.array([[*[127] * depth, 1, offset] for offset in range(-3, 4)])
    inputs = [net.input(rows.astype(dtype), (source[0], 0)), net.input(columns.astype(dtype), (scale, 0))]
    return net.operator("BATCH_MATMUL", inputs, [net.tensor(dtype, result)], options("BatchMatMul"))


@maker
def mul_on_steps(net: Network) -> Sequence[int]:
    """Of 16 bits, with products so large that the last bits of the factor move many of them across a step."""
    a, b = (net.quantization("int16") or (1, 0) for _ in range(2))
    result = net.scale(a[0] * b[0] * net.random.uniform(2**14, 2**15)), 0
    inputs = [net.input(net.values([2000], "int16"), quantization) for quantization in (a, b)]
    return net.operator("MUL", inputs, [net.tensor("int16", result)], options("Mul"))
