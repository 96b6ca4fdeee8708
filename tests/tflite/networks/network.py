"""Builds a TFLite model tensor by tensor, with seeded random contents."""

import io
import zipfile
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike

T = TypeVar("T")
Maker = Callable[["Network"], Sequence[int]]
MAKERS: dict[str, Maker] = {}
LEFT_OUT = -1

# Ways to strain any maker's model. `steps` takes scales near simple fractions, so that many results lie on a rounding
# step, where the last bit of a factor decides. `extremes` takes values from the ends of their types, and scales far
# apart. `constants` leaves a model no inputs, so that it is computed at compile time.
STRESSES = ("plain", "steps", "extremes", "constants")
NOT_FINITE = (np.inf, -np.inf, np.nan)
MAGNITUDES = (0, 1e-30, 1e-7, 0.5, 1, 2.5, 49, 88.8, 104, 127.5, 255.5, 256.3, 32768.5, 65536, 2**23 + 1, 2**31, 2**32,
              1e12, 2**63, 1e30, 3e38)


def maker(function: Maker) -> Maker:
    """Registers a function that adds operators to a network and returns its outputs."""
    MAKERS[function.__name__] = function
    return function


def options(name: str, /, **fields: object) -> Any:
    """An options table, as in `options("Add", fusedActivationFunction=1)`."""
    table = getattr(schema, f"{name}OptionsT")()
    for field, value in fields.items():
        assert hasattr(table, field), f"{name}Options has no {field}"
        setattr(table, field, value)
    return table


