"""A random model under construction."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from onnx import (
    FunctionProto,
    GraphProto,
    NodeProto,
    TensorProto,
    ValueInfoProto,
    helper,
    numpy_helper,
)

T = TypeVar("T")
Maker = Callable[["Network"], Sequence[str]]
MAKERS: dict[str, Maker] = {}


def maker(function: Maker) -> Maker:
    MAKERS[function.__name__] = function
    return function


class Network:
    def __init__(self, random: np.random.Generator) -> None:
        self.random, self.opset, self.count = random, 21, 0
        self.inputs: dict[str, np.ndarray] = {}
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.functions: list[FunctionProto] = []
        # How far a result may be off: floats by this part of the greatest, and integers by so many steps.
        self.tolerance, self.steps = 1e-4, 0
        self.is_integer = False

    def pick(self, *options: T) -> T:
        return options[self.random.integers(len(options))]

    def integer(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high, endpoint=True))

    def integers(self, count: int, low: int, high: int) -> list[int]:
        return [self.integer(low, high) for _ in range(count)]

    def values(self, shape: Sequence[int], dtype: str = "float32") -> np.ndarray:
        if dtype.startswith("float"):
            return np.asarray(self.random.normal(size=shape), dtype)
        return np.asarray(self.random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True), dtype)

    def name(self) -> str:
        self.count += 1
        return f"t{self.count}"

    def input(self, values: np.ndarray) -> str:
        self.inputs[name := self.name()] = values
        return name

    def floats(self, *shape: int) -> str:
        return self.input(self.values(shape))

    def constant(self, values: Any, dtype: str | None = None) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), self.name()))
        return self.constants[-1].name

    def weights(self, *shape: int) -> str:
        return self.constant(self.values(shape) / 2)

    def several(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        domain, _, operator = operator.rpartition(".")
        outputs = [self.name() for _ in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def subgraph(self, inputs: Sequence[ValueInfoProto], build: Callable[..., Sequence[str]]) -> GraphProto:
        around, self.nodes = self.nodes, []
        outputs = build(*(port.name for port in inputs))
        nodes, self.nodes = self.nodes, around
        return helper.make_graph(nodes, self.name(), inputs, [ValueInfoProto(name=name) for name in outputs])

    def port(self, values: np.ndarray, name: str = "") -> ValueInfoProto:
        return helper.make_tensor_value_info(name or self.name(), helper.np_dtype_to_tensor_dtype(values.dtype), values.shape)

    def model(self, outputs: Sequence[str]) -> bytes:
        ports = [self.port(values, name) for name, values in self.inputs.items()]
        graph = helper.make_graph(self.nodes, "random", ports, [ValueInfoProto(name=name) for name in outputs], self.constants)
        opsets = [helper.make_opsetid(*pair) for pair in (("", self.opset), ("com.microsoft", 1), ("own", 1))]
        return helper.make_model(graph, opset_imports=opsets, functions=self.functions, ir_version=10).SerializeToString()

    def window(self, rank: int, may_dilate: bool = True) -> dict[str, Any]:
        kernel = self.integers(rank, 1, 3)
        placed: dict[str, Any] = {"pads": [self.integer(0, taps - 1) for taps in kernel * 2]}
        placed |= {"dilations": self.integers(rank, 1, 2)} if may_dilate else {}
        padding = self.pick(placed, placed, {"auto_pad": self.pick("SAME_UPPER", "SAME_LOWER", "VALID")})
        return {"kernel_shape": kernel, "strides": [self.integer(1, taps) for taps in kernel], **padding}

    def convolution(self) -> tuple[list[int], list[int], dict[str, Any]]:
        """The shapes of the input and the weights, and the attributes."""
        rank, groups, depth = self.pick(1, 2, 2), self.pick(1, 1, 3), self.pick(1, 2, 5)
        attributes = self.window(rank)
        attributes["group"] = groups
        weights = [groups * self.integer(1, 3), depth, *attributes["kernel_shape"]]
        return [self.integer(1, 2), groups * depth, *self.integers(rank, 5, 9)], weights, attributes
