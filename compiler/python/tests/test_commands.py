import html
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tosaka

ROOT = Path(__file__).parents[3]
DIGITS = ROOT / "docs/examples/digits"
SAMPLES, CALIBRATION = np.load(DIGITS / "samples.npy"), np.load(DIGITS / "calibration.npy")[:40]
FLOAT, INT8 = DIGITS / "float.tflite", DIGITS / "int8.tflite"
ADD = b"""func.func @main(%a: tensor<1x2xf32>, %b: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %y = tosa.add %a, %b : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}"""


def command(*words):
    program = Path(sys.executable).with_name("tosaka")
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=False)


def test_the_command_is_installed():
    assert command("--version").stdout == f"tosaka {tosaka.__version__}\n"
    said = command("run", DIGITS / "model.mlir", "--input", DIGITS / "samples.npy")
    assert said.returncode == 0 and "[0 1 2 3 4 5 6 7 8 9]" in said.stdout
    assert command("run").returncode == 2
    assert "function(tosaka_add_model" in Path(command("cmake").stdout.strip()).read_text()


def test_errors_have_the_commands_words(tmp_path):
    broken = tmp_path / "broken.mlir"
    broken.write_text("func.func @main(%x tensor<i8>)")
    for path, kind in [(broken, tosaka.ModelError), (tmp_path / "missing.mlir", tosaka.HostError)]:
        for function in (tosaka.Session, tosaka.compile, tosaka.optimize, tosaka.quantize, tosaka.report):
            with pytest.raises(kind) as caught:
                function(path)
            assert str(caught.value) == command("check", path).stderr.strip()


def test_compile_writes_what_the_command_does(tmp_path):
    compiled = tosaka.compile(INT8, tmp_path / "ours", name="digits", target="cortex-m4", max_ram="4K")
    command("compile", INT8, "-o", tmp_path, "--name=digits", "--target=cortex-m4", "--max-ram=4K")
    assert list(compiled.files) == ["digits.c", "digits.h"]
    for name, contents in compiled.files.items():
        assert contents == (tmp_path / name).read_bytes() == (tmp_path / "ours" / name).read_bytes()
    assert compiled.target == "cortex-m4" and 0 < compiled.ram_bytes <= 4096
    assert compiled.outputs[0].shape == (1, 10)
    assert tosaka.compile(INT8, target=["portable", "x86-avx2"]).target == "x86-64"


def test_saving_spares_the_users_files(tmp_path):
    (tmp_path / "model.c").write_text("int mine;")
    with pytest.raises(tosaka.Error, match="not written by tosaka"):
        tosaka.compile(INT8, tmp_path)
    with pytest.raises(tosaka.Error, match="names a .tflite model"):
        tosaka.optimize(INT8).save(tmp_path / "int8.tflite")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.c", "int mine;")]


def test_optimize_gives_an_equal_model(tmp_path):
    model = tosaka.optimize(DIGITS / "model.mlir", without=["depthwise_conv2d"], explain=True)
    assert "tosa.depthwise_conv2d" not in model.text and "total cost" in model.summary
    assert tosaka.compare(DIGITS / "model.mlir", model).verdict == "equal"
    for name in ("model.mlir", "model.tosa"):
        model.save(tmp_path / name)
        assert tosaka.Session(tmp_path / name, interpret=True).run(SAMPLES)[0].tolist() == list(range(10))


def test_quantize_takes_arrays_or_any_iterable(tmp_path):
    def refilled():
        buffer = np.empty_like(CALIBRATION[:1])
        for row in CALIBRATION:
            buffer[0] = row
            yield [buffer]

    np.save(tmp_path / "samples.npy", CALIBRATION)
    want = command("quantize", FLOAT, "-c", tmp_path / "samples.npy", "-o", "-").stdout
    name = tosaka.Session(FLOAT, interpret=True).inputs[0].name
    batches = np.array_split(CALIBRATION, 3)
    for samples in (CALIBRATION, {name: CALIBRATION}, iter(CALIBRATION), batches, refilled, refilled()):
        model = tosaka.quantize(FLOAT, samples)
        assert model.text == want and model.accuracy["samples"] == 40
    assert model.accuracy["outputs"][0]["signal_to_noise_db"] > 30
    [scores] = tosaka.Session(model).run((SAMPLES + 128.0) / 255, real=True)
    assert scores.argmax(1).tolist() == list(range(10))


def test_several_inputs_are_stacks_or_samples():
    a, b = np.random.default_rng(0).normal(size=(2, 20, 2)).astype(np.float32)
    named = [{"input_1": y, "input_0": x} for x, y in zip(a, b, strict=True)]
    forms = ([a, b], {"arg1": b, "arg0": a}, zip(a, b, strict=True), named)
    assert len({tosaka.quantize(ADD, samples).text for samples in forms}) == 1
    for samples, message in [([a, b[:5]], "one first extent"), (a, "sample 0"), ([], "no samples")]:
        with pytest.raises(tosaka.InputError, match=message):
            tosaka.quantize(ADD, samples)
    with pytest.raises(TypeError, match="not str"):
        tosaka.quantize(ADD, "samples.npy")


def test_compare_says_what_the_command_does():
    found = tosaka.compare(FLOAT, INT8, SAMPLES, np.arange(10), min_snr=25)
    said = command("compare", FLOAT, INT8, "-i", DIGITS / "samples.npy", "--labels", DIGITS / "labels.npy", "--min-snr=25")
    assert found and found.verdict == "near" and str(found) == said.stdout.strip()
    assert found.figures["outputs"][0]["accuracy"] == [1, 1]
    assert not tosaka.compare(FLOAT, INT8, SAMPLES)
    assert tosaka.compare(ADD, ADD).figures["outputs"][0]["signal_to_noise_db"] == np.inf


def test_a_notebook_gets_the_report_in_a_frame(tmp_path):
    report = tosaka.report(INT8, target="cortex-m4")
    assert report.html == command("report", INT8, "--target=cortex-m4", "-o", "-").stdout
    start, page = report._repr_html_().removesuffix('"></iframe>').split('srcdoc="')
    assert start.startswith("<iframe") and '"' not in page and html.unescape(page) == report.html
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == report.html


def test_the_example_runs(tmp_path):
    script = ROOT / "docs/examples/python/tour.py"
    said = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "[0 1 2 3 4 5 6 7 8 9]" in said.stdout and (tmp_path / "firmware/digits.c").exists()


def test_everything_public_has_a_docstring():
    public = [getattr(tosaka, name) for name in tosaka.__all__] + [tosaka.Session.run, tosaka.Session.reset]
    assert all(item.__doc__ for item in public)
    assert all(Path(tosaka.__file__).with_name(name).exists() for name in ("py.typed", "_native.pyi"))
