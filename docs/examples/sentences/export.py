"""Writes an untrained text classifier with two inputs, and samples for it, beside this file."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

HERE = Path(__file__).parent
WORDS, WIDTH, LENGTH, SAMPLES = 50, 16, 16, 32


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.mix, self.score = nn.Embedding(WORDS, WIDTH), nn.Conv1d(WIDTH, WIDTH, 3, padding=1), nn.Linear(WIDTH, 3)

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        present = mask[:, None].float()
        features = self.mix(self.embed(tokens).transpose(1, 2) * present).relu()
        return self.score((features * present).amax(2))


def to_onnx(model: nn.Module, tokens: torch.Tensor, mask: torch.Tensor, path: Path) -> None:
    torch.onnx.export(
        model.eval(), (tokens, mask), path, dynamo=True, external_data=False,
        input_names=["tokens", "mask"], output_names=["scores"],
        dynamic_shapes=({1: "sequence"}, {1: "sequence"}),
    )


def main() -> None:
    torch.manual_seed(0)
    tokens = torch.randint(WORDS, (SAMPLES, LENGTH))
    mask = (torch.arange(LENGTH) < torch.randint(4, LENGTH + 1, (SAMPLES, 1))).long()
    to_onnx(Classifier(), tokens[:1], mask[:1], HERE / "model.onnx")
    np.savez_compressed(HERE / "calibration.npz", tokens=tokens.numpy(), mask=mask.numpy())
    np.savez_compressed(HERE / "sentence.npz", tokens=tokens[:1].numpy(), mask=mask[:1].numpy())
    remove_traces(HERE / "model.onnx")


def remove_traces(path: Path) -> None:
    """The exporter notes a stack trace on each node, with the paths of the machine that it ran on."""
    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.save(model, path)


if __name__ == "__main__":
    main()
