"""Operators that work on the rows of the last axis."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker, options


def rows(net: Network, dtype: str, widest: float) -> int:
    """Some rows are nearly level. Odd seeds make a model small enough to save."""
    depth = net.pick(net.integer(1, 12), net.integer(1, 60), net.integer(1, 500))
    shape = [*net.shape(net.integer(0, 2), 2), max(1, (150 if net.seed % 2 else 20000) // depth), depth]
    values = net.values(shape, dtype) / net.random.choice([1, 1, 3, 50, 300], [*shape[:-1], 1])
    quantization = net.quantization(dtype, 0.2, widest)
    if quantization and net.pick(False, True):
        values = np.clip(values + quantization[1], np.iinfo(dtype).min, np.iinfo(dtype).max)
    return net.input(values.astype(dtype), quantization)


@maker
def plain_softmax(net: Network) -> Sequence[int]:
    dtype, result, quantization = net.pick(
        ("int8", "int8", (1 / 256, -128)), ("uint8", "uint8", (1 / 256, 0)), ("int16", "int16", (1 / 32768, 0)),
        ("int8", "int16", (1 / 65536, -32768)), ("uint8", "int16", (1 / 65536, -32768)), ("float32", "float32", None))
    x, table = rows(net, dtype, net.pick(60, 60, 30000)), options("Softmax", beta=net.pick(1, net.random.uniform(0.1, 3)))
    return net.operator("SOFTMAX", [x], [net.tensor(result, quantization)], table)


@maker
def log_softmax(net: Network) -> Sequence[int]:
    dtype, quantization = net.pick(("int8", (1 / 16, 127)), ("uint8", (1 / 16, 255)), ("float32", None))
    return net.operator("LOG_SOFTMAX", [rows(net, dtype, net.pick(60, 4000))], [net.tensor(dtype, quantization)])


@maker
def l2_normalization(net: Network) -> Sequence[int]:
    dtype, quantization = net.pick(("int8", (1 / 128, 0)), ("uint8", (1 / 128, 128)), ("float32", None))
    return net.operator("L2_NORMALIZATION", [rows(net, dtype, 16)], [net.tensor(dtype, quantization)], options("L2Norm"))


@maker
def local_response_normalization(net: Network) -> Sequence[int]:
    net.reference_is_wrong = net.is_finite = True
    x = net.input(net.values([*net.shape(3, 3), net.integer(1, 12)], "float32"))
    table = options("LocalResponseNormalization", radius=net.integer(0, 6), bias=net.random.uniform(0.5, 2),
                    alpha=net.random.uniform(0.01, 2), beta=net.pick(0.5, 0.75, 1))
    return net.operator("LOCAL_RESPONSE_NORMALIZATION", [x], [net.tensor("float32")], table)


@maker
def softmax_int16(net: Network) -> Sequence[int]:
    table = options("Softmax", beta=net.random.uniform(0.1, 3))
    return net.operator("SOFTMAX", [rows(net, "int16", 60)], [net.tensor("int16", (1 / 32768, 0))], table)
