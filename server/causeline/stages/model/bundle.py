"""A model bundle: a folder with the encoder, its tokenizer, the scorers, and a manifest."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from causeline.core import Label, UnavailableError
from causeline.stages.model.features import MARKING_VERSION

FORMAT_VERSION = 2
_FORMATS = (1, FORMAT_VERSION)
DECIDER = "decider"
MANIFEST, NETWORK, TOKENIZER = "bundle.json", "model.onnx", "tokenizer.json"


class ModelError(UnavailableError):
    """A bundle can't be used. The message says which and why."""

    def __init__(self, folder: Path, reason: str) -> None:
        remedy = "Reinstall Causeline" if folder == shipped_folder() else "Choose another model"
        super().__init__(
            f"The model in {folder} can't be used: {reason}. {remedy} to get it back; "
            "the other checks still work."
        )


class Manifest(BaseModel):
    """The content of bundle.json. The encoder's calibrated scores are `logits / temperature + offsets`."""

    format_version: int = 1
    marking_version: int = MARKING_VERSION
    encoder: str
    window: int = Field(ge=16)
    temperature: float = Field(default=1.0, gt=0, allow_inf_nan=False)
    offsets: dict[Label, float] = {}
    threshold: float = Field(default=0.9, ge=0, le=1)
    """How sure the decider must be for a finding to be shown on its word."""
    edit_kinds: dict[str, float] = {}
    """For each kind of edit, the logarithm of the chance that one such edit is what an author would do."""
    sha256: dict[str, str]


def shipped_folder() -> Path:
    """Return the shipped bundle's folder: inside the package in a wheel, and in models/ in a checkout."""
    here = Path(__file__).parent
    in_checkout = here.parents[3] / "models" / "shipped"
    return in_checkout if not (here / "shipped").exists() and in_checkout.exists() else here / "shipped"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise ModelError(folder, "there is no such folder")
    try:
        fields = json.loads(_read(folder, MANIFEST))
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version not in _FORMATS:
            raise ModelError(
                folder, f"it has format {version}, and this Causeline reads formats up to {FORMAT_VERSION}"
            )
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "its content"
        raise ModelError(folder, f"{MANIFEST} has a missing or wrong value for {field}") from error
    except ValueError as error:
        raise ModelError(folder, f"{MANIFEST} is not valid JSON") from error
    if manifest.marking_version != MARKING_VERSION:
        raise ModelError(folder, "it was trained for another version of Causeline")
    return manifest


def read_part(folder: Path, manifest: Manifest, name: str) -> bytes:
    """Return a file's bytes if its checksum fits. A damaged network would load, and answer nonsense."""
    content = _read(folder, name)
    if checksum(content) != manifest.sha256.get(name):
        raise ModelError(folder, f"{name} is damaged")
    return content


def read_scorers(folder: Path, manifest: Manifest) -> tuple[Manifest, dict[str, bytes]]:
    """Return the scorers by name, with the manifest that goes with them.

    A bundle of format 1 is an encoder alone, so it is given the shipped scorers.
    """
    if manifest.format_version == 1 and folder != shipped_folder():
        shipped, scorers = read_scorers(shipped_folder(), read_manifest(shipped_folder()))
        return manifest.model_copy(update={"edit_kinds": shipped.edit_kinds}), scorers
    names = sorted(manifest.sha256.keys() - {NETWORK, TOKENIZER})
    return manifest, {name.removesuffix(".onnx"): read_part(folder, manifest, name) for name in names}


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except FileNotFoundError as error:
        raise ModelError(folder, f"{name} is missing") from error
    except OSError as error:
        raise ModelError(folder, f"{name} can't be read ({error.strerror})") from error
