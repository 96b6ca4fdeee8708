"""Parts cut out of a tensor."""

from collections.abc import Sequence

import numpy as np

from .layout import NUMBERS, Data, any_axis
from .network import Network, maker, options


@maker
def box_slice(net: Network) -> Sequence[int]:
    data, shape, dtype = Data(net), net.shape(net.integer(1, 5)), net.pick("int32", "int64")
    begin, is_fixed = [net.integer(0, extent - 1) for extent in shape], net.pick(True, True, False)
    size = [-1 if is_fixed and net.pick(True, False) else net.integer(1, extent - first) for extent, first in zip(shape, begin)]
    x, start = data.input(shape), (net.constant if is_fixed else net.input)(np.asarray(begin, dtype))
    return net.operator("SLICE", [x, start, net.constant(np.asarray(size, dtype))], data.outputs())


@maker
def strided_slice(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(net.integer(1, 4), 9)
    masks = dict.fromkeys(("beginMask", "endMask", "ellipsisMask", "newAxisMask", "shrinkAxisMask"), 0)
    bounds, axis, length = list[tuple[int, int, int]](), 0, len(shape)
    while axis < length:
        bit, extent, kind = 1 << len(bounds), shape[axis], net.integer(0, 9)
        low = net.integer(0, extent - 1)
        high, wrap = net.integer(low, extent - 1), net.pick(0, extent)
        if kind == 0 and not masks["ellipsisMask"]:
            masks["ellipsisMask"], axis = bit, net.integer(axis + 1, length)
            bounds.append((0, 0, 1))
        elif kind == 1 and not masks["newAxisMask"]:
            masks["newAxisMask"] = bit
            bounds.append((0, 0, 1))
        elif kind == 2 and bounds and not masks["ellipsisMask"]:
            break
        elif kind == 3:
            masks["shrinkAxisMask"], axis = masks["shrinkAxisMask"] | bit, axis + 1
            bounds.append((low - wrap, low - wrap + 1, 1))
        else:
            masks["beginMask"] |= net.pick(0, 0, bit)
            masks["endMask"] |= net.pick(0, 0, bit)
            rising = (net.pick(low - wrap, low, -99), net.pick(high + 1, 99), net.integer(1, 4))
            bounds.append(net.pick(rising, (net.pick(high - wrap, high, 99), low - 1 - extent, -net.integer(1, 4))))
            axis += 1
    inputs = [data.input(shape), *map(net.ints, zip(*bounds))]
    return net.operator("STRIDED_SLICE", inputs, data.outputs(), options("StridedSlice", **masks))


@maker
def strided_slice_at_input(net: Network) -> Sequence[int]:
    data, shape = Data(net), net.shape(3)
    begin = np.asarray([0, any_axis(net, shape[1])], np.int32)
    inputs = [data.input(shape), net.input(begin), net.input(begin + 1), net.ints([1, 1])]
    return net.operator("STRIDED_SLICE", inputs, data.outputs(),
                        options("StridedSlice", beginMask=1, endMask=1, shrinkAxisMask=2))


@maker
def strided_slice_by_offset(net: Network) -> Sequence[int]:
    data = Data(net)
    inputs = [data.input([8, 9]), net.ints(net.shape(2, 3)), net.ints(net.shape(2, 5)), net.ints(net.shape(2, 2))]
    return net.operator("STRIDED_SLICE", inputs, data.outputs(), options("StridedSlice", offset=True))


@maker
def split(net: Network) -> Sequence[int]:
    data, shape, count = Data(net, NUMBERS), net.shape(net.integer(1, 4), 4), net.integer(1, 4)
    axis = any_axis(net, len(shape))
    shape[axis] *= count
    return net.operator("SPLIT", [net.ints(axis), data.input(shape)], data.outputs(count), options("Split", numSplits=count))


@maker
def split_v(net: Network) -> Sequence[int]:
    data, shape, sizes = Data(net, NUMBERS), net.shape(net.integer(1, 4), 4), net.shape(net.integer(1, 4), 4)
    axis = any_axis(net, len(shape))
    shape[axis] = sum(sizes)
    if net.pick(True, False):
        sizes[any_axis(net, len(sizes))] = -1
    inputs = [data.input(shape), net.ints(sizes), net.ints(axis)]
    return net.operator("SPLIT_V", inputs, data.outputs(len(sizes)), options("SplitV", numSplits=len(sizes)))


@maker
def unpack(net: Network) -> Sequence[int]:
    data, shape = Data(net, NUMBERS), net.shape(net.integer(1, 4), 4)
    axis = any_axis(net, len(shape))
    return net.operator("UNPACK", [data.input(shape)], data.outputs(shape[axis]), options("Unpack", num=shape[axis], axis=axis))
