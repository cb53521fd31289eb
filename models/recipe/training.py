"""Finetuning, with a checkpoint to resume from."""

import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from tokenizers import Tokenizer
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence

from causeline import Label
from causeline.stages.model.features import ERROR_KINDS, KIND_SCORES, LABEL_SCORES, PADDING, ROW_SCORE
from models.recipe.examples import TrainingExample

_BATCH = 16
_BATCHES_SORTED_TOGETHER = 50
_LENGTH_STEP = 8  # A processor prepares anew for each length of batch that it meets.
_PEAK_RATE = 2e-4
_WARM_UP = 0.05
_ROW_WEIGHT = 0.5
_KIND_WEIGHT = 3.0
_SECONDS_BETWEEN_CHECKPOINTS = 120


def finetune(
    network: Any,
    tokenizer: Tokenizer,
    examples: Sequence[TrainingExample],
    epochs: float,
    seed: int,
    checkpoint: Path,
) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    is_half_quicker = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("amx_bf16"))
    batches = _batches(examples, epochs, Random(seed))
    optimiser = torch.optim.AdamW(network.parameters(), lr=_PEAK_RATE, weight_decay=0.01, fused=True)
    done = _resume(network, optimiser, checkpoint)
    saved_at, losses = time.monotonic(), []
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    ) as progress:
        task = progress.add_task("Finetuning", total=len(batches), completed=done)
        for step in range(done, len(batches)):
            share = (step + 1) / (len(batches) + 1)
            optimiser.param_groups[0]["lr"] = _PEAK_RATE * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
            with torch.autocast(device.type, torch.bfloat16, enabled=is_half_quicker):
                loss = _loss(network, tokenizer, batches[step], device)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.item())
            progress.advance(task)
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
                _save(network, optimiser, step + 1, checkpoint)
                progress.console.print(
                    f"step {step + 1} of {len(batches)}: loss {sum(losses) / len(losses):.3f}"
                )
                saved_at, losses = time.monotonic(), []
    network.cpu().eval()


def _batches(
    examples: Sequence[TrainingExample], epochs: float, random: Random
) -> list[list[TrainingExample]]:
    """Return shuffled batches of programs of like length, so that little time is spent on padding."""
    stream: list[TrainingExample] = []
    wanted = max(1, round(len(examples) * epochs))
    while len(stream) < wanted:
        stream += random.sample(examples, min(len(examples), wanted - len(stream)))
    batches = []
    for start in range(0, wanted, _BATCH * _BATCHES_SORTED_TOGETHER):
        group = sorted(
            stream[start : start + _BATCH * _BATCHES_SORTED_TOGETHER], key=lambda e: len(e.window.words)
        )
        cut = [group[index : index + _BATCH] for index in range(0, len(group), _BATCH)]
        batches += random.sample(cut, len(cut))
    return batches


def _loss(
    network: Any, tokenizer: Tokenizer, batch: Sequence[TrainingExample], device: torch.device
) -> torch.Tensor:
    padding = tokenizer.token_to_id(PADDING)
    encoded = [
        torch.tensor(tokenizer.encode(example.window.words, is_pretokenized=True).ids) for example in batch
    ]
    ids = pad_sequence(encoded, batch_first=True, padding_value=padding)
    ids = pad(ids, (0, -ids.shape[1] % _LENGTH_STEP), value=padding).to(device)
    scores = network(input_ids=ids, attention_mask=ids != padding).logits.float()
    labels = torch.tensor([list(Label).index(example.label) for example in batch], device=device)
    kinds = torch.tensor(
        [[float(kind in example.kinds) for kind in ERROR_KINDS] for example in batch], device=device
    )
    loss = cross_entropy(scores[:, 0, LABEL_SCORES], labels)
    loss = loss + _KIND_WEIGHT * binary_cross_entropy_with_logits(scores[:, 0, KIND_SCORES], kinds)
    for index, example in enumerate(batch):
        if example.rows:
            rows = scores[index, list(example.window.row_starts), ROW_SCORE]
            loss = loss - _ROW_WEIGHT * rows.log_softmax(0)[list(example.rows)].logsumexp(0) / len(batch)
    return loss


def _resume(network: Any, optimiser: torch.optim.Optimizer, checkpoint: Path) -> int:
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, map_location="cpu")
    network.load_state_dict(saved["network"])
    optimiser.load_state_dict(saved["optimiser"])
    return int(saved["step"])


def _save(network: Any, optimiser: torch.optim.Optimizer, step: int, checkpoint: Path) -> None:
    unfinished = checkpoint.with_suffix(".part")
    torch.save(
        {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, unfinished
    )
    unfinished.replace(checkpoint)
