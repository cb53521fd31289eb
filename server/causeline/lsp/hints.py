"""Whether there is more to tell about a file's mistakes than the student has been shown."""

from causeline import Depth, Document, Settings
from causeline.pipeline.context import load_context


def next_depth(document: Document, settings: Settings) -> Depth | None:
    """None once the course, if there is one, allows no more."""

    def granted(depth: Depth | None) -> Depth:
        # Without an interpreter to ask, this only reads the course file.
        return load_context(
            document, settings.model_copy(update={"depth": depth, "python": None})
        ).voice.depth

    depths = list(Depth)
    deeper = depths[depths.index(granted(settings.depth)) + 1 :]
    return deeper[0] if deeper and granted(deeper[0]) is deeper[0] else None