class Network:
    def __init__(self, seed: int, micro: bool = False, stress: str = "plain") -> None:
        self.micro, self.stress = micro, stress
        self.seed, self.random = seed, np.random.default_rng(seed)
        self.model = schema.ModelT()
        self.model.version, self.model.buffers = 3, [schema.BufferT()]
        self.model.operatorCodes, self.model.subgraphs = [], []
        self.graph = self.subgraph()
        self.inputs: list[np.ndarray] = []
        # More than one shows the state. Every input and output must then have a first extent of 1.
        self.calls = 1
        # With every shape given, TFLite Micro can run a model that LiteRT refuses.
        self.has_shapes = False
        # No float is summed with others, so each may have any magnitude and is judged by its own.
        self.is_elementwise = False
        # The kernel's answer to a NaN or an infinity is an accident of its loops, so it gets none.
        self.is_finite = False
        # The reference kernel contradicts the operator's definition here, so LiteRT's optimised one answers.
        self.reference_is_wrong = False
        # Only LiteRT's default delegate has the operator.
        self.needs_delegate = False
        # Of floats, as a share of the greatest.
        self.tolerance = 1e-4
        # The texts that go in a ZIP archive at the end of the file.
        self.files: dict[str, str] = {}

    def subgraph(self) -> Any:
        """A new graph. Tensors and operators go to whichever is assigned to `graph`."""
        graph = schema.SubGraphT()
        graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [], []
        self.model.subgraphs.append(graph)
        return graph

    def pick(self, *choices: T) -> T:
        return choices[self.random.integers(len(choices))]

    def integer(self, least: int, greatest: int) -> int:
        return int(self.random.integers(least, greatest + 1))

    def shape(self, rank: int, greatest: int = 6) -> list[int]:
        return [self.integer(1, greatest) for _ in range(rank)]

    def scale(self, near: float) -> float:
        if self.stress == "steps":
            fraction = self.pick(1, 1, 3, 5, 7) / self.pick(3, 3, 5, 7)
            near = fraction * 2.0 ** round(np.log2(near / fraction))
        return float(np.float32(near))

    def quantization(self, dtype: str, least: float = 1.0, greatest: float = 16.0) -> tuple[float, int] | None:
        """A scale and zero point that span a real range of a width between these, or None for other types."""
        if dtype not in ("int8", "uint8", "int16"):
            return None
        limits, width = np.iinfo(dtype), np.exp(self.random.uniform(np.log(least), np.log(greatest)))
        zero = 0 if dtype == "int16" else self.pick(limits.min, *[self.integer(limits.min, limits.max)] * 3)
        if self.stress == "extremes":
            width *= self.pick(1, 1, 1, 1 / 30, 30)
            zero = self.pick(zero, zero, limits.max * (dtype != "int16"))
        return self.scale(width / (limits.max - limits.min)), int(zero)

    def values(self, shape: Sequence[int], dtype: str) -> np.ndarray:
        if dtype.startswith("float"):
            return self.random.uniform(-4, 4, shape).astype(dtype)
        if dtype == "bool":
            return np.asarray(self.random.integers(0, 2, shape), dtype)
        limits = np.iinfo("int16" if dtype in ("int32", "int64") else dtype)
        values = np.asarray(self.random.integers(limits.min, limits.max + 1, shape), dtype)
        if self.stress != "extremes":
            return values
        ends = [limits.min, limits.max]
        return self.mixed(values, self.pick(ends, ends[:1], ends[1:], [*ends, 0, 1]), self.pick(0.3, 0.9, 1))

    def wide_values(self, shape: Sequence[int], dtype: str) -> np.ndarray:
        """As `values`, but with the extremes of wide integers too, which `values` avoids so that sums fit."""
        values = self.values(shape, dtype)
        if self.stress != "extremes" or dtype not in ("int32", "int64"):
            return values
        limits = np.iinfo(dtype)
        return self.mixed(values, [limits.min, limits.max, limits.min + 1, limits.max // 2 + 1, -1], 0.5)

    def mixed(self, values: np.ndarray, others: ArrayLike, share: float) -> np.ndarray:
        chosen = self.random.choice(np.asarray(others, values.dtype), values.shape)
        return np.asarray(np.where(self.random.random(values.shape) < share, chosen, values))

    def tensor(self, dtype: str, quantization: tuple[ArrayLike, ArrayLike] | None = None,
               shape: Sequence[int] = (), axis: int = 0, variable: bool = False) -> int:
        """In the first graph, the shape of an operator's result is filled in from LiteRT's."""
        tensor = schema.TensorT()
        tensor.name, tensor.shape, tensor.isVariable = f"t{len(self.graph.tensors)}", list(shape), variable
        tensor.type, tensor.hasRank = getattr(schema.TensorType, dtype.upper()), True
        if quantization is not None:
            scales, zeros = np.broadcast_arrays(*map(np.atleast_1d, quantization))
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale, tensor.quantization.zeroPoint = scales.tolist(), zeros.tolist()
            tensor.quantization.quantizedDimension = axis
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, values: np.ndarray, quantization: tuple[float, int] | None = None) -> int:
        """With several calls, `values` has those of each along its first axis."""
        if self.stress == "constants" and self.calls == 1:
            return self.constant(values, quantization)
        if self.stress == "extremes" and values.dtype == np.float32 and not self.is_finite:
            if self.is_elementwise:
                values = self.mixed(values, [*MAGNITUDES, *np.negative(MAGNITUDES), *NOT_FINITE], 0.7)
            else:
                values = self.mixed(values, [self.pick(*NOT_FINITE)], 1.5 / max(values.size, 8))
        shape = values.shape if self.calls == 1 else (1, *values.shape[1:])
        self.graph.inputs.append(self.tensor(values.dtype.name, quantization, shape))
        self.inputs.append(values)
        return self.graph.inputs[-1]

    def constant(self, values: np.ndarray, quantization: tuple[ArrayLike, ArrayLike] | None = None,
                 axis: int = 0) -> int:
        index, buffer = self.tensor(values.dtype.name, quantization, values.shape, axis), schema.BufferT()
        buffer.data = np.frombuffer(values.tobytes(), np.uint8)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(buffer)
        return index

    def ints(self, values: ArrayLike) -> int:
        return self.constant(np.asarray(values, np.int32))

    def operator(self, name: str, inputs: Sequence[int], outputs: Sequence[int], table: Any = None,
                 intermediates: Sequence[int] = ()) -> Sequence[int]:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode, code.version = getattr(schema.BuiltinOperator, name), 1
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        operator.opcodeIndex = len(self.model.operatorCodes)
        operator.inputs, operator.outputs = list(inputs), list(outputs)
        operator.intermediates = list(intermediates) or None
        if table is not None:
            kind = type(table).__name__.removesuffix("T")
            operator.builtinOptionsType, operator.builtinOptions = getattr(schema.BuiltinOptions, kind), table
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return outputs

    def custom(self, code: str, inputs: Sequence[int], outputs: Sequence[int], settings: bytes) -> Sequence[int]:
        self.operator("CUSTOM", inputs, outputs)
        self.model.operatorCodes[-1].customCode = code
        self.graph.operators[-1].customOptions = np.frombuffer(settings, np.uint8)
        return outputs

    def narrow(self, index: int) -> int:
        """Packs a constant of bytes from -8 to 7 into 4 bits each."""
        tensor = self.graph.tensors[index]
        nibbles = self.model.buffers[tensor.buffer].data & 15
        nibbles = np.append(nibbles, np.zeros(nibbles.size % 2, np.uint8))
        tensor.type, self.model.buffers[tensor.buffer].data = schema.TensorType.INT4, nibbles[::2] | nibbles[1::2] << 4
        return index

    def to_bytes(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        file = io.BytesIO(builder.Output())
        for name, text in self.files.items():
            with zipfile.ZipFile(file, "a") as archive:
                archive.writestr(zipfile.ZipInfo(name), text)
        return file.getvalue()
