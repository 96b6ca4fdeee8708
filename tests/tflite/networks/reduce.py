"""Totals, extremes and their places along axes."""

from collections.abc import Sequence

import numpy as np

from .layout import NUMBERS, Data, any_axis
from .network import Network, maker, options


def reduced(net: Network, name: str, x: int, outputs: Sequence[int]) -> Sequence[int]:
    rank = len(net.graph.tensors[x].shape)
    axes = net.ints([any_axis(net, rank) for _ in range(net.pick(0, 1, 1, 1, 2, 2, 2, 3))])
    return net.operator(name, [x, axes], outputs, options("Reducer", keepDims=net.pick(True, False)))


def rescaled_total(net: Network, name: str, growth: float) -> Sequence[int]:
    data = Data(net, NUMBERS)
    x = data.input(net.shape(net.integer(1, 4), 12))
    if data.quantization and net.pick(True, True, False):
        data.quantization = net.quantization(data.dtype, growth, 16 * growth)
    return reduced(net, name, x, data.outputs())


@maker
def mean(net: Network) -> Sequence[int]:
    return rescaled_total(net, "MEAN", 1)


@maker
def total(net: Network) -> Sequence[int]:
    return rescaled_total(net, "SUM", 6)


@maker
def mean_of_large_integers(net: Network) -> Sequence[int]:
    x = net.input(net.random.integers(-2**31, 2**31, net.shape(3, 9), np.int32))
    return reduced(net, "MEAN", x, [net.tensor("int32")])


@maker
def reduce_extremum(net: Network) -> Sequence[int]:
    data, net.is_finite = Data(net, NUMBERS), True
    return reduced(net, net.pick("REDUCE_MAX", "REDUCE_MIN"), data.input(net.shape(net.integer(1, 4))), data.outputs())


@maker
def reduce_logical(net: Network) -> Sequence[int]:
    data = Data(net, ["bool"])
    return reduced(net, net.pick("REDUCE_ANY", "REDUCE_ALL"), data.input(net.shape(net.integer(1, 4), 3)), data.outputs())


@maker
def reduce_prod(net: Network) -> Sequence[int]:
    dtype = net.pick("float32", "int32")
    x = net.input(net.random.choice([-2, -1, 1, 1, 3], net.shape(net.integer(1, 2), 5)).astype(dtype))
    return reduced(net, "REDUCE_PROD", x, [net.tensor(dtype)])


@maker
def arg_extremum(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int8", "uint8", "int32", "bool"), net.shape(net.integer(1, 4), 9)
    x = net.input(net.random.choice(net.values([4], dtype), shape), net.quantization(dtype))
    name, (result, code) = net.pick("Max", "Min"), net.pick(("int32", 2), ("int64", 4))
    axis = net.constant(np.asarray([any_axis(net, len(shape))], net.pick("int32", "int64")))
    return net.operator(f"ARG_{name.upper()}", [x, axis], [net.tensor(result)], options(f"Arg{name}", outputType=code))


@maker
def cumsum(net: Network) -> Sequence[int]:
    data, shape = Data(net, ("float32", "int32")), net.shape(net.integer(1, 3), 11)
    table = options("Cumsum", exclusive=net.pick(True, False), reverse=net.pick(True, False))
    return net.operator("CUMSUM", [data.input(shape), net.ints(any_axis(net, len(shape)))], data.outputs(), table)
