import sys
import threading
import time
from collections import UserDict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tosaka

ROOT = Path(__file__).parents[3]
DIGITS = ROOT / "docs/examples/digits"
SAMPLES = np.load(DIGITS / "samples.npy")
DIVIDE = b"""func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %y = tosa.intdiv %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}"""


@pytest.fixture(scope="module")
def digits():
    return tosaka.Session(DIGITS / "int8.tflite")


def test_a_model_is_a_path_or_its_contents():
    path = DIGITS / "model.mlir"
    for model in (path, str(path), path.read_bytes(), bytearray(path.read_bytes()), path.read_text()):
        [found] = tosaka.Session(model).run(SAMPLES)
        assert found.dtype == np.int32 and found.tolist() == list(range(10))


def test_ports_have_shapes_and_scales(digits):
    [image], [scores] = digits.inputs, digits.outputs
    assert (image.shape, image.dtype, image.zero_point, image.axis) == ((1, 8, 8, 1), np.int8, -128, None)
    assert image.scale == pytest.approx(1 / 255)
    assert (scores.name, scores.shape) == ("output_0", (1, 10))


def test_outputs_are_the_callers_own(digits):
    [first] = digits.run(SAMPLES[:1])
    kept = first.copy()
    [second] = digits.run(SAMPLES[1:2])
    second[:] = 0
    assert (first == kept).all() and first.flags.aligned


def test_inputs_go_by_name(digits):
    name = digits.inputs[0].name
    assert digits.run(**{name: SAMPLES})[0].argmax(1).tolist() == list(range(10))
    assert digits.run({name: SAMPLES})[0].argmax(1).tolist() == list(range(10))
    assert digits.run(UserDict({name: SAMPLES}))[0].argmax(1).tolist() == list(range(10))
    divide = tosaka.Session(DIVIDE)
    assert divide.run([7, 9], input_1=[2, 3])[0].tolist() == [3, 3]
    for arrays, named, message in [
        ([], {"x": [1, 1]}, 'no input is named "x"'),
        ([[1, 1]], {"arg0": [1, 1]}, "a second array for input 0"),
        ([], {"arg0": [1, 1]}, "no array for input 1"),
    ]:
        with pytest.raises(tosaka.InputError, match=message):
            divide.run(*arrays, **named)


def test_real_values_on_request(digits):
    [stored], [scores] = digits.run(SAMPLES), digits.outputs
    [real] = digits.run((SAMPLES + 128.0) / 255, real=True)
    assert real.dtype == np.float32
    np.testing.assert_allclose(real, (stored - np.float64(scores.zero_point)) * scores.scale, rtol=1e-6)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ([SAMPLES.astype(np.float32)], "wrong dtype"),
        ([SAMPLES.astype(np.int16)], "wrong dtype"),
        ([SAMPLES.view(np.uint8)], "wrong dtype"),
        ([SAMPLES.astype(np.complex64)], "complex64"),
        ([SAMPLES.astype(object)], "object"),
        ([None], "object"),
        (["seven"], "str"),
        ([SAMPLES[0]], "wrong shape"),
        ([SAMPLES[:0]], "wrong shape"),
        ([SAMPLES[:, :4]], "wrong shape"),
        ([np.full((1, 8, 8, 1), 300).tolist()], "holds 300"),
        ([], "takes 1 input"),
        ([SAMPLES, SAMPLES], "but got 2"),
    ],
)
def test_a_wrong_array_is_an_exception(digits, arrays, message):
    with pytest.raises(tosaka.InputError, match=message):
        digits.run(*arrays)


def test_any_layout_will_do(digits):
    [want] = digits.run(SAMPLES)
    spread = np.repeat(SAMPLES, 2, axis=2)[:, :, ::2]
    for array in (np.asfortranarray(SAMPLES), spread, SAMPLES[::-1].copy()[::-1]):
        assert not array.flags.c_contiguous and (digits.run(array)[0] == want).all()
    unaligned = np.frombuffer(b"\0" + np.array([2, 4], np.int32).tobytes(), np.int32, offset=1)
    assert tosaka.Session(DIVIDE).run(np.array([8, 8], ">i4"), unaligned)[0].tolist() == [4, 2]


