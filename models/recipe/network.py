"""Cutting a pretrained encoder down to a token classifier over the model's few hundred input words."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import AutoModelForTokenClassification, AutoTokenizer

from causeline.stages.model.features import PADDING, ROW_SCORE, START, UNKNOWN_WORD

# Words of the same pieces, such as `slice from to` and `slice to from`, must not start out equal.
_NOISE = 0.25
ATTENTION = "eager"  # In bfloat16 on a processor, it trains in two thirds of the default one's time.


def word_tokenizer(vocabulary: Sequence[str]) -> Tokenizer:
    return Tokenizer(WordLevel({word: index for index, word in enumerate(vocabulary)}, UNKNOWN_WORD))


def build_network(encoder: str, layers: int, vocabulary: Sequence[str]) -> Any:
    """Return the encoder's lowest layers. Each word starts as the mean of its English pieces' embeddings."""
    network = AutoModelForTokenClassification.from_pretrained(
        encoder, num_hidden_layers=layers, num_labels=ROW_SCORE + 1, attn_implementation=ATTENTION
    )
    pieces = AutoTokenizer.from_pretrained(encoder)
    special = {START: pieces.cls_token_id, PADDING: pieces.pad_token_id, UNKNOWN_WORD: pieces.unk_token_id}
    pretrained = network.get_input_embeddings().weight.detach()

    def embedding(word: str) -> torch.Tensor:
        if word in special:
            return pretrained[special[word]]
        english = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", word)
        mean = pretrained[
            pieces(english, add_special_tokens=False)["input_ids"] or [special[UNKNOWN_WORD]]
        ].mean(0)
        return mean + _NOISE * pretrained.std() * torch.randn_like(mean)

    padding = vocabulary.index(PADDING)
    weights = torch.stack([embedding(word) for word in vocabulary])
    network.set_input_embeddings(
        torch.nn.Embedding.from_pretrained(weights, freeze=False, padding_idx=padding)
    )
    network.config.vocab_size, network.config.pad_token_id = len(vocabulary), padding
    return without_dropout(network)


def without_dropout(network: Any) -> Any:
    """Turn dropout off: it is slow on a CPU, and a short training doesn't get far enough to overfit."""
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        if hasattr(module, "dropout_prob"):
            module.dropout_prob = 0.0
    return network
