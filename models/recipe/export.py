"""From a finetuned network to bundles, through optimum."""

import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

from optimum.exporters.onnx import onnx_export_from_model
from optimum.onnxruntime import ORTQuantizer
from optimum.onnxruntime.configuration import AutoQuantizationConfig
from tokenizers import Tokenizer

from causeline.stages.model.bundle import FORMAT_VERSION, MANIFEST, NETWORK, TOKENIZER, Manifest, checksum


def export_bundles(network: Any, tokenizer: Tokenizer, manifest: Manifest, *, fp32: Path, int8: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        scratch = Path(folder)
        onnx_export_from_model(network, scratch, task="token-classification", do_validation=False)
        # Without both options, int8 sums overflow on processors that lack VNNI, and the scores are wrecked.
        settings = AutoQuantizationConfig.avx2(is_static=False, per_channel=True, reduce_range=True)
        ORTQuantizer.from_pretrained(scratch, file_name=NETWORK).quantize(
            settings, scratch / "int8", file_suffix=""
        )
        for bundle in (fp32, int8):
            network.config.save_pretrained(bundle)  # Only for training on from this bundle.
        _write_bundle(scratch / NETWORK, tokenizer, manifest, fp32)
        _write_bundle(scratch / "int8" / NETWORK, tokenizer, manifest, int8)


def _write_bundle(network_file: Path, tokenizer: Tokenizer, manifest: Manifest, folder: Path) -> None:
    shutil.copyfile(network_file, folder / NETWORK)
    (folder / TOKENIZER).write_bytes(tokenizer.to_str(pretty=True).encode())
    write_manifest(manifest, folder)


def write_manifest(manifest: Manifest, folder: Path) -> None:
    names = sorted({TOKENIZER, *(path.name for path in folder.glob("*.onnx"))})
    sums = {name: checksum((folder / name).read_bytes()) for name in names}
    text = manifest.model_copy(update={"format_version": FORMAT_VERSION, "sha256": sums}).model_dump_json(
        indent=2
    )
    (folder / MANIFEST).write_bytes(f"{text}\n".encode())
