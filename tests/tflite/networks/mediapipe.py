"""MediaPipe's custom operators. The delegate needs every shape, and takes a pool's indices only to an unpooling."""

from collections.abc import Sequence

import numpy as np

from .network import Network, maker

SAME, VALID = 1, 2


def source(net: Network, values: np.ndarray) -> int:
    """The delegate takes no constant here."""
    net.needs_delegate, net.stress = True, "plain"
    return net.input(values)


@maker
def transpose_conv_with_bias(net: Network) -> Sequence[int]:
    (height, width, depth, units), stride, padding = net.shape(4, 8), net.integer(1, 3), net.pick(SAME, VALID)
    window = stride + net.integer(0, 2)
    extents = [extent * stride + (window - stride) * (padding == VALID) for extent in (height, width)]
    inputs = [source(net, net.values([1, height, width, depth], "float32")),
              *(net.constant(net.values(shape, "float32")) for shape in ([units, window, window, depth], [units]))]
    output = net.tensor("float32", None, [1, *extents, units])
    return net.custom("Convolution2DTransposeBias", inputs, [output], np.array([padding, stride, stride], np.int32).tobytes())


@maker
def pool_and_unpool(net: Network) -> Sequence[int]:
    """Whole numbers make many ties."""
    (height, width, channels), window = net.shape(3, 9), net.integer(2, 3)
    whole = [1, height * window, width * window, channels]
    x, pooled = source(net, np.round(net.values(whole, "float32"))), [net.tensor("float32", None, [1, height, width, channels]) for _ in range(2)]
    fields = [*[window] * 4, 0, 0, 0, 0, 0]
    net.custom("MaxPoolingWithArgmax2D", [x], pooled, np.array([net.pick(SAME, VALID), *fields], np.int32).tobytes())
    return net.custom("MaxUnpooling2D", pooled, [net.tensor("float32", None, whole)], np.array([VALID, *fields], np.int32).tobytes())
