"""Writes programs in MLIR's generic syntax, which tosaka and Arm's tools both read, and draws values for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")

# How inputs are drawn: over the type's range, from its edges, or so small that nothing overflows.
STRESSES = ("plain", "extremes", "small")
DTYPES = {"i1": "bool", "i4": "int8", "i8": "int8", "i16": "int16", "i32": "int32", "i48": "int64", "i64": "int64",
          "ui8": "uint8", "ui16": "uint16", "f16": "float16", "f32": "float32", "f64": "float64"}


def limits(element: str) -> tuple[int, int]:
    bits = int(element.lstrip("ui"))
    return (0, 2**bits - 1) if element[0] == "u" or bits == 1 else (-2**(bits - 1), 2**(bits - 1) - 1)


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    element: str
    # The least and the greatest value to draw. Floats without bounds include NaN and the infinities.
    bounds: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"tensor<{''.join(f'{extent}x' for extent in self.shape)}{self.element}>"

    def draw(self, random: np.random.Generator, stress: str) -> np.ndarray:
        values = (self.floats if self.element[0] == "f" else self.integers)(random, stress)
        return np.asarray(values).astype(DTYPES[self.element])

    def integers(self, random: np.random.Generator, stress: str) -> np.ndarray:
        low, high = self.bounds or limits(self.element)
        if stress == "extremes":
            return random.choice([low, low + 1, -1, 0, 1, high - 1, high], self.shape).clip(low, high)
        if stress == "small":
            return random.integers(*((0, 2) if self.element == "i1" else (1, 4)), self.shape).clip(low, high)
        return random.integers(low, high, self.shape, endpoint=True)

    def floats(self, random: np.random.Generator, stress: str) -> np.ndarray:
        low, high = self.bounds or (-8, 8)
        if stress == "extremes":
            edges = [low, high, 0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, -2.5]
            if self.bounds:
                return random.choice(edges, self.shape).clip(low, high)
            info = np.finfo(DTYPES[self.element])
            edges += [float(info.min), float(info.max), float(info.tiny), np.inf, -np.inf, np.nan]
            return random.choice(edges, self.shape)
        return random.uniform(low, high, self.shape) / (8 if stress == "small" else 1)


@dataclass(frozen=True)
class Value:
    name: str
    type: str


def array(values: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, values))}>"


class Sketch:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.inputs: list[Tensor] = []
        self.lines: list[str] = []

    def pick(self, *options: T) -> T:
        return options[self.random.integers(len(options))]

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high, endpoint=True))

    def extents(self, rank: int = 0) -> list[int]:
        """Of a random rank by default. The last is often longer than a vector."""
        return [self.between(1, 4) for _ in range((rank or self.between(1, 4)) - 1)] + [self.pick(3, 8, 19, 37)]

    def input(self, shape: Sequence[int], element: str, bounds: tuple[int, int] | None = None) -> Value:
        self.inputs.append(Tensor(tuple(shape), element, bounds))
        return Value(f"%arg{len(self.inputs) - 1}", str(self.inputs[-1]))

    def constant(self, values: Sequence[int] | np.ndarray, element: str) -> Value:
        contents = np.asarray(values, DTYPES[element])
        ty = Tensor(contents.shape, element)
        listed = f'"0x{contents.tobytes().hex()}"' if element[0] == "f" else str(contents.tolist()).lower()
        return self.op("const", [], ty, values=f"dense<{listed}> : {ty}")

    def drawn(self, shape: Sequence[int], element: str, bounds: tuple[int, int] | None = None) -> Value:
        values = Tensor(tuple(shape), element, bounds).draw(self.random, self.pick("plain", "plain", "extremes"))
        return self.constant(values, element)

    def zero_point(self, element: str) -> Value:
        return self.drawn([1], element) if element == "i8" else self.constant([0], element)

    def shape(self, values: Sequence[int]) -> Value:
        listed = f"dense<{list(values)}> : tensor<{len(values)}xindex>"
        return self.op("const_shape", [], f"!tosa.shape<{len(values)}>", values=listed)

    def op(self, name: str, operands: Sequence[Value], result: Tensor | str, **attributes: str | int) -> Value:
        """An integer attribute is an `i32`. Any other is given as its text."""
        def spell(value: str | int) -> str:
            return str(value).lower() if isinstance(value, bool) else f"{value} : i32" if isinstance(value, int) else value

        value = Value(f"%{len(self.lines)}", str(result))
        listed = ", ".join(f"{key} = {spell(attribute)}" for key, attribute in attributes.items())
        self.lines.append(f'{value.name} = "tosa.{name}"({", ".join(operand.name for operand in operands)}) {{{listed}}}'
                          f' : ({", ".join(operand.type for operand in operands)}) -> {result}')
        return value

    def text(self, output: Value) -> str:
        arguments = ", ".join(f"%arg{index}: {ty}" for index, ty in enumerate(self.inputs))
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"func.func @main({arguments}) -> {output.type} {{\n{body}  return {output.name} : {output.type}\n}}\n"
