"""A result's confusion matrix as a picture."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bench.benchmark import Confusion
from bench.scoring.result import Description


def draw(confusion: Confusion, description: Description, path: Path, *, failed: bool) -> None:
    counts = np.array(confusion.counts)
    # Colour by the share of the row: by count, the two big classes would leave the rest white.
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure(figsize=(9.5, 8.5), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    figure.colorbar(image, label="Share of the gold class (%)", shrink=0.7)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 55 else "black"
        axes.text(float(column), float(row), str(counts[row, column]), ha="center", va="center", color=colour)
    places = range(len(confusion.classes))
    axes.set_xticks(places, confusion.classes, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, confusion.classes)
    axes.set(xlabel="Predicted", ylabel="Gold")

    lines = [description.data, description.setup]
    if failed:
        lines.append("A STAGE FAILED: these counts do not measure the stages named.")
    caption = "\n".join(textwrap.fill(line, 95) for line in lines)
    figure.suptitle(caption, color="red" if failed else "black", parse_math=False)
    figure.savefig(path, dpi=110, metadata={"Description": " | ".join(lines)})
