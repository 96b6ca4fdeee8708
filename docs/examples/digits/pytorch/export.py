"""Trains a digit classifier in PyTorch, and writes its models and samples beside this file."""

from pathlib import Path

import numpy as np
import torch
from executorch.backends.arm.quantizer import (
    TOSAQuantizer,
    get_symmetric_quantization_config,
)
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.lowered_backend_module import get_lowered_submodules
from executorch.exir.passes.quantize_io_pass import extract_io_quant_params
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn
from torch_mlir import fx
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

HERE = Path(__file__).parent
SEED = 0
CALIBRATION_IMAGES = 64


def main() -> None:
    torch.manual_seed(SEED)
    data = load_digits()
    images = (data.images / data.images.max()).astype(np.float32)[:, np.newaxis]
    images, _, labels, _ = train_test_split(images, data.target, test_size=0.2, stratify=data.target, random_state=SEED)

    model = train(torch.from_numpy(images), torch.from_numpy(labels))
    samples = torch.from_numpy(images[:CALIBRATION_IMAGES])
    np.save(HERE / "calibration.npy", samples.half().numpy())
    (HERE / "float.mlir").write_text(to_float_mlir(model, samples[:1]))
    (HERE / "int8.tosa").write_bytes(to_int8_tosa(model, samples))


def train(images: torch.Tensor, labels: torch.Tensor) -> nn.Module:
    model = nn.Sequential(
        nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(128, 10)
    )
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(150):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
    return model


def to_float_mlir(model: nn.Module, example: torch.Tensor) -> str:
    return str(fx.export_and_import(model.eval(), example, output_type="tosa"))


def to_int8_tosa(model: nn.Module, samples: torch.Tensor) -> bytes:
    spec, example = TosaCompileSpec("TOSA-1.0+INT"), (samples[:1],)
    quantizer = TOSAQuantizer(spec)
    quantizer.set_global(get_symmetric_quantization_config(is_per_channel=True))
    observed = prepare_pt2e(torch.export.export(model.eval(), example).module(), quantizer)
    for sample in samples.split(1):
        observed(sample)

    edge = to_edge_transform_and_lower(
        torch.export.export(convert_pt2e(observed), example),
        partitioner=[TOSAPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    module = edge.exported_program().graph_module
    if left_out := [node.name for node in module.graph.nodes if "aten::" in str(node.target)]:
        raise ValueError(f"ExecuTorch has no TOSA for {left_out}")
    [(_, delegate, _)] = get_lowered_submodules(module)
    print(extract_io_quant_params(edge))  # The scales and zero points, which the file lacks.
    return bytes(delegate.processed_bytes)


if __name__ == "__main__":
    main()
