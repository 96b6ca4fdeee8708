"""Ranking values, and choosing among boxes."""

from collections.abc import Sequence

import numpy as np
from flatbuffers import flexbuffers

from .network import Network, maker, options


def distinct_scores(net: Network, shape: Sequence[int]) -> np.ndarray:
    count = int(np.prod(shape))
    return ((net.random.permutation(count) + 0.5) / count).reshape(shape).astype(np.float32)


@maker
def top_k(net: Network) -> Sequence[int]:
    dtype, width = net.pick("float32", "int8", "uint8", "int16", "int32", "int64"), net.pick(1, 2, 7, 40, 300)
    quantization, net.is_finite = net.quantization(dtype), True
    x = net.input(net.wide_values([*net.shape(net.integer(0, 2), 3), width], dtype), quantization)
    count = net.ints(net.pick(1, width, net.integer(1, width), net.integer(1, width)))
    return net.operator("TOPK_V2", [x, count], [net.tensor(dtype, quantization), net.tensor("int32")])


@maker
def bucketize(net: Network) -> Sequence[int]:
    dtype = net.pick("float32", "int32", "int64")
    values = net.values(net.shape(net.integer(1, 3)), dtype)
    boundaries = np.sort(net.random.choice([*values.ravel(), -1, 0, 2], net.integer(1, 9))).astype(np.float32)
    return net.operator("BUCKETIZE", [net.input(values)], [net.tensor("int32")], options("Bucketize", boundaries=boundaries.tolist()))


@maker
def non_max_suppression(net: Network) -> Sequence[int]:
    count, is_soft, net.is_finite = net.integer(1, 60), net.pick(True, False), True
    limits = [net.random.uniform(0.1, 0.7), net.random.uniform(0, 0.6), net.pick(0, 0.3)][:2 + is_soft]
    inputs = [net.input(net.values([count, 4], "float32")), net.input(distinct_scores(net, [count])), net.ints(net.integer(1, 20)),
              *(net.pick(net.constant, net.input)(np.array(limit, np.float32)) for limit in limits)]
    outputs = [net.tensor(dtype) for dtype in ["int32", *["float32"] * is_soft, "int32"]]
    return net.operator(f"NON_MAX_SUPPRESSION_V{4 + is_soft}", inputs, outputs)


@maker
def detection_post_process(net: Network) -> Sequence[int]:
    """The kernel leaves places beyond the count unwritten, except in the regular mode. So the fast one fills all."""
    count, classes, is_regular, net.is_finite = net.integer(60, 200), net.integer(2, 20), net.pick(True, False), True
    moves, scores = net.values([1, count, net.pick(4, 6)], "float32"), distinct_scores(net, [1, count, classes + net.integer(0, 1)])
    anchors = net.random.uniform([0, 0, 0.05, 0.05], [1, 1, 0.3, 0.3], [count, 4]).astype(np.float32)
    if is_quantized := net.pick(True, False):
        inputs = [make((values * steps + zero).astype(np.uint8), (1 / steps, zero)) for make, values, steps, zero
                  in ((net.input, moves, 31, 128), (net.input, scores, 255, 0), (net.constant, anchors, 255, 0))]
    else:
        inputs = [net.input(moves), net.input(scores), net.constant(anchors)]
    settings = {
        "max_detections": net.integer(1, 10), "num_classes": classes, "use_regular_nms": is_regular,
        "max_classes_per_detection": 1 if is_regular or is_quantized else net.integer(1, 2),
        "detections_per_class": net.integer(1, 4), "nms_iou_threshold": net.random.uniform(0.1, 0.6),
        "nms_score_threshold": net.pick(0.0, 0.3, 0.995 if is_regular else 0.1),
        "y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0,
    }
    outputs = [net.tensor("float32") for _ in range(4)]
    return net.custom("TFLite_Detection_PostProcess", inputs, outputs, bytes(flexbuffers.Dumps(settings)))
