"""Runs, quantizes, checks and compiles the digit classifier. It writes its files in the current folder."""

from pathlib import Path

import numpy as np
import tosaka

digits = Path(__file__).parents[1] / "digits"
images = np.load(digits / "samples.npy")

session = tosaka.Session(digits / "int8.tflite")
[scores] = session.run(images)
print(scores.argmax(axis=1))

model = tosaka.quantize(digits / "float.tflite", np.load(digits / "calibration.npy"))
print(tosaka.compare(digits / "float.tflite", model, images, labels=np.arange(10), min_snr=25))
model.save("digits.mlir")

compiled = tosaka.compile(model, "firmware", name="digits", target="cortex-m4")
print(compiled.ram_bytes, "bytes of RAM")
tosaka.report(model, target="cortex-m4").save("report.html")
