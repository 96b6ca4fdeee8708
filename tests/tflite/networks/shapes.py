"""Shapes as tensors, and tensors made from shapes."""

from collections.abc import Sequence

import numpy as np

from .layout import Data, broadcastable
from .network import Network, maker, options


@maker
def shape_and_rank(net: Network) -> Sequence[int]:
    x, (dtype, code) = Data(net).input(net.shape(net.integer(1, 4))), net.pick(("int32", 2), ("int64", 4))
    return [*net.operator("SHAPE", [x], [net.tensor(dtype)], options("Shape", outType=code)),
            *net.operator("RANK", [x], [net.tensor("int32")])]


@maker
def fill(net: Network) -> Sequence[int]:
    data = Data(net, ("int8", "int16", "int32", "int64", "float32", "bool"))
    return net.operator("FILL", [net.ints(net.shape(net.integer(1, 4))), data.input([])], data.outputs())


@maker
def zeros_like(net: Network) -> Sequence[int]:
    data = Data(net, ("int32", "int64", "float32"))
    return net.operator("ZEROS_LIKE", [data.input(net.shape(net.integer(0, 4)))], data.outputs())


@maker
def broadcast_to(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 5), 4)
    halves = [net.ints(shape), net.ints(broadcastable(net, shape) or [1])]
    target = net.operator("BROADCAST_ARGS", halves[::net.pick(1, -1)], [net.tensor("int32")])[0]
    outputs = net.operator("BROADCAST_TO", [data.input(broadcastable(net, shape)), target], data.outputs())
    net.model.operatorCodes[-1].version = 2
    return outputs


@maker
def number_range(net: Network) -> Sequence[int]:
    data = Data(net, ("int32", "int64", "float32"))
    start, step = net.random.uniform(-9, 9), net.random.uniform(1, 4) * net.pick(1, -1)
    bounds = [net.constant(np.asarray(value).astype(data.dtype)) for value in (start, start + step * net.integer(2, 40), step)]
    data.input([1])
    return net.operator("RANGE", bounds, data.outputs())
