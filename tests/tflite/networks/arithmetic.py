"""Elementwise arithmetic on two tensors."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options

TYPES = ("int8", "int8", "uint8", "int16", "int16", "float32", "int32")


def binary(net: Network, name: str, dtype: str, table: object) -> Sequence[int]:
    net.is_elementwise = True
    shape = [*net.shape(net.integer(0, 3), 6), net.integer(1, 90)]
    other = [net.pick(extent, extent, 1) for extent in shape][net.pick(0, net.integer(0, len(shape))):]
    a = net.input(net.values(shape, dtype), net.quantization(dtype))
    values = net.values(other, dtype)
    b = net.pick(net.input, net.constant)(np.asarray(values // 4) if dtype == "int32" else values, net.quantization(dtype))
    return net.operator(name, net.pick([a, b], [b, a]), [net.tensor(dtype, net.quantization(dtype, 2, 40))], table)


def activated(net: Network, name: str) -> Sequence[int]:
    return binary(net, name, net.pick(*TYPES), options(name.title(), fusedActivationFunction=net.pick(0, 0, 1, 2, 3)))


@maker
def add(net: Network) -> Sequence[int]:
    return activated(net, "ADD")


@maker
def sub(net: Network) -> Sequence[int]:
    return activated(net, "SUB")


@maker
def mul(net: Network) -> Sequence[int]:
    return activated(net, "MUL")


@maker
def squared_difference(net: Network) -> Sequence[int]:
    return binary(net, "SQUARED_DIFFERENCE", net.pick("int8", "int8", "float32", "int32"), None)


@maker
def power_of_two_sum(net: Network) -> Sequence[int]:
    name, scales = net.pick("ADD", "SUB"), [2.0**-12, 2.0**-net.integer(12, 18)][::net.pick(1, -1)]
    inputs = [net.input(net.values([200], "int16"), (scale, 0)) for scale in scales]
    table = options(name.title(), fusedActivationFunction=net.pick(0, 3), potScaleInt16=net.pick(True, True, False))
    return net.operator(name, inputs, [net.tensor("int16", (2.0**-12, 0))], table)


@maker
def add_n(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int32"), net.shape(net.integer(1, 3))
    inputs = [net.input(net.values(shape, dtype)) for _ in range(net.integer(2, 4))]
    return net.operator("ADD_N", inputs, [net.tensor(dtype)])


@maker
def div(net: Network) -> Sequence[int]:
    """No quotient is so small that the kernels shift it by over 31 bits, which is undefined."""
    dtype, inputs, net.is_elementwise = net.pick(*TYPES), list[int](), True
    for shape in [3, 200], net.pick([3, 200], [200], [3, 1]):
        values, quantization = net.values(shape, dtype), net.quantization(dtype, 4, 8)
        if dtype != "float32":
            limits, zero = np.iinfo("int16" if dtype == "int32" else dtype), quantization[1] if quantization else 0
            is_small = np.abs(values.astype(int) - zero) < (1 if inputs else limits.max // 8)
            values[is_small] = limits.max if zero < (limits.max + limits.min) / 2 else limits.min
        inputs.append(net.input(values, quantization))
    table = options("Div", fusedActivationFunction=net.pick(0, 0, 1, 3))
    return net.operator("DIV", inputs, [net.tensor(dtype, net.quantization(dtype, 2, 8))], table)
