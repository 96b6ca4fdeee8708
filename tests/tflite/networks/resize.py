"""Images on another grid."""

from collections.abc import Sequence

from .layout import Data
from .network import Network, maker, options


def resized(net: Network, name: str, kind: str, modes: Sequence[tuple[bool, bool]]) -> Sequence[int]:
    data, extents = Data(net, ("int8", "uint8", "int16", "float32")), net.shape(2, 20)
    (aligned, halves), factor = net.pick(*modes), net.pick(0, 0, 0, 2, 3, 4)
    size = [(extent - aligned) * factor + aligned if factor else net.integer(1, 40) for extent in extents]
    x = data.input([net.integer(1, 2), *extents, net.integer(1, 5)])
    return net.operator(name, [x, net.ints(size)], data.outputs(), options(kind, alignCorners=aligned, halfPixelCenters=halves))


@maker
def resize_bilinear(net: Network) -> Sequence[int]:
    return resized(net, "RESIZE_BILINEAR", "ResizeBilinear", [(False, False), (True, False), (False, True)])


@maker
def resize_nearest_neighbor(net: Network) -> Sequence[int]:
    modes = [(False, False), (True, False), (False, True), (True, True)]
    return resized(net, "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor", modes)
