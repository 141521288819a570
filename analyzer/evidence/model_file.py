"""A trained model as versioned JSON. It holds numbers and names, never code."""

from pathlib import Path

import msgspec

from analyzer.common.outputs import write_whole
from bridge.errors import UserError
from bridge.messages import ModelSummary

FORMAT = 1
MAX_MODEL_BYTES = 200_000_000


class Version(msgspec.Struct, tag="model"):
    format: int


class ModelFile(Version, tag="model", kw_only=True):
    software: str  # the release that wrote it
    method: str
    summary: ModelSummary
    games: int  # how many it was trained on
    parameters: msgspec.Raw  # the method's own


def read_model(path: Path) -> ModelFile:
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise UserError(f"{path}: too large for a model; the limit is {MAX_MODEL_BYTES:,} bytes")
    data = path.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=Version).format) > FORMAT:
            raise UserError(f"{path}: model format {found} needs a newer meeting-analyzer")
        return msgspec.json.decode(data, type=ModelFile)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: not a model made by `train` ({error})") from None


def write_model(path: Path, model: ModelFile) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(model)) + b"\n")