def test_a_fault_in_the_data_leaves_the_session_usable():
    divide = tosaka.Session(DIVIDE)
    with pytest.raises(tosaka.RunError, match="zero"):
        divide.run([1, 1], [1, 0])
    assert divide.run([4, 6], [2, 2])[0].tolist() == [2, 3]


@pytest.mark.parametrize("interpret", [False, True])
def test_state_lasts_until_a_reset(interpret):
    delay = tosaka.Session(ROOT / "tests/cases/ops/variables.mlir", interpret=interpret)
    assert (delay.target is None) == interpret
    steps = [np.reshape(step, delay.inputs[0].shape).tolist() for step in ([7, 8], [9, 10], [1, 1])]
    assert delay.run(steps[0])[0].ravel().tolist() == [3, 4, 5, 6, 7, 8]
    assert delay.run(steps[1])[0].ravel().tolist() == [5, 6, 7, 8, 9, 10]
    delay.reset()
    assert delay.run(steps[2])[0].ravel().tolist() == [3, 4, 5, 6, 1, 1]


@pytest.mark.parametrize("threads", [None, 2])
def test_threads_share_a_session(threads):
    session = tosaka.Session(DIGITS / "model.mlir", threads=threads)
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda index: session.run(SAMPLES[None, index % 10])[0].item(), range(2000))
    assert list(found) == [index % 10 for index in range(2000)]


def test_a_run_lets_other_threads_go_on():
    """With switches only where the GIL is given up, the other thread can count only while the model runs."""
    session, counts, done = tosaka.Session(DIGITS / "model.mlir"), [], threading.Event()
    stack = np.tile(SAMPLES, (5000, 1, 1, 1))

    def count():
        while not done.is_set():
            counts.append(None)
            time.sleep(0)

    interval, thread = sys.getswitchinterval(), threading.Thread(target=count)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = len(counts)
        for _ in range(100):
            session.run(stack)
            if len(counts) > before:
                break
        assert len(counts) > before
    finally:
        done.set()
        sys.setswitchinterval(interval)
        thread.join()


def test_without_a_c_compiler_it_says_so_and_interprets(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.warns(tosaka.TosakaWarning, match="no C compiler.*using the interpreter") as caught:
        session = tosaka.Session(DIGITS / "model.mlir")
    assert caught[0].filename == __file__
    assert session.target is None and session.run(SAMPLES)[0].tolist() == list(range(10))
    with pytest.raises(tosaka.HostError, match="no C compiler"):
        tosaka.Session(DIGITS / "model.mlir", target="portable")


def test_builds_go_through_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        tosaka.Session(DIVIDE)
        assert len(list(tmp_path.glob("tosaka/builds/*.build"))) == 1


def test_options_are_the_commands_flags():
    session = tosaka.Session(DIGITS / "int8.tflite", batch=5, target="portable", optimize="memory")
    assert (session.inputs[0].shape[0], session.target) == (5, "portable")
    assert session.run(SAMPLES[5:])[0].argmax(axis=1).tolist() == [5, 6, 7, 8, 9]
    sentences = tosaka.Session(ROOT / "docs/examples/sentences/model.onnx", dim={"sequence": 7}, interpret=True)
    assert sentences.inputs[0].shape == (1, 7)
    with pytest.raises(TypeError, match="no option 'thread'"):
        tosaka.Session(DIVIDE, thread=2)
    with pytest.raises(tosaka.OptionError, match="invalid value 'z80'"):
        tosaka.Session(DIVIDE, target="z80")
    with pytest.raises(tosaka.HostError, match="cannot run cortex-m4"):
        tosaka.Session(DIVIDE, target="cortex-m4")
