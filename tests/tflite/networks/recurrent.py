"""Layers with a state, each called several times where its shapes allow."""

from collections.abc import Sequence

import numpy as np

from .network import LEFT_OUT, Network, maker, options

RELU, RELU6, TANH = 1, 3, 4
Quantization = tuple[float, int] | None


def weights(net: Network, shape: Sequence[int], dtype: str, size: float) -> tuple[int, float]:
    """A constant whose real values reach about `size`, and its scale."""
    if dtype == "float32":
        return net.constant(net.values(shape, dtype) * np.float32(size / 4)), 1.0
    scale = net.scale(size * net.random.uniform(0.5, 2) / np.iinfo(dtype).max)
    values = np.maximum(net.values(shape, dtype), -np.iinfo(dtype).max)
    return net.constant(values, (scale, 0)), scale


def bias(net: Network, count: int, dtype: str, scale: float) -> int:
    values = net.random.uniform(-1, 1, count) / scale
    if dtype == "float32":
        return net.constant(values.astype(dtype))
    return net.constant(values.astype("int64" if dtype == "int16" else "int32"), (scale, 0))


def source(net: Network, shape: Sequence[int], dtype: str, quantization: Quantization) -> int:
    """An input of this shape in each of three calls."""
    net.calls, net.has_shapes, net.is_finite = 3, True, True
    x = net.input(net.values([net.calls, *shape], dtype), quantization)
    return net.operator("RESHAPE", [x, net.ints(shape)], [net.tensor(dtype, quantization, shape)])[0]


def flat(net: Network, x: int, dtype: str, quantization: Quantization) -> Sequence[int]:
    shape = [1, int(np.prod(net.graph.tensors[x].shape))]
    return net.operator("RESHAPE", [x, net.ints(shape)], [net.tensor(dtype, quantization, shape)])


def long_short_term(net: Network, dtype: str, is_sequence: bool, is_plain: bool) -> Sequence[int]:
    is_coupled, peeps, projects, norms, time_major = (bool(net.integer(0, 1)) for _ in range(5))
    if is_plain:
        is_coupled = peeps = projects = norms = False
    batches, steps, depth, cells = net.integer(1, 3), net.pick(1, 2, 5, 30), net.integer(1, 12), net.integer(1, 20)
    outputs = net.integer(1, cells) if projects else cells
    leading = ([steps, batches] if time_major else [batches, steps]) if is_sequence else [batches]
    is_float = dtype == "float32"
    matrix, vector = (dtype, dtype) if is_float else ("int8", "int16")
    quantization, size = net.quantization(dtype, 1, 8), net.pick(0.3, 1.0, 1.0 if is_float else 6.0)
    inputs = [source(net, [*leading, depth], dtype, quantization)] + [LEFT_OUT] * 23
    for gate in range(is_coupled, 4):
        inputs[1 + gate], scale = weights(net, [cells, depth], matrix, size)
        inputs[5 + gate], _ = weights(net, [cells, outputs], matrix, 0.3 if is_float else size)
        scale *= quantization[0] if quantization else 1
        if peeps and gate != 2:
            inputs[9 + min(gate, 2)], _ = weights(net, [cells], vector, 0.5)
        if norms:
            inputs[20 + gate], scale = weights(net, [cells], vector, 1)
            scale /= 1 if is_float else 1024
        inputs[12 + gate] = bias(net, cells, dtype, scale)

    def near_unit() -> tuple[float, int]:
        zero = 0 if dtype == "int16" else net.integer(-30, 30)
        return net.scale(net.random.uniform(0.5, 1.2) / (32767 if dtype == "int16" else 127)), zero

    state, hidden, cell = near_unit(), near_unit(), (2.0 ** -net.integer(9, 15), 0)
    if projects:
        inputs[16], scale = weights(net, [outputs, cells], matrix, 0.5)
        inputs[17] = net.pick(LEFT_OUT, bias(net, outputs, dtype, 1 if is_float else 4 * scale * hidden[0]))
    result = None if is_float else state
    inputs[18] = net.tensor(dtype, result, [batches, outputs], variable=True)
    inputs[19] = net.tensor(vector, None if is_float else cell, [batches, cells], variable=True)
    sums = [net.tensor("int16", net.quantization("int16", 8, 4000), [0]) for _ in range(4)]
    intermediates = [] if is_float else [*sums, net.tensor(dtype, hidden if projects else state, [0])]
    table = options(
        "UnidirectionalSequenceLSTM" if is_sequence else "LSTM", cellClip=net.pick(0.0, 0.7, 10.0),
        projClip=net.pick(0.0, 0.4), fusedActivationFunction=TANH if is_plain else net.pick(TANH, TANH, RELU6))
    if is_sequence:
        table.timeMajor = time_major
    name = "UNIDIRECTIONAL_SEQUENCE_LSTM" if is_sequence else "LSTM"
    y = net.operator(name, inputs, [net.tensor(dtype, result, [*leading, outputs])], table, intermediates)[0]
    return flat(net, y, dtype, result)


