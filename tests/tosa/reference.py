"""Arm's TOSA reference model, through the programs that the tosa-tools package ships."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import tosa_tools

TOOLS = Path(next(iter(tosa_tools.__path__))) / "bin"
SCHEMA = TOOLS / "tosa.fbs"
TIMEOUT_SECONDS = 120


class Refused(Exception):
    """The program is not one that the reference model runs."""


class Unpredictable(Exception):
    """The specification leaves the result open for these inputs."""


def ops() -> set[str]:
    """The ops of TOSA 1.0. The schema lists them first, and those of later drafts after CONST_SHAPE."""
    listed = SCHEMA.read_text().partition("enum Op:")[2].partition("}")[0]
    names = re.findall(r"^\s*([A-Z][A-Z0-9_]*),", listed, re.MULTILINE)
    return {name.lower() for name in names[:names.index("CONST_SHAPE") + 1]}


def tool(name: str, folder: Path, *arguments: str) -> None:
    done = subprocess.run([TOOLS / name, *arguments], cwd=folder, capture_output=True, text=True, errors="replace",
                          timeout=TIMEOUT_SECONDS, check=False)
    said = done.stderr + done.stdout
    if "UNPREDICTABLE" in said:
        raise Unpredictable
    if done.returncode:
        raise Refused(" ".join(said.split())[:240] or f"{name} ends with status {done.returncode}")


class Graph:
    """A serialized program, which runs in its folder."""

    def __init__(self, file: Path) -> None:
        self.folder, self.file = file.parent, file.name
        if file.suffix == ".tosa":
            tool("flatc", self.folder, "--json", "--strict-json", "--raw-binary", str(SCHEMA), "--", file.name)
        regions = json.loads(file.with_suffix(".json").read_text())["regions"]
        [self.entry] = [block for region in regions for block in region["blocks"] if block["name"] == "main"]

    def run(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        """Unsigned outputs come back as the signed integers of the same bits."""
        arguments = [f"--operator_fbs={SCHEMA}", "--tosa_level=NONE", "--test_desc=./test.json"]
        given = [f"given_{index}.npy" for index in range(len(inputs))]
        answers = [f"answer_{index}.npy" for index in range(len(self.entry["outputs"]))]
        for name, values in zip(given, inputs):
            np.save(self.folder / name, signless(values))
        test = {"tosa_file": self.file, "ifm_name": self.entry.get("inputs", []), "ifm_file": given,
                "ofm_name": self.entry["outputs"], "ofm_file": answers}
        (self.folder / "test.json").write_text(json.dumps(test))
        tool("tosa_reference_model", self.folder, *arguments)
        return [np.load(self.folder / name) for name in answers]


def translate(text: str, folder: Path) -> Graph:
    """Serializes a program in MLIR's generic syntax with Arm's own tool."""
    # TOSA's own types are signless. A rescale's attributes say which of its sides are unsigned.
    (folder / "reference.mlir").write_text(text.replace("ui8>", "i8>").replace("ui16>", "i16>"))
    tool("tosa-translate", folder, "--serialize-json", f"--tosa-flatbuffer-schema={SCHEMA}", "reference.mlir",
         "-o", "reference.json")
    return Graph(folder / "reference.json")


def signless(values: np.ndarray) -> np.ndarray:
    return values.view(f"i{values.itemsize}") if values.dtype.kind == "u" else values
