"""Functions of one element, each tried on every value of an 8-bit or 16-bit type."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .network import Network, maker, options

Quantization = tuple[float, int] | None
ALL = ("int8", "uint8", "int16", "float32")
SIGNED = ("int8", "int16", "float32")
BYTES = ("int8", "uint8", "float32")
# Odd seeds thin 16 bits out, which makes a model small enough to save.
THINNED_STRIDE = 251


def every(net: Network, dtype: str, least: float = -np.inf) -> np.ndarray:
    """All values of a narrow type from `least` up, or a spread of a wide one."""
    net.is_elementwise = True
    if dtype == "float32":
        values = np.concatenate([np.arange(-8, 8.5, 0.5), net.values([64], dtype) * net.pick(1e-4, 1, 1, 30)])
    elif dtype == "int32":
        values = np.append(net.wide_values([64], dtype), 0)
    else:
        values = np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)
        if dtype == "int16" and net.seed % 2:
            values = np.append(values[::THINNED_STRIDE], [-1, 0, 1, 32767])
    return np.asarray(values[values >= least], dtype)


def function(net: Network, name: str, dtype: str, table: Any = None, output: Quantization = None,
             widest: float = 40.0) -> Sequence[int]:
    source = net.quantization(dtype, 0.2, widest)
    output = output or net.pick(source, *[net.quantization(dtype, 0.5, 40)] * 4)
    least = -np.inf if name not in ("SQRT", "RSQRT") else source[1] if source else 0
    return net.operator(name, [net.input(every(net, dtype, least), source)], [net.tensor(dtype, output)], table)


def squashed(net: Network, name: str, steps: int, zero: int) -> Sequence[int]:
    dtype = net.pick(*ALL)
    output = {"int8": (1 / steps, zero), "uint8": (1 / steps, zero + 128), "int16": (1 / 32768, 0)}.get(dtype)
    source = net.quantization(dtype, 0.2, net.pick(40, 40, 3000))
    if dtype == "int16":
        source = net.pick(source, source, (2.0 ** net.integer(-13, -10) * net.pick(1, 1.0005), 0))
    return net.operator(name, [net.input(every(net, dtype), source)], [net.tensor(dtype, output)])


@maker
def logistic(net: Network) -> Sequence[int]:
    return squashed(net, "LOGISTIC", 256, -128)


@maker
def tanh(net: Network) -> Sequence[int]:
    return squashed(net, "TANH", 128, 0)


@maker
def relu(net: Network) -> Sequence[int]:
    return function(net, net.pick("RELU", "RELU6"), net.pick(*ALL))


@maker
def unit_relu(net: Network) -> Sequence[int]:
    return function(net, net.pick("RELU_N1_TO_1", "RELU_0_TO_1"), net.pick(*BYTES))


@maker
def leaky_relu(net: Network) -> Sequence[int]:
    alpha = net.pick(0.2, 0.0, -0.5, net.random.uniform(-2, 2), net.random.uniform(0, 1))
    return function(net, "LEAKY_RELU", net.pick(*ALL), options("LeakyRelu", alpha=alpha))


@maker
def prelu(net: Network) -> Sequence[int]:
    dtype, shape = net.pick(*ALL), net.shape(net.integer(1, 4), 5 if net.seed % 2 else 24)
    slope_type = "int8" if dtype == "int16" else dtype
    slopes = net.values([net.pick(extent, extent, 1) for extent in shape][net.integer(0, len(shape) - 1):], slope_type)
    x = net.input(net.values(shape, dtype), net.quantization(dtype))
    alpha = net.pick(net.constant, net.constant, net.input)(slopes, net.quantization(slope_type, 0.1, 3))
    return net.operator("PRELU", [x, alpha], [net.tensor(dtype, net.quantization(dtype))])


@maker
def hard_swish(net: Network) -> Sequence[int]:
    # The kernels overflow on huge floats, and on scales that are 256 times apart.
    net.stress = "plain" if net.stress == "extremes" else net.stress
    return function(net, "HARD_SWISH", net.pick(*BYTES), widest=200)


@maker
def elu(net: Network) -> Sequence[int]:
    return function(net, "ELU", net.pick("int8", "int8", "float32"))


@maker
def gelu(net: Network) -> Sequence[int]:
    return function(net, "GELU", net.pick(*ALL), options("Gelu", approximate=net.pick(False, True)))


@maker
def exp(net: Network) -> Sequence[int]:
    return function(net, "EXP", net.pick(*SIGNED), widest=14)


@maker
def log(net: Network) -> Sequence[int]:
    return function(net, "LOG", net.pick(*SIGNED), widest=4000)


@maker
def sqrt(net: Network) -> Sequence[int]:
    return function(net, "SQRT", net.pick(*SIGNED))


@maker
def rsqrt(net: Network) -> Sequence[int]:
    return function(net, "RSQRT", net.pick("int8", *SIGNED))


@maker
def absolute(net: Network) -> Sequence[int]:
    return function(net, "ABS", net.pick(*SIGNED, "int32"))


@maker
def neg(net: Network) -> Sequence[int]:
    return function(net, "NEG", net.pick(*SIGNED, "int32"))


@maker
def sign(net: Network) -> Sequence[int]:
    return function(net, "SIGN", net.pick("float32", "int32"))


@maker
def float_functions(net: Network) -> Sequence[int]:
    x = net.input(every(net, "float32"))
    names = ("SIN", "COS", "CEIL", "FLOOR", "ROUND", "SQUARE")
    return [net.operator(name, [x], [net.tensor("float32")])[0] for name in names]


@maker
def power(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("float32", "float32", "int32"), net.pick([], [1], [7], [5, 1], [5, 7])
    net.is_elementwise = True
    bases: np.ndarray
    exponents: np.ndarray
    if dtype == "int32":
        bases, exponents = net.random.integers(-5, 6, [5, 7]), net.random.integers(0, 13, shape)
        if net.stress == "extremes":
            # A power that overflows is undefined in the kernel.
            bases = np.sign(bases)
            exponents = net.mixed(exponents, [0, 31, 32, 33, 1000, 2**31 - 1, *[-1, -2**31][:net.pick(0, 0, 1, 2)]], 0.5)
    else:
        bases, exponents = net.values([5, 7], dtype), net.random.integers(-6, 9, shape) / net.pick(1, 2)
    x, y = net.input(np.asarray(bases, dtype)), net.pick(net.input, net.constant)(np.asarray(exponents, dtype))
    return net.operator("POW", [x, y], [net.tensor(dtype)])
