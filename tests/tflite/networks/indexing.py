"""Reading and writing at positions that a tensor holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .layout import Data
from .network import Network, maker, options


def indices(net: Network, values: ArrayLike, *dtypes: str) -> int:
    picks = np.array(values, net.pick("int32", *dtypes))
    if net.stress == "extremes":
        limits = np.iinfo(picks.dtype)
        wrong = [-1, limits.min, limits.max, limits.max // 2 + 1, *[1 << 32, (1 << 32) + 1] * (picks.dtype == np.int64)]
        picks.flat[net.integer(0, picks.size - 1)] = net.pick(*wrong)
    return net.pick(net.input, net.constant)(picks)


@maker
def gather(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4), 5)
    axis = net.integer(0, len(shape) - 1)
    batch = net.pick(0, net.integer(0, axis))
    picks = net.random.integers(0, shape[axis], shape[:batch] + net.shape(net.integer(0, 2), 4))
    table = options("Gather", axis=axis - net.pick(0, len(shape)), batchDims=batch - net.pick(0, picks.ndim * (batch < picks.ndim)))
    return net.operator("GATHER", [data.input(shape), indices(net, picks, "int32", "int64", "int16")], data.outputs(), table)


@maker
def gather_nd(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4), 5)
    depth = net.integer(1, len(shape))
    picks = net.random.integers(0, shape[:depth], [*net.shape(net.integer(0, 2), 4), depth])
    return net.operator("GATHER_ND", [data.input(shape), indices(net, picks, "int32", "int64", "int16")], data.outputs())


@maker
def embedding_lookup(net: Network) -> Sequence[int]:
    data, shape = Data(net, ("int8", "uint8", "float32")), net.shape(net.integer(2, 3), 9)
    picks = indices(net, net.random.integers(0, shape[0], net.shape(1)))
    return net.operator("EMBEDDING_LOOKUP", [picks, data.operand(shape)], data.outputs())


@maker
def one_hot(net: Network) -> Sequence[int]:
    data, shape, depth = Data(net), net.shape(net.integer(0, 3), 4), net.integer(1, 6)
    picks = indices(net, net.random.integers(-1, depth + 1, shape), "int64")
    inputs = [picks, net.ints(depth), data.operand([]), data.operand([])]
    return net.operator("ONE_HOT", inputs, data.outputs(), options("OneHot", axis=net.integer(-1, len(shape))))


@maker
def dynamic_update_slice(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4))
    size = [net.pick(extent, net.integer(1, extent)) for extent in shape]
    inputs = [data.input(shape), data.operand(size), indices(net, [net.integer(-1, extent) for extent in shape], "int64")]
    return net.operator("DYNAMIC_UPDATE_SLICE", inputs, data.outputs())
