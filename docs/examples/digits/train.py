"""Trains the digit classifier, and writes its models and samples beside this file."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import keras  # type: ignore[import-untyped]
import numpy as np
import tensorflow as tf  # type: ignore[import-untyped]
from numpy.typing import NDArray
from sklearn.datasets import load_digits  # type: ignore[import-untyped]
from sklearn.model_selection import train_test_split  # type: ignore[import-untyped]

HERE = Path(__file__).parent
SEED = 0
IMAGE_SHAPE = (8, 8, 1)
DIGITS = 10
CALIBRATION_IMAGES = 64

Images = NDArray[np.float32]
Labels = NDArray[np.int32]


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()

    data = load_digits()
    images = (data.images / data.images.max()).astype(np.float32)
    train_images, test_images, train_labels, test_labels = train_test_split(
        images.reshape(-1, *IMAGE_SHAPE),
        data.target.astype(np.int32),
        test_size=0.2,
        stratify=data.target,
        random_state=SEED,
    )

    model = train(train_images, train_labels)
    tflite = with_argmax(model, train_images)
    converter = ["tosa-converter-for-tflite", "--text", "-o", str(HERE / "model.mlir")]
    subprocess.run(converter, input=tflite, check=True)

    inputs, answers = classify(tflite, test_images)
    print(f"{np.sum(answers == test_labels)} of {len(answers)} held-out digits right")

    _, first_of_each_digit = np.unique(test_labels, return_index=True)
    np.save(HERE / "samples.npy", inputs[first_of_each_digit])
    np.save(HERE / "labels.npy", test_labels[first_of_each_digit])
    seven = np.rint(255 * test_images[first_of_each_digit[7]]).astype(np.uint8)
    (HERE / "seven.png").write_bytes(tf.io.encode_png(seven).numpy())

    calibration = train_images[:CALIBRATION_IMAGES]
    np.save(HERE / "calibration.npy", calibration.astype(np.float16))
    (HERE / "int8.tflite").write_bytes(to_int8_tflite(model, calibration))
    (HERE / "float.tflite").write_bytes(tf.lite.TFLiteConverter.from_keras_model(model).convert())


def network() -> keras.Model:
    layers = keras.layers
    image = keras.Input(IMAGE_SHAPE)
    features = layers.Conv2D(16, 3, padding="same", activation="relu")(image)
    block = layers.DepthwiseConv2D(3, padding="same", activation="relu")(features)
    block = layers.Conv2D(16, 1)(block)
    pooled = layers.MaxPooling2D(2)(layers.Add()([features, block]))
    scores = layers.Dense(DIGITS)(layers.Dropout(0.3)(layers.Flatten()(pooled)))
    return keras.Model(image, scores)


def train(images: Images, labels: Labels) -> keras.Model:
    model = network()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimizer=keras.optimizers.Adam(3e-3), loss=loss)
    model.fit(images, labels, epochs=40, batch_size=64, verbose=0)
    return model


def to_int8_tflite(model: keras.Model, samples: NDArray[np.float32]) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def with_argmax(model: keras.Model, images: Images) -> bytes:
    """An int8 TFLite model that takes one image and gives the digit with the best score."""

    def calibration() -> Iterator[list[Images]]:
        return ([image[np.newaxis]] for image in images)

    def digit(image: tf.Tensor) -> tf.Tensor:
        return tf.argmax(model(image), axis=1, output_type=tf.int32)

    one_image = tf.TensorSpec((1, *IMAGE_SHAPE), name="image")
    function = tf.function(digit).get_concrete_function(one_image)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = calibration
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = tf.int8
    return bytes(converter.convert())


def classify(tflite: bytes, images: Images) -> tuple[NDArray[np.int8], Labels]:
    """The images as the model takes them, and its answer to each."""
    interpreter = tf.lite.Interpreter(model_content=tflite)
    interpreter.allocate_tensors()
    [source] = interpreter.get_input_details()
    [result] = interpreter.get_output_details()
    scale, zero_point = source["quantization"]
    inputs = np.clip(np.rint(images / scale) + zero_point, -128, 127).astype(np.int8)

    answers = []
    for image in inputs:
        interpreter.set_tensor(source["index"], image[np.newaxis])
        interpreter.invoke()
        answers.append(interpreter.get_tensor(result["index"]))
    return inputs, np.concatenate(answers)


if __name__ == "__main__":
    main()
