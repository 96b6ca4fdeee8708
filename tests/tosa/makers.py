"""Random programs of one op each, on the element types that TOSA 1.0 gives it.

Control flow and variables are left to the programs under tests/cases.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from sketch import Sketch, Tensor, Value, array, limits

# Keyed by an op and its element types, as in `conv2d/i8,i4,i32`.
MAKERS: dict[str, Callable[[Sketch], Value]] = {}

FLOATS = "f16 f32"
INTEGERS = "i8 i16 i32"
ANY = f"i1 {INTEGERS} {FLOATS}"
# Sums of floats have no right answer near overflow, since their order is free.
SUMMANDS = (-4, 4)

Maker = Callable[..., Value]


def makes(ops: str, types: str) -> Callable[[Maker], Maker]:
    """Registers a function of a sketch, an op and the element types, which commas join in `types`."""
    def call(make: Maker, op: str, elements: str, s: Sketch) -> Value:
        return make(s, op, *elements.split(","))

    def register(make: Maker) -> Maker:
        MAKERS.update({f"{op}/{row}": partial(call, make, op, row) for op in ops.split() for row in types.split()})
        return make
    return register


def tensor(shape: Sequence[int], element: str) -> Tensor:
    return Tensor(tuple(shape), element)


def summands(element: str) -> tuple[int, int] | None:
    return SUMMANDS if element[0] == "f" else (-2**20, 2**20) if element in ("i32", "i48") else None


def broadcast(s: Sketch, shape: list[int]) -> list[int]:
    return [s.pick(extent, extent, extent, 1) for extent in shape]


def nan_mode(s: Sketch, op: str) -> dict[str, str]:
    has_mode = op in ("argmax", "clamp", "max_pool2d", "maximum", "minimum", "reduce_max", "reduce_min")
    return {"nan_mode": f"#tosa.nan_mode<{s.pick('PROPAGATE', 'IGNORE')}>"} if has_mode else {}


@makes("ceil cos erf exp floor log reciprocal rsqrt sigmoid sin tanh", FLOATS)
@makes("abs", f"i32 {FLOATS}")
@makes("bitwise_not", INTEGERS)
@makes("clz", "i32")
@makes("logical_not", "i1")
@makes("identity", ANY)
def unary(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    bounds = (-2**31 + 1, 2**31 - 1) if (op, element) == ("abs", "i32") else None
    return s.op(op, [s.input(shape, element, bounds)], tensor(shape, element))


@makes("add sub maximum minimum equal greater greater_equal", f"i32 {FLOATS}")
@makes("bitwise_and bitwise_or bitwise_xor", INTEGERS)
@makes("logical_and logical_or logical_xor", "i1")
def binary(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    bounds = (-2**30 + 1, 2**30 - 1) if op in ("add", "sub") and element == "i32" else None
    operands = [s.input(shape, element, bounds), s.input(broadcast(s, shape), element, bounds)]
    result = tensor(shape, "i1" if op.startswith(("equal", "greater")) else element)
    return s.op(op, operands[::s.pick(1, -1)], result, **nan_mode(s, op))


@makes("intdiv", "i32")
def divide(s: Sketch, op: str, element: str) -> Value:
    shape, divisors = s.extents(), s.pick((1, 300), (-300, -2), (1, 2**31 - 1), (-2**31, -2))
    return s.op(op, [s.input(shape, element), s.input(broadcast(s, shape), element, divisors)], tensor(shape, element))


@makes("pow", FLOATS)
def power(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    operands = [s.input(shape, element, (1, 8)), s.input(broadcast(s, shape), element, (-3, 3))]
    return s.op(op, operands, tensor(shape, element))


@makes("arithmetic_right_shift logical_left_shift logical_right_shift", INTEGERS)
def shift(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    operands = [s.input(shape, element), s.input(broadcast(s, shape), element, (0, int(element[1:]) - 1))]
    rounding = {"round": s.pick(False, True)} if op.startswith("arithmetic") else {}
    return s.op(op, operands, tensor(shape, element), **rounding)


@makes("mul", "i8,i32 i16,i32 i32,i32 f16,f16 f32,f32")
def multiply(s: Sketch, op: str, element: str, result: str) -> Value:
    shape, by = s.extents(), s.pick(0, 15, 32, 40) if element == "i32" else 0
    bounds = (-2**22, 2**22) if by == 15 else None
    operands = [s.input(shape, element, bounds), s.input(broadcast(s, shape), element, bounds)]
    return s.op(op, [*operands, s.constant([by], "i8")], tensor(shape, result))


@makes("negate", f"{INTEGERS} {FLOATS}")
def negate(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    x = s.input(shape, element, (-2**31 + 1, 2**31 - 1) if element == "i32" else None)
    return s.op(op, [x, s.zero_point(element), s.zero_point(element)], tensor(shape, element))


@makes("clamp", f"i8 i16 {FLOATS}")
def clamp(s: Sketch, op: str, element: str) -> Value:
    shape, is_float = s.extents(), element[0] == "f"
    low, high = sorted(s.between(-24, 24) / 4 if is_float else s.between(*limits(element)) for _ in range(2))
    return s.op(op, [s.input(shape, element)], tensor(shape, element), min_val=f"{low} : {element}",
                max_val=f"{high} : {element}", **nan_mode(s, op))


@makes("select", ANY)
def select(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    operands = [s.input(broadcast(s, shape), "i1"), s.input(shape, element), s.input(broadcast(s, shape), element)]
    return s.op(op, operands, tensor(shape, element))


@makes("table", "i8,i8 i16,i32")
def table(s: Sketch, op: str, element: str, result: str) -> Value:
    # The difference between neighbours must fit 16 bits.
    shape, entries = s.extents(), s.drawn([256], "i8") if element == "i8" else s.drawn([513], "i16", (-2**14, 2**14 - 1))
    return s.op(op, [s.input(shape, element), entries], tensor(shape, result))


CASTS = [f"{a},{b}" for a in ANY.split() for b in ANY.split() if a != b and {a, b} not in ({"i1", "f16"}, {"i1", "f32"})]


@makes("cast", " ".join(CASTS))
def cast(s: Sketch, op: str, element: str, result: str) -> Value:
    shape = s.extents()
    # The specification gives NaN no integer. Twice the result's range still reaches its saturation.
    reach = min(2 * limits(result)[1], 60000 if element == "f16" else 2**32) if element[0] + result[0] == "fi" else 0
    return s.op(op, [s.input(shape, element, (-reach, reach) if reach else None)], tensor(shape, result))


RESCALES = [f"{a},{b}" for a in ("i8", "i16", "i32", "i48") for b in INTEGERS.split()]


@makes("rescale", " ".join(RESCALES) + " ui8,i8 ui8,i16 ui16,i16 i8,ui8 i16,ui8 i16,ui16")
def rescale(s: Sketch, op: str, element: str, result: str) -> Value:
    def zero_point(side: str) -> Value:
        return s.constant([s.pick(0, -32768)], "i16") if side == "ui16" else s.zero_point(side.lstrip("u"))

    shape, per_channel, scale32 = s.extents(), s.pick(False, True), element != "i48" and s.pick(True, True, False)
    channels, bits = [shape[-1] if per_channel else 1], 31 if scale32 else 15
    # Shifts near the one that maps the input's range to the result's, and large enough for the result to be defined.
    input_bits, result_bits = int(element.lstrip("ui")), min(int(result.lstrip("ui")), 26)
    least = min(max(bits + input_bits - result_bits - 2, input_bits + 2), 58)
    operands = [s.input(shape, element), s.drawn(channels, f"i{bits + 1}", (2**(bits - 1), 2**bits - 1)),
                s.drawn(channels, "i8", (least, least + 4)), zero_point(element), zero_point(result)]
    rounding = s.pick("SINGLE_ROUND", "DOUBLE_ROUND") if scale32 else "SINGLE_ROUND"
    return s.op(op, operands, tensor(shape, result), scale32=scale32, per_channel=per_channel,
                rounding_mode=f"#tosa.rounding_mode<{rounding}>", input_unsigned=element[0] == "u",
                output_unsigned=result[0] == "u")


@makes("reduce_all reduce_any", "i1")
@makes("reduce_max reduce_min", f"{INTEGERS} {FLOATS}")
@makes("reduce_sum", f"i32 {FLOATS}")
@makes("reduce_product", FLOATS)
@makes("argmax", f"i8 i16 {FLOATS}")
def reduce(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents(s.between(2, 4))
    axis = s.between(0, len(shape) - (2 if op == "reduce_product" else 1))
    x = s.input(shape, element, summands(element) if op in ("reduce_sum", "reduce_product") else None)
    kept = [*shape[:axis], *([] if op == "argmax" else [1]), *shape[axis + 1:]]
    return s.op(op, [x], tensor(kept, "i32" if op == "argmax" else element), axis=axis, **nan_mode(s, op))


class Window:
    """A sliding window whose strides fit its input exactly, as TOSA requires."""

    def __init__(self, s: Sketch, axes: int, most_dilation: int) -> None:
        self.kernel = [s.between(1, 3) for _ in range(axes)]
        self.stride = [s.between(1, 2) for _ in range(axes)]
        self.dilation = [s.between(1, most_dilation) for _ in range(axes)]
        self.output = [s.between(3, 5) for _ in range(axes)]
        self.pad = [s.between(0, taps - 1) for taps in self.kernel for _ in range(2)]
        self.input = [(self.output[axis] - 1) * self.stride[axis] + (self.kernel[axis] - 1) * self.dilation[axis] + 1
                      - sum(self.pad[2 * axis:2 * axis + 2]) for axis in range(axes)]


@makes("avg_pool2d max_pool2d", f"i8 i16 {FLOATS}")
def pool(s: Sketch, op: str, element: str) -> Value:
    window, (batch, channels) = Window(s, 2, 1), s.extents(2)
    operands = [s.input([batch, *window.input, channels], element, summands(element) if op == "avg_pool2d" else None)]
    attributes = nan_mode(s, op)
    if op == "avg_pool2d":
        operands += [s.zero_point(element), s.zero_point(element)]
        attributes["acc_type"] = f"{element[0]}32"
    return s.op(op, operands, tensor([batch, *window.output, channels], element), kernel=array(window.kernel),
                stride=array(window.stride), pad=array(window.pad), **attributes)


@makes("conv2d conv3d depthwise_conv2d transpose_conv2d", "i8,i8,i32 i8,i4,i32 i16,i8,i48 f16,f16,f16 f32,f32,f32")
def convolve(s: Sketch, op: str, element: str, weight: str, result: str) -> Value:
    window, batch = Window(s, 3 if op == "conv3d" else 2, 2), s.between(1, 2)
    channels, filters = s.pick(1, 3, 8, 17), s.pick(1, 2, 9)
    weights = [filters, *window.kernel, channels]
    attributes = {"stride": array(window.stride), "acc_type": "f32" if result == "f16" else result}
    if op == "depthwise_conv2d":
        weights, filters = [*window.kernel, channels, min(filters, 3)], channels * min(filters, 3)
    if op == "transpose_conv2d":
        pad = [s.between(-(taps // 2), 1) for taps in window.kernel for _ in range(2)]
        window.input = window.output
        window.output = [(window.input[axis] - 1) * window.stride[axis] + window.kernel[axis]
                         + sum(pad[2 * axis:2 * axis + 2]) for axis in range(2)]
        attributes["out_pad"] = array(pad)
    else:
        attributes |= {"pad": array(window.pad), "dilation": array(window.dilation)}
    x = s.input([batch, *window.input, channels], element, summands(element))
    # TOSA's 4-bit weights leave out -8.
    constants = [s.drawn(weights, weight, (-7, 7) if weight == "i4" else summands(weight)),
                 s.drawn([s.pick(filters, filters, 1)], result, summands(result))]
    return s.op(op, [x, *constants, s.zero_point(element), s.zero_point(weight)],
                tensor([batch, *window.output, filters], result), **attributes)


@makes("matmul", "i8,i32 i16,i48 f16,f16 f16,f32 f32,f32")
def matmul(s: Sketch, op: str, element: str, result: str) -> Value:
    (batch, rows, depth), columns = s.extents(3), s.pick(1, 5, 18)
    left = s.input([batch, rows, depth], element, summands(element))
    right = s.pick(s.input, s.drawn)([batch, depth, columns], element, summands(element))
    return s.op(op, [left, right, s.zero_point(element), s.zero_point(element)], tensor([batch, rows, columns], result))


@makes("resize", "i8,i8 i8,i32 i16,i16 i16,i48 f16,f16 f32,f32")
def resize(s: Sketch, op: str, element: str, result: str) -> Value:
    is_bilinear = s.pick(False, True) if element[0] == "f" else element != result
    sizes, resized, scale, offset, border = [s.between(2, 5), s.between(2, 5)], [], [], [], []
    for size in sizes:
        up, down = s.pick((2, 1), (4, 2), (3, 2), (1, 1), (2, 3), (8, 2))
        start = s.between(-(up // 2), 0)
        steps = ((size - 1) * up - start + s.between(0, up - 1)) // down
        resized.append(steps + 1)
        scale += [up, down]
        offset.append(start)
        border.append(steps * down - (size - 1) * up + start)
    batch, channels = s.extents(2)
    x = s.input([batch, *sizes, channels], element, summands(element))
    return s.op(op, [x, s.shape(scale), s.shape(offset), s.shape(border)], tensor([batch, *resized, channels], result),
                mode=f"#tosa.resize_mode<{'BILINEAR' if is_bilinear else 'NEAREST_NEIGHBOR'}>")


@makes("concat pad reshape reverse slice tile transpose", ANY)
def rearrange(s: Sketch, op: str, element: str) -> Value:
    shape = s.extents()
    x, axis = s.input(shape, element), s.between(0, len(shape) - 1)
    match op:
        case "concat":
            other, joined = ([*shape[:axis], extent, *shape[axis + 1:]] for extent in (2, shape[axis] + 2))
            return s.op(op, [x, s.input(other, element)], tensor(joined, element), axis=axis)
        case "pad":
            pad = [s.between(0, 2) for _ in range(2 * len(shape))]
            padded = [extent + before + after for extent, before, after in zip(shape, pad[::2], pad[1::2])]
            return s.op(op, [x, s.shape(pad), s.drawn([1], element, summands(element))], tensor(padded, element))
        case "reshape":
            merged = [prod(shape[axis:]), prod(shape[:axis])]
            return s.op(op, [x, s.shape(merged)], tensor(merged, element))
        case "reverse":
            return s.op(op, [x], tensor(shape, element), axis=axis)
        case "slice":
            start = [s.between(0, extent - 1) for extent in shape]
            size = [s.between(1, extent - first) for extent, first in zip(shape, start)]
            return s.op(op, [x, s.shape(start), s.shape(size)], tensor(size, element))
        case "tile":
            times = [s.between(1, 2) for _ in shape]
            return s.op(op, [x, s.shape(times)], tensor([a * b for a, b in zip(shape, times)], element))
        case _:
            perms = s.random.permutation(len(shape)).tolist()
            return s.op(op, [x], tensor([shape[source] for source in perms], element),
                        perms=array(perms).replace("i64", "i32"))


@makes("gather scatter", f"{INTEGERS} {FLOATS}")
def index(s: Sketch, op: str, element: str) -> Value:
    (batch, picks, channels), rows = s.extents(3), s.between(4, 9)
    values, picked = s.input([batch, rows, channels], element), [batch, picks, channels]
    if op == "gather":
        return s.op(op, [values, s.input([batch, picks], "i32", (0, rows - 1))], tensor(picked, element))
    # A scatter may write each row only once.
    indices = s.constant([s.random.permutation(rows)[:picks].tolist() for _ in range(batch)], "i32")
    return s.op(op, [values, indices, s.input(picked, element)], values.type)
