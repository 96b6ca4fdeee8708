"""Comparisons, choices, logic, and division that rounds down."""

from collections.abc import Sequence

import numpy as np

from .layout import NUMBERS, Data, broadcastable
from .network import Network, maker

COMPARISONS = ("EQUAL", "NOT_EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL")


def pair(net: Network, data: Data) -> list[int]:
    shape = net.shape(net.integer(1, 4), 7)
    return [data.input(shape), data.operand(broadcastable(net, shape))][::net.pick(1, -1)]


@maker
def compare_quantized(net: Network) -> Sequence[int]:
    dtype, width = net.pick("int8", "uint8", "int16"), net.pick(0.1, 1, 20)
    a, b = (net.input(net.values(shape, dtype), net.quantization(dtype, width, 4 * width)) for shape in ([100, 1], [100]))
    return net.operator(net.pick(*COMPARISONS), [a, b], [net.tensor("bool")])


@maker
def compare_plain(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int32", "int64", "bool"), net.shape(net.integer(1, 4))
    a = net.input((net.random.integers(-2, 3, shape) << net.pick(0, 0, 32 * (dtype == "int64"))).astype(dtype))
    b = net.constant(np.asarray(net.random.integers(-2, 3, broadcastable(net, shape))).astype(dtype))
    return net.operator(net.pick(*COMPARISONS[:2 if dtype == "bool" else 6]), [a, b], [net.tensor("bool")])


@maker
def extremum(net: Network) -> Sequence[int]:
    data = Data(net, NUMBERS)
    inputs = pair(net, data)
    data.quantization = net.pick(data.quantization, net.quantization(data.dtype))
    return net.operator(net.pick("MAXIMUM", "MINIMUM"), inputs, data.outputs())


@maker
def logical(net: Network) -> Sequence[int]:
    data = Data(net, ["bool"])
    both = net.operator(net.pick("LOGICAL_AND", "LOGICAL_OR"), pair(net, data), data.outputs())
    return net.operator("LOGICAL_NOT", both, data.outputs())


@maker
def bitwise_xor(net: Network) -> Sequence[int]:
    data = Data(net, ("int8", "uint8", "int16", "int32"))
    data.quantization = None
    return net.operator("BITWISE_XOR", pair(net, data), data.outputs())


@maker
def select(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4))
    condition = net.input(net.values(net.pick(shape, shape[:1], []), "bool"))
    return net.operator("SELECT", [condition, data.input(shape), data.operand(shape)], data.outputs())


@maker
def select_v2(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4))
    condition = net.input(net.values(broadcastable(net, shape), "bool"))
    return net.operator("SELECT_V2", [condition, data.input(shape), data.operand(broadcastable(net, shape))], data.outputs())


@maker
def floor_division(net: Network) -> Sequence[int]:
    """Floats are multiples of a tenth, so that many quotients lie next to a whole number."""
    dtype = net.pick("float32", "float32", "int32", "int16", "int8")
    unit, net.is_elementwise = 0.1 if dtype == "float32" else 1, True
    dividends = (net.random.integers(-127, 128, [40, 1]) * unit).astype(dtype)
    a = net.input(net.mixed(dividends, net.wide_values([8], dtype), 0.3))
    b = net.pick(net.input, net.constant)((net.random.integers(1, 12, 8) * net.random.choice([unit, -unit], 8)).astype(dtype))
    return net.operator(net.pick("FLOOR_DIV", "FLOOR_MOD"), [a, b], [net.tensor(dtype)])