@maker
def plain_lstm(net: Network) -> Sequence[int]:
    return long_short_term(net, net.pick("int8", "int8", "float32"), True, True)


@maker
def sequence_lstm(net: Network) -> Sequence[int]:
    return long_short_term(net, net.pick("int8", "int8", "float32"), True, False)


@maker
def lstm(net: Network) -> Sequence[int]:
    return long_short_term(net, net.pick("int8", "int8", "float32"), False, False)


@maker
def wide_lstm(net: Network) -> Sequence[int]:
    return long_short_term(net, "int16", True, True)


@maker
def svdf(net: Network) -> Sequence[int]:
    dtype, held = net.pick(("float32", "float32"), ("int8", "int16"), ("int8", "int8" if net.micro else "int16"))
    batches, depth, units, rank, length = (net.integer(1, most) for most in (3, 20, 12, 3, 4))
    quantization, memory, result = net.quantization(dtype), net.quantization(held, 8, 64), net.quantization(dtype, 8, 64)
    x = source(net, [batches, depth], dtype, quantization)
    feature, _ = weights(net, [units * rank, depth], dtype, 0.5)
    time, scale = weights(net, [units * rank, length], held, 0.5)
    if held == "int16":
        # Keeps the sums within 32 bits.
        buffer = net.model.buffers[net.graph.tensors[time].buffer]
        buffer.data = (buffer.data.view(np.int16) // 8).view(np.uint8)
    offsets = bias(net, units, dtype, scale * (memory[0] if memory else 1) * (8 if held == "int16" else 1))
    state = net.tensor(held, memory, [batches, length * units * rank], variable=True)
    table = options("SVDF", rank=rank, fusedActivationFunction=RELU if result else net.integer(0, 3))
    output = net.tensor(dtype, result, [batches, units])
    return flat(net, net.operator("SVDF", [x, feature, time, offsets, state], [output], table)[0], dtype, result)


@maker
def rnn(net: Network) -> Sequence[int]:
    """Two layers, whose states start equal and must stay apart."""
    dtype, is_sequence, time_major = "float32", net.pick(True, False), net.pick(True, False)
    batches, steps, units = net.integer(1, 3), net.integer(1, 6), net.integer(1, 9)
    leading = ([steps, batches] if time_major else [batches, steps]) if is_sequence else [batches]
    x = source(net, [*leading, units], dtype, None)
    for _ in range(2):
        matrices = [weights(net, [units, units], dtype, 0.5)[0] for _ in range(2)]
        inputs = [x, *matrices, bias(net, units, dtype, 1), net.tensor(dtype, None, [batches, units], variable=True)]
        name, table = "RNN", options("RNN")
        if is_sequence:
            name, table = "UNIDIRECTIONAL_SEQUENCE_RNN", options("SequenceRNN", timeMajor=time_major)
        table.fusedActivationFunction = net.integer(0, TANH)
        x = net.operator(name, inputs, [net.tensor(dtype, None, [*leading, units])], table)[0]
    return flat(net, x, dtype, None)
