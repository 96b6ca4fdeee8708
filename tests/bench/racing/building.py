"""`python -m racing.building KIND FOLDER NAME...` writes standard architectures.

The kind `int8` is `FOLDER/NAME.tflite`, and `float` is the folder `FOLDER/NAME` that quantizing.py describes.

It is a program of its own, so that TensorFlow and its threads stay out of the process that is timed.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from . import architectures
from .blocks import Tensor
from .models import STANDARD

SEED = 0
# The race needs only plausible scales. Accuracy is measured with more, and on as many others.
RACE_SAMPLES = 4
ACCURACY_SAMPLES = 32


def main() -> None:
    kind, folder, *names = sys.argv[1:]
    # The order of a sum, and so the weights, would otherwise depend on the number of cores.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for name in names:
        unfinished = Path(folder, f"{name}.part")
        if kind == "int8":
            model, samples = trained(getattr(architectures, name), STANDARD[name], RACE_SAMPLES)
            unfinished.write_bytes(converted(model, samples))
            unfinished.replace(unfinished.with_suffix(".tflite"))
            continue
        model, samples = trained(getattr(architectures, name), STANDARD[name], ACCURACY_SAMPLES)
        unfinished.mkdir(exist_ok=True)
        (unfinished / "model.tflite").write_bytes(converted(model, None))
        (unfinished / "baseline_int8.tflite").write_bytes(converted(model, samples))
        np.save(unfinished / "calibration.npy", samples)
        np.save(unfinished / "eval.npy", random_samples(STANDARD[name], ACCURACY_SAMPLES))
        unfinished.replace(unfinished.with_suffix(""))


def random_samples(shape: tuple[int, ...], count: int) -> np.ndarray:
    return np.random.uniform(-1, 1, (count, *shape)).astype(np.float32)


def trained(
    architecture: Callable[[Tensor], Tensor], shape: tuple[int, ...], count: int
) -> tuple[keras.Model, np.ndarray]:
    """The model, and the samples that its layers have been scaled by."""
    keras.utils.set_random_seed(SEED)
    source = keras.Input(shape)
    model = keras.Model(source, architecture(source))
    samples = random_samples(shape, count)
    model(samples, training=True)
    return model, samples


def converted(model: keras.Model, samples: np.ndarray | None) -> bytes:
    """In int8 if there are samples, and else in float."""
    signature = tf.TensorSpec((1, *model.input_shape[1:]))
    function = tf.function(lambda x: model(x), autograph=False).get_concrete_function(signature)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    if samples is not None:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


if __name__ == "__main__":
    main()
