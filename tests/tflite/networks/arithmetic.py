"""Sums and products of two tensors."""

from collections.abc import Sequence

from .network import Network, maker, options


def rescaled(net: Network, name: str) -> Sequence[int]:
    dtype, shape = net.pick("int8", "uint8", "int16", "float32"), net.shape(net.integer(1, 4), 9)
    other = [net.pick(extent, extent, 1) for extent in shape][net.integer(0, len(shape)):]
    a = net.input(net.values(shape, dtype), net.quantization(dtype))
    b = net.pick(net.input, net.constant)(net.values(other, dtype), net.quantization(dtype))
    table = options(name.title(), fusedActivationFunction=net.integer(0, 3))
    return net.operator(name, [a, b], [net.tensor(dtype, net.quantization(dtype))], table)


@maker
def add(net: Network) -> Sequence[int]:
    return rescaled(net, "ADD")
