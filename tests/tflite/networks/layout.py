"""Operators that only move elements."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options

NUMBERS = ("int8", "int8", "uint8", "int16", "int32", "float32")
ANY_TYPE = (*NUMBERS, "int64", "bool")


class Data:
    """Makes tensors that have one type and quantization."""

    def __init__(self, net: Network, dtypes: Sequence[str] = ANY_TYPE) -> None:
        self.net, self.dtype = net, net.pick(*dtypes)
        self.quantization = net.quantization(self.dtype)

    def input(self, shape: Sequence[int]) -> int:
        return self.net.input(self.net.wide_values(shape, self.dtype), self.quantization)

    def operand(self, shape: Sequence[int]) -> int:
        """An input or a constant."""
        return self.net.pick(self.net.input, self.net.constant)(self.net.wide_values(shape, self.dtype), self.quantization)

    def outputs(self, count: int = 1) -> list[int]:
        return [self.net.tensor(self.dtype, self.quantization) for _ in range(count)]


def any_axis(net: Network, rank: int) -> int:
    return net.integer(-rank, rank - 1)


def broadcastable(net: Network, shape: Sequence[int]) -> list[int]:
    return [net.pick(extent, extent, 1) for extent in shape][net.integer(0, len(shape)):]


@maker
def reshape(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(0, 4))
    target = [-1, *shape[:net.integer(0, len(shape))]] if shape else []
    if net.pick(True, False):
        return net.operator("RESHAPE", [data.input(shape)], data.outputs(), options("Reshape", newShape=target or [0]))
    return net.operator("RESHAPE", [data.input(shape), net.ints(target)], data.outputs())


@maker
def flatten_by_shape(net: Network) -> Sequence[int]:
    """What Keras writes for an open batch."""
    data = Data(net)
    x = data.input(net.shape(4))
    shape = net.operator("SHAPE", [x], [net.tensor("int32")], options("Shape", outType=2))[0]
    batch = net.operator("STRIDED_SLICE", [shape, net.ints([0]), net.ints([1]), net.ints([1])], [net.tensor("int32")],
                         options("StridedSlice", shrinkAxisMask=1))[0]
    rest = net.operator("SLICE", [shape, net.ints([1]), net.ints([-1])], [net.tensor("int32")])[0]
    size = net.operator("REDUCE_PROD", [rest, net.ints([0])], [net.tensor("int32")], options("Reducer"))[0]
    target = net.operator("PACK", [batch, size], [net.tensor("int32")], options("Pack", valuesCount=2))[0]
    return net.operator("RESHAPE", [x, target], data.outputs())


@maker
def squeeze(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 5), 2)
    named = [axis - net.pick(0, len(shape)) for axis, extent in enumerate(shape) if extent == 1 and net.pick(True, False)]
    return net.operator("SQUEEZE", [data.input(shape)], data.outputs(), options("Squeeze", squeezeDims=named))


@maker
def expand_dims(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(0, 4))
    return net.operator("EXPAND_DIMS", [data.input(shape), net.ints(any_axis(net, len(shape) + 1))], data.outputs())


@maker
def transpose(net: Network) -> Sequence[int]:
    data, rank = Data(net), net.integer(1, 5)
    perms = [axis - net.pick(0, 0, rank) for axis in net.random.permutation(rank)]
    return net.operator("TRANSPOSE", [data.input(net.shape(rank)), net.ints(perms)], data.outputs())


@maker
def reverse_v2(net: Network) -> Sequence[int]:
    data, rank = Data(net), net.integer(1, 4)
    first = net.integer(0, rank - 1)
    axes = list(range(first, net.integer(first + 1, rank)))
    return net.operator("REVERSE_V2", [data.input(net.shape(rank)), net.ints(axes)], data.outputs())


@maker
def tile(net: Network) -> Sequence[int]:
    data, rank = Data(net), net.integer(1, 4)
    multiples = net.constant(np.asarray(net.shape(rank, 3), net.pick("int32", "int64")))
    return net.operator("TILE", [data.input(net.shape(rank, 4)), multiples], data.outputs())


@maker
def pack(net: Network) -> Sequence[int]:
    data, shape, count = Data(net, NUMBERS), net.shape(net.integer(0, 3)), net.pick(1, 2, 3, 4, 70)
    parts = [data.input(shape), data.operand(shape)]
    table = options("Pack", valuesCount=count, axis=any_axis(net, len(shape) + 1))
    return net.operator("PACK", [net.pick(*parts) for _ in range(count)], data.outputs(), table)


@maker
def concatenation(net: Network) -> Sequence[int]:
    data, shape = Data(net, (*ANY_TYPE, "uint8", "uint8")), net.shape(net.integer(1, 4), 9)
    axis, parts = any_axis(net, len(shape)), list[int]()
    for _ in range(net.integer(1, 4)):
        shape[axis] = net.integer(1, 6)
        parts.append(data.operand(shape) if parts else data.input(shape))
        if data.dtype == "uint8":
            data.quantization = net.pick(data.quantization, net.quantization(data.dtype))
    return net.operator("CONCATENATION", parts, data.outputs(), options("Concatenation", axis=axis))


@maker
def space_to_depth(net: Network) -> Sequence[int]:
    data, block, (batches, rows, columns, channels) = Data(net, NUMBERS), net.integer(1, 3), net.shape(4, 3)
    x = data.input([batches, rows * block, columns * block, channels])
    return net.operator("SPACE_TO_DEPTH", [x], data.outputs(), options("SpaceToDepth", blockSize=block))


@maker
def depth_to_space(net: Network) -> Sequence[int]:
    data, block = Data(net, NUMBERS), net.integer(1, 3)
    x = data.input([*net.shape(3, 3), net.integer(1, 3) * block * block])
    return net.operator("DEPTH_TO_SPACE", [x], data.outputs(), options("DepthToSpace", blockSize=block))
