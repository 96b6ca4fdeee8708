"""Values put at indices, on diagonals and between others."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options


@maker
def scatter_nd(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int8", "uint8", "int32", "int64", "bool"), net.shape(net.integer(1, 3), 4)
    depth, places = net.integer(1, len(shape)), net.shape(net.integer(1, 2), 4)
    indices = net.input(net.random.integers(0, shape[:depth], [*places, depth]).astype(np.int32))
    updates = net.input(net.values(places + shape[depth:], dtype))
    return net.operator("SCATTER_ND", [indices, updates, net.ints(shape)], [net.tensor(dtype)])


@maker
def segments(net: Network) -> Sequence[int]:
    name, dtype, net.is_finite = net.pick("SUM", "PROD", "MAX", "MIN", ""), net.pick("float32", "int32"), True
    shape, count = net.shape(net.integer(1, 3)), net.integer(1, 5)
    x, indices = net.input(net.values(shape, dtype) // 1024 if dtype == "int32" else net.values(shape, dtype)), shape[:1]
    if not name:
        rising = np.cumsum([0, *net.random.integers(0, 2, shape[0] - 1)])
        return net.operator("SEGMENT_SUM", [x, net.ints(rising)], [net.tensor(dtype)])
    segment = net.input(net.random.integers(-1, count, indices).astype(np.int32))
    return net.operator(f"UNSORTED_SEGMENT_{name}", [x, segment, net.ints(count)], [net.tensor(dtype)])


@maker
def sparse_to_dense(net: Network) -> Sequence[int]:
    dtype, shape, count = net.pick("float32", "int8", "uint8", "int32"), net.shape(net.integer(1, 3)), net.integer(1, 6)
    indices = net.input(net.random.integers(0, shape, [count, len(shape)]).astype(np.int32))
    values = [net.input(net.values(extents, dtype)) for extents in (net.pick([], [count]), [])]
    return net.operator("SPARSE_TO_DENSE", [indices, net.ints(shape), *values], [net.tensor(dtype)], options("SparseToDense"))


@maker
def diagonal(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int8", "uint8", "int32"), net.shape(net.integer(2, 4))
    entries = net.input(net.values([*shape[:-2], min(shape[-2:])], dtype))
    if net.pick(True, False):
        return net.operator("MATRIX_DIAG", [entries], [net.tensor(dtype)])
    return net.operator("MATRIX_SET_DIAG", [net.input(net.values(shape, dtype)), entries], [net.tensor(dtype)])


@maker
def dilate(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "int8", "uint8"), net.shape(net.integer(1, 3))
    inputs = [net.input(net.values(shape, dtype)), net.ints(net.shape(len(shape), 3)), net.constant(net.values([], dtype))]
    return net.operator("DILATE", inputs, [net.tensor(dtype)])


@maker
def reverse_sequence(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "uint8", "int32"), net.shape(net.integer(2, 4))
    batch, time = net.random.permutation(len(shape))[:2].tolist()
    lengths = net.input(net.random.integers(0, shape[time] + 1, [shape[batch]]).astype(np.int32))
    table = options("ReverseSequence", batchDim=batch, seqDim=time)
    return net.operator("REVERSE_SEQUENCE", [net.input(net.values(shape, dtype)), lengths], [net.tensor(dtype)], table)
