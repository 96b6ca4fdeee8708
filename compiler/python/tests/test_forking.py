"""`multiprocessing` and many servers fork, and the child has none of its parent's threads."""

import multiprocessing
import time
from pathlib import Path

import numpy as np
import pytest
import tosaka

DIGITS = Path(__file__).parents[3] / "docs/examples/digits"
SAMPLES = np.load(DIGITS / "samples.npy")

pytestmark = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")


def status_in_a_child(work):
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(timeout=120)
    return child.exitcode


@pytest.mark.parametrize("runs", [0, 3])
def test_a_child_runs_and_drops_a_session_with_threads(runs):
    sessions = [tosaka.Session(DIGITS / "model.mlir", threads=2)]

    def work():
        for _ in range(runs):
            assert sessions[0].run(SAMPLES)[0].tolist() == list(range(10))
        sessions.clear()

    # The pool's thread has stopped spinning by then, and sleeps.
    time.sleep(0.2)
    assert status_in_a_child(work) == 0
    assert sessions[0].run(SAMPLES)[0].tolist() == list(range(10))


def test_a_child_quantizes_after_its_parent():
    calibration = np.load(DIGITS / "calibration.npy")[:40]
    first = tosaka.quantize(DIGITS / "float.tflite", calibration)

    def work():
        assert tosaka.quantize(DIGITS / "float.tflite", calibration).text == first.text

    assert status_in_a_child(work) == 0
