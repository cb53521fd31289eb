"""A trainable network from a bundle, so that a course can start from the shipped model."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForTokenClassification

from causeline.stages.model.bundle import NETWORK, TOKENIZER, ModelError, read_manifest, read_part
from models.recipe.network import ATTENTION, without_dropout


def restore_network(folder: Path) -> tuple[Any, Tokenizer]:
    """Return a bundle's network, with its int8 weights scaled back up. Training regains what was rounded."""
    manifest = read_manifest(folder)
    graph = onnx.load_from_string(read_part(folder, manifest, NETWORK)).graph
    stored = {each.name: to_array(each) for each in graph.initializer}

    def weight(name: str) -> Any:
        if name in stored:
            return stored[name]
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored[f"{name}_zero_point"]
        return steps * stored[f"{name}_scale"]

    # A linear layer's matrix loses its name in the export, but the node that multiplies by it is named
    # after it.
    matrices = {
        ".".join([*node.name.strip("/").split("/")[:-1], "weight"]): node.input[1].removesuffix("_quantized")
        for node in graph.node
        if node.op_type.startswith("MatMul") and node.input[1] in stored
    }
    network = AutoModelForTokenClassification.from_config(
        AutoConfig.from_pretrained(folder), attn_implementation=ATTENTION
    )
    try:
        weights = {
            name: weight(matrices[name]).T if name in matrices else weight(name)
            for name in network.state_dict()
        }
    except KeyError as error:
        raise ModelError(folder, f"training can't go on from it, as its network lacks {error}") from error
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return without_dropout(network), Tokenizer.from_buffer(read_part(folder, manifest, TOKENIZER))
