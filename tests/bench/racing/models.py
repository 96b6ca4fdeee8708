"""Finds the models to race, and builds and converts the ones that the cache lacks."""

from dataclasses import dataclass
from pathlib import Path

from .environment import (
    CACHE,
    HERE,
    Failure,
    digest,
    for_building,
    for_fetching,
    for_racing,
    output_of,
    progress,
)

# The shape of each architecture's input, without the batch.
STANDARD: dict[str, tuple[int, ...]] = {
    "kws": (49, 10, 1),
    "vww": (96, 96, 3),
    "resnet8": (32, 32, 3),
    "ad01": (640,),
    "sww": (30, 1, 40),
    "mobilenet_v1": (224, 224, 3),
    "mobilenet_v2": (224, 224, 3),
    "mobilenet_v3_small": (224, 224, 3),
    "resnet18": (224, 224, 3),
    "unet": (128, 128, 3),
    "fsrcnn": (64, 64, 1),
    "dcgan": (100,),
    "transformer": (64, 128),
}
IN_FLOAT = ["resnet8", "mobilenet_v2", "resnet18", "unet", "transformer"]
# all-MiniLM-L6-v2 as Xenova exported it, on 128 tokens.
MINILM = {"minilm_int8": "onnx/model_quantized.onnx", "minilm_float": "onnx/model.onnx"}
MINILM_REPOSITORY, MINILM_FLAGS = "Xenova/all-MiniLM-L6-v2", ("--input-shape=1x128",) * 3
RECIPE = [HERE / name for name in ("architectures.py", "blocks.py", "building.py", "requirements-build.txt")]


@dataclass(frozen=True)
class Model:
    name: str
    # A .tflite or .onnx file.
    file: Path
    # What tosaka needs in order to read it.
    flags: tuple[str, ...] = ()
    # Whether it counts toward the means.
    is_ranked: bool = True

    def is_onnx(self) -> bool:
        return self.file.suffix == ".onnx"

    def source(self) -> Path:
        """An .onnx file itself. Otherwise the text that lies beside the model, or what Arm's converter makes of it."""
        beside = self.file.with_suffix(".mlir")
        if self.is_onnx() or beside.exists():
            return self.file if self.is_onnx() else beside
        converted = CACHE / "converted" / f"{digest(self.file, HERE / 'requirements-race.txt')}.mlir"
        if not converted.exists():
            converted.parent.mkdir(parents=True, exist_ok=True)
            unfinished = converted.with_suffix(".part")
            output_of(for_racing().with_name("tosa-converter-for-tflite"), self.file, "--text", "-o", unfinished)
            unfinished.replace(converted)
        return converted


def whole_set(only: list[str] | None) -> list[Model]:
    """The standard architectures in int8, some of them in float, and a transformer of real size."""
    floats = {f"{name}_float": name for name in IN_FLOAT}
    names = [model.name for model in chosen([Model(name, Path()) for name in [*STANDARD, *floats, *MINILM]], only)]
    floats = {name: architecture for name, architecture in floats.items() if name in names}
    folders = zip(floats, in_float(list(floats.values())), strict=True)
    return [
        *standard([name for name in names if name in STANDARD]),
        *(Model(name, folder / "model.tflite", is_ranked=False) for name, folder in folders),
        *(Model(name, fetched(file), MINILM_FLAGS, is_ranked=False) for name, file in MINILM.items() if name in names),
    ]


def fetched(file: str) -> Path:
    program = "import sys, huggingface_hub; print(huggingface_hub.hf_hub_download(*sys.argv[1:]))"
    return Path(output_of(for_fetching(), "-c", program, MINILM_REPOSITORY, file).strip())


def standard(only: list[str] | None) -> list[Model]:
    folder = CACHE / f"models-{digest(*RECIPE)}"
    models = chosen([Model(name, folder / f"{name}.tflite") for name in STANDARD], only)
    build("int8", folder, [model.name for model in models if not model.file.exists()])
    return models


def in_float(names: list[str]) -> list[Path]:
    """A folder for each of these architectures, with all that quantizing.py needs."""
    folder = CACHE / f"floats-{digest(*RECIPE)}"
    build("float", folder, [name for name in names if not (folder / name).exists()])
    return [folder / name for name in names]


def build(kind: str, folder: Path, names: list[str]) -> None:
    if names:
        python = for_building()
        progress(f"building {', '.join(names)} in {folder}")
        folder.mkdir(exist_ok=True)
        variables = {"PYTHONPATH": str(HERE.parent), "KERAS_BACKEND": "tensorflow"}
        output_of(python, "-m", "racing.building", kind, folder, *names, variables=variables)


def found_in(paths: list[Path], only: list[str] | None) -> list[Model]:
    models = []
    for path in paths:
        found = (file for depth in ("*", "*/*") for kind in ("tflite", "onnx") for file in path.glob(f"{depth}.{kind}"))
        files = [path] if path.is_file() else sorted(found)
        if not files:
            raise Failure(f"there is no .tflite or .onnx file at {path}")
        for file in map(Path.absolute, files):
            models.append(Model(file.parent.name if file.stem == "model" else file.stem, file))
    return chosen(models, only)


def chosen(models: list[Model], only: list[str] | None) -> list[Model]:
    names = [model.name for model in models]
    for name in only or []:
        if name not in names:
            raise Failure(f"no model is called '{name}'; there are {', '.join(names)}")
    return [model for model in models if only is None or model.name in only]
