"""Changes of type and of encoding."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options

STORED = ("int8", "uint8", "int16")


@maker
def quantize(net: Network) -> Sequence[int]:
    """The inputs are the floats around halves of a step."""
    dtype, net.is_finite = net.pick(*STORED), True
    (scale, zero), count = net.quantization(dtype) or (1, 0), net.pick(1, 1, 3)
    scales = (scale * net.random.uniform(1, 2, count)).astype(np.float32)
    halves = ((net.values([80, 1, 3], dtype) * 1.1).round() - zero + 0.5) * scales
    around = halves.astype(np.float32).view(np.int32) + np.arange(-2, 3, dtype=np.int32)[:, None]
    return net.operator("QUANTIZE", [net.input(around.view(np.float32))], [net.tensor(dtype, (scales, zero), axis=2)])


@maker
def requantize(net: Network) -> Sequence[int]:
    source, target = net.pick(*STORED, "int32"), net.pick(*STORED, "int32")
    before, after = (net.quantization(dtype, 0.1, 30) or (1e-4, 0) for dtype in (source, target))
    return net.operator("QUANTIZE", [net.input(net.values([500], source), before)], [net.tensor(target, after)])


@maker
def dequantize(net: Network) -> Sequence[int]:
    dtype = net.pick(*STORED, "float16")
    x = net.pick(net.input, net.constant)(net.values([3, 100], dtype), net.quantization(dtype))
    (real,) = net.operator("DEQUANTIZE", [x], [net.tensor("float32")])
    return net.operator("ADD", [real, net.input(net.values([100], "float32"))], [net.tensor("float32")], options("Add"))


@maker
def float_island(net: Network) -> Sequence[int]:
    dtype = net.pick("int8", "uint8")
    x = net.input(np.arange(256).astype(dtype), net.quantization(dtype))
    (real,) = net.operator("DEQUANTIZE", [x], [net.tensor("float32")])
    for name in net.pick(["MUL", "ADD"], ["DIV"], ["SUB", "DIV"]):
        operand = net.constant(np.array(net.pick(0.5, 3, 0.1), np.float32))
        (real,) = net.operator(name, [real, operand], [net.tensor("float32")], options(name.title()))
    return net.operator("QUANTIZE", [real], [net.tensor(dtype, net.quantization(dtype))])


@maker
def fake_quant(net: Network) -> Sequence[int]:
    net.is_finite = True
    table = options("FakeQuant", min=net.random.uniform(-4, 0.2), max=net.random.uniform(0.5, 4), numBits=net.pick(4, 8, 16))
    return net.operator("FAKE_QUANT", [net.input(net.values([200], "float32"))], [net.tensor("float32")], table)


@maker
def cast(net: Network) -> Sequence[int]:
    source, target = (net.pick(*STORED, "int32", "int64", "float32", "float32", "bool") for _ in range(2))
    net.is_elementwise = True
    return net.operator("CAST", [net.input(net.wide_values([60], source))], [net.tensor(target)])
