"""Borders, and moves between space and batch."""

import math
from collections.abc import Sequence

import numpy as np

from .layout import NUMBERS, Data
from .network import Network, maker, options


def amounts(net: Network, limits: Sequence[int]) -> int:
    pairs = [[net.integer(0, limit), net.integer(0, limit)] for limit in limits]
    return net.constant(np.asarray(pairs, net.pick("int32", "int32", "int64")))


@maker
def pad(net: Network) -> Sequence[int]:
    data, rank = Data(net), net.integer(1, 5)
    return net.operator("PAD", [data.input(net.shape(rank, 4)), amounts(net, [2] * rank)], data.outputs())


@maker
def padv2(net: Network) -> Sequence[int]:
    data, rank = Data(net), net.integer(1, 4)
    inputs = [data.input(net.shape(rank, 4)), amounts(net, [2] * rank), data.operand([1] * net.integer(0, 1))]
    return net.operator("PADV2", inputs, data.outputs())


@maker
def mirror_pad(net: Network) -> Sequence[int]:
    data, shape, mode = Data(net, NUMBERS), net.shape(net.integer(1, 4), 4), net.integer(0, 1)
    inputs = [data.input(shape), amounts(net, [extent - 1 + mode for extent in shape])]
    return net.operator("MIRROR_PAD", inputs, data.outputs(), options("MirrorPad", mode=mode))


@maker
def space_to_batch_nd(net: Network) -> Sequence[int]:
    data, block = Data(net, NUMBERS), net.shape(net.integer(1, 2), 3)
    extents, before = net.shape(len(block)), [net.integer(0, 2) for _ in block]
    padding = [[first, -(extent + first) % step] for extent, first, step in zip(extents, before, block)]
    x = data.input([net.integer(1, 2), *extents, net.integer(1, 4)])
    return net.operator("SPACE_TO_BATCH_ND", [x, net.ints(block), net.ints(padding)], data.outputs())


@maker
def batch_to_space_nd(net: Network) -> Sequence[int]:
    data, block = Data(net, NUMBERS), net.shape(net.integer(1, 2), 3)
    x = data.input([net.integer(1, 2) * math.prod(block), *(net.integer(3, 5) for _ in block), net.integer(1, 4)])
    crops = [[net.integer(0, step), net.integer(0, step)] for step in block]
    return net.operator("BATCH_TO_SPACE_ND", [x, net.ints(block), net.ints(crops)], data.outputs())
