"""The Fourier transform, and angles."""

from collections.abc import Sequence

from .network import Network, maker


@maker
def rfft2d(net: Network) -> Sequence[int]:
    lengths, net.is_finite = [net.pick(1, 1, 2, 8), net.pick(2, 8, 64, 256)], True
    shape = [*net.shape(net.integer(0, 2), 7), *(max(1, length + net.pick(0, 0, -1, 3)) for length in lengths)]
    spectrum, flat = net.tensor("complex64"), net.tensor("complex64")
    net.operator("RFFT2D", [net.input(net.values(shape, "float32")), net.ints(lengths)], [spectrum])
    net.operator("RESHAPE", [spectrum, net.ints([-1, lengths[1] // 2 + 1])], [flat])
    return [net.operator(name, [flat], [net.tensor("float32")])[0] for name in ("REAL", "IMAG", "COMPLEX_ABS")]


@maker
def atan2(net: Network) -> Sequence[int]:
    shape, net.is_elementwise = net.shape(2, 12), True
    return net.operator("ATAN2", [net.input(net.values(shape, "float32")) for _ in range(2)], [net.tensor("float32")])
