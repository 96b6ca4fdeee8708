"""Unusual ways in which files hold ordinary operators."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .network import Network, maker, options


def level(size: int, kept: np.ndarray | None = None) -> Any:
    """A level of a sparse tensor: dense, or else with the entries of each row of `kept`."""
    table = schema.DimensionMetadataT()
    table.denseSize = size
    if kept is not None:
        table.format, table.arraySegments, table.arrayIndices = 1, schema.Int32VectorT(), schema.Uint8VectorT()
        table.arraySegmentsType, table.arraySegments.values = 1, np.cumsum([0, *kept.sum(1)]).tolist()
        table.arrayIndicesType, table.arrayIndices.values = 3, np.nonzero(kept)[1].tolist()
    return table


@maker
def densify(net: Network) -> Sequence[int]:
    dtype, (rows, columns, height, width) = net.pick("float32", "int8"), net.shape(4, 4)
    kept, sparsity = net.random.random([rows, columns]) < 0.6, schema.SparsityParametersT()
    kept[0, 0] = True
    sparsity.traversalOrder, sparsity.blockMap = [0, 1, 2, 3], [0, 1]
    sparsity.dimMetadata = [level(rows), level(0, kept), level(height), level(width)]
    stored = net.constant(net.values([kept.sum(), height, width], dtype))
    net.graph.tensors[stored].shape, net.graph.tensors[stored].sparsity = [rows * height, columns * width], sparsity
    dense = net.operator("DENSIFY", [stored], [net.tensor(dtype)])
    x = net.input(net.values([1, columns * width], dtype))
    return net.operator("CONCATENATION", [*dense, x], [net.tensor(dtype)], options("Concatenation"))


@maker
def composite(net: Network) -> Sequence[int]:
    shape, main = net.shape(2), net.graph
    net.graph = net.subgraph()
    net.graph.inputs = [net.tensor("float32", None, shape) for _ in range(2)]
    net.graph.outputs = net.operator("SUB", net.graph.inputs, [net.tensor("float32", None, shape)], options("Sub"))
    net.graph, table = main, options("StableHLOComposite", name="own.difference", decompositionSubgraphIndex=1)
    table.compositeAttributes = [0]
    inputs = [make(net.values(shape, "float32")) for make in (net.input, net.pick(net.input, net.constant))]
    outputs = net.operator("STABLEHLO_COMPOSITE", inputs, [net.tensor("float32", None, shape)])
    main.operators[-1].builtinOptions2Type, main.operators[-1].builtinOptions2 = schema.BuiltinOptions2.StableHLOCompositeOptions, table
    return outputs


@maker
def empty_parts(net: Network) -> Sequence[int]:
    sizes = net.random.permutation([0, net.integer(1, 3), net.integer(0, 2)]).tolist()
    x, parts = net.input(net.values([2, sum(sizes)], "float32")), [net.tensor("float32") for _ in range(5)]
    net.operator("SPLIT_V", [x, net.ints(sizes), net.ints(1)], parts[:3], options("SplitV", numSplits=3))
    net.operator("STRIDED_SLICE", [x, net.ints([0, 1]), net.ints([2, 1]), net.ints([1, 1])], parts[3:4], options("StridedSlice"))
    net.operator("NEG", parts[3:4], parts[4:])
    return net.operator("CONCATENATION", parts[::-1], [net.tensor("float32")], options("Concatenation", axis=1))


@maker
def vanishing_scale(net: Network) -> Sequence[int]:
    name, dtype, shape = net.pick("Add", "Sub", "Mul"), net.pick("int8", "int16"), net.shape(2)
    faint = net.constant(net.values(shape, dtype), (net.pick(0, 1e-42, 1e-20), 0))
    inputs = [net.input(net.values(shape, dtype), net.quantization(dtype)), faint][::net.pick(1, -1)]
    return net.operator(name.upper(), inputs, [net.tensor(dtype, net.quantization(dtype))], options(name))


@maker
def long_integers(net: Network) -> Sequence[int]:
    name, shape = net.pick("Add", "Sub", "Mul", "FloorMod", "Neg"), net.shape(2)
    inputs = [net.input(net.values(shape, "int64") << 20), net.input(net.values(shape, "int64") | 1)][:1 if name == "Neg" else 2]
    return net.operator(name.upper().replace("RM", "R_M"), inputs, [net.tensor("int64")], options(name))


@maker
def right_shift(net: Network) -> Sequence[int]:
    dtype, shape = net.pick("int8", "uint8", "int16", "int32"), net.shape(2)
    inputs = [net.input(net.values(shape, dtype)), net.input(net.random.integers(0, 8, shape).astype(dtype))]
    return net.operator("RIGHT_SHIFT", inputs, [net.tensor(dtype)])


@maker
def stablehlo_arithmetic(net: Network) -> Sequence[int]:
    name, dtype, shape = net.pick("ADD", "MULTIPLY", "MAXIMUM", "MINIMUM"), net.pick("float32", "int32", "int64"), net.shape(2)
    net.is_finite = True
    return net.operator(f"STABLEHLO_{name}", [net.input(net.values(shape, dtype)) for _ in range(2)], [net.tensor(dtype)])


def metadata() -> bytes:
    """For one input with a mean of 100 and a deviation of 50, and one output whose labels are in labels.txt."""
    builder = flatbuffers.Builder()

    def table(offsets: dict[int, int], small: dict[int, int] | None = None) -> int:
        builder.StartObject(7)
        for place, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(place, offset, 0)
        for place, byte in (small or {}).items():
            builder.PrependUint8Slot(place, byte, 0)
        return int(builder.EndObject())

    def only(offset: int) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    normalization = table({place: builder.CreateNumpyVector(np.array([value], np.float32)) for place, value in enumerate((100, 50))})
    picture = table({4: only(table({1: normalization}, {0: 1}))})
    classes = table({6: only(table({0: builder.CreateString("labels.txt")}, {2: 2}))})
    builder.Finish(table({3: only(table({2: only(picture), 3: only(classes)}))}), b"M001")
    return bytes(builder.Output())


@maker
def described(net: Network) -> Sequence[int]:
    """The mean colour of a picture."""
    entry, buffer, net.is_finite = schema.MetadataT(), schema.BufferT(), True
    entry.name, entry.buffer, buffer.data = "TFLITE_METADATA", len(net.model.buffers), np.frombuffer(metadata(), np.uint8)
    net.model.buffers.append(buffer)
    net.model.metadata, net.files["labels.txt"] = [entry], 'red\r\ngreen */ "\r\nblå\r\n'
    x = net.input(net.values([1, 4, 4, 3], "float32"))
    return net.operator("MEAN", [x, net.ints([1, 2])], [net.tensor("float32")], options("Reducer"))
