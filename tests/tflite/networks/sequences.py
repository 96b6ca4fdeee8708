"""Recurrent layers that are hybrid, or run both ways, and loops that store a sequence."""

from collections.abc import Sequence

import numpy as np
from flatbuffers import flexbuffers

from . import hybrid
from .network import LEFT_OUT, Network, maker, options

TANH = 4


class Layer:
    """The operands of a float or hybrid layer."""

    def __init__(self, net: Network, is_hybrid: bool) -> None:
        self.net, self.is_hybrid, net.is_finite = net, is_hybrid, True
        self.steps, self.batches, self.depth, self.cells = net.integer(1, 5), *net.shape(3, 5)
        self.fields = {"timeMajor": net.pick(True, False), "fusedActivationFunction": TANH,
                       "asymmetricQuantizeInputs": net.pick(True, False)}
        if is_hybrid:
            # The last bit of one step's state can move a byte of the next.
            net.tolerance = 5e-3

    def input(self) -> int:
        shape = [self.steps, self.batches][::1 if self.fields["timeMajor"] else -1]
        return self.net.input(self.net.values([*shape, self.depth], "float32"))

    def weights(self, *shape: int) -> int:
        return hybrid.weights(self.net, shape) if self.is_hybrid else self.net.constant(self.net.values(shape, "float32") / 8)

    def bias(self) -> int:
        return self.net.constant(self.net.values([self.cells], "float32") / 4)

    def state(self) -> int:
        return self.net.tensor("float32", None, [self.batches, self.cells], variable=True)

    def rnn(self) -> list[int]:
        return [self.weights(self.cells, self.depth), self.weights(self.cells, self.cells), self.bias(), self.state()]

    def lstm(self) -> list[int]:
        matrices = [self.weights(self.cells, width) for width in [self.depth] * 4 + [self.cells] * 4]
        peepholes = self.net.pick([LEFT_OUT] * 3, [self.weights(self.cells) for _ in range(3)])
        projection = self.net.pick([LEFT_OUT] * 2, [self.weights(self.cells, self.cells), self.bias()])
        return [*matrices, *peepholes, *(self.bias() for _ in range(4)), *projection]

    def auxiliary(self, count: int, may_stack: bool = True) -> list[int]:
        """A second input, and `count` matrices for it. Either may be left out."""
        kind = self.net.pick("none", "stacked" if may_stack else "none", "weighted")
        matrices = [self.weights(self.cells, self.depth) if kind == "weighted" else LEFT_OUT for _ in range(count)]
        return [LEFT_OUT if kind == "none" else self.input(), *matrices]

    def both_ways(self, name: str, inputs: Sequence[int]) -> Sequence[int]:
        # The LSTM kernel reads past its state if it merges the outputs of several batches that come first.
        merged = self.net.pick(True, False) and (name == "RNN" or bool(self.fields["timeMajor"]) or self.batches == 1)
        table = options(f"BidirectionalSequence{name}", mergeOutputs=merged, **self.fields)
        outputs = [self.net.tensor("float32") for _ in range(2 - merged)]
        return self.net.operator(f"BIDIRECTIONAL_SEQUENCE_{name}", inputs, outputs, table)


@maker
def hybrid_lstm(net: Network) -> Sequence[int]:
    layer = Layer(net, is_hybrid=True)
    inputs = [layer.input(), *layer.lstm(), layer.state(), layer.state()]
    table = options("UnidirectionalSequenceLSTM", **layer.fields)
    return net.operator("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [net.tensor("float32")], table)


@maker
def hybrid_rnn(net: Network) -> Sequence[int]:
    layer = Layer(net, is_hybrid=True)
    table = options("SequenceRNN", **layer.fields)
    return net.operator("UNIDIRECTIONAL_SEQUENCE_RNN", [layer.input(), *layer.rnn()], [net.tensor("float32")], table)


@maker
def bidirectional_lstm(net: Network) -> Sequence[int]:
    layer = Layer(net, net.pick(True, False))
    inputs = [layer.input(), *layer.lstm(), *layer.lstm(), *(layer.state() for _ in range(4)), *layer.auxiliary(8)]
    return layer.both_ways("LSTM", inputs)


@maker
def bidirectional_rnn(net: Network) -> Sequence[int]:
    layer = Layer(net, net.pick(True, False))
    # With time first, the hybrid kernel runs through the sequence once for each step, and keeps its state between.
    layer.fields["timeMajor"] = layer.fields["timeMajor"] and not layer.is_hybrid
    # The kernel's way back takes a second input only with time first.
    may_stack = bool(layer.fields["timeMajor"])
    return layer.both_ways("RNN", [layer.input(), *layer.rnn(), *layer.rnn(), *layer.auxiliary(2, may_stack)])


@maker
def stored_step(net: Network) -> Sequence[int]:
    """As Keras 3 writes one step into a sequence."""
    steps, width = net.integer(1, 6), net.integer(1, 5)
    time = net.integer(0, steps - 1)
    whole, step = (net.input(net.values([count, width], "float32")) for count in (steps, 1))
    size, begin = (net.input(np.array(entries, np.int32)) for entries in ([time, -1], [time + 1, 0]))
    head, tail = net.tensor("float32"), net.tensor("float32")
    for part, bounds in ((head, [net.ints([0, 0]), size]), (tail, [begin, net.ints([-1, -1])])):
        net.operator("SLICE", [whole, *bounds], [part])
        net.graph.tensors[part].shapeSignature = [-1, width]
    return net.operator("CONCATENATION", [head, step, tail], [net.tensor("float32")], options("Concatenation"))


@maker
def circular_buffer(net: Network) -> Sequence[int]:
    """Only TFLite Micro has it."""
    net.calls, net.has_shapes, (slots, width, depth) = 7, True, net.shape(3, 4)
    quantization = net.quantization("int8")
    x = net.input(net.values([net.calls, 1, width, depth], "int8"), quantization)
    memory, result = (net.tensor("int8", quantization, [1, slots, width, depth], variable=is_kept) for is_kept in (True, False))
    net.custom("CIRCULAR_BUFFER", [x], [memory], bytes(flexbuffers.Dumps({"cycles_max": 1})))
    return net.operator("MAXIMUM", [memory, x], [result])
