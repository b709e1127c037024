"""Finds a pretrained model's folder: the one given, or else the hub's copy, which is downloaded once."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from scoring.errors import ScoringError

# Weights in any other form are pickles.
CONFIG, WEIGHTS = "config.json", "model.safetensors"

constants.HF_HUB_DISABLE_TELEMETRY = True


def model_folder(name: str, other_files: Sequence[str] = ()) -> Path:
    files = [CONFIG, *other_files, WEIGHTS]
    folder = Path(name) if Path(name).is_dir() else _from_hub(name, files)
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise ScoringError(f"The folder of the model {name} lacks {', '.join(missing)}.")
    return folder


def _from_hub(name: str, files: Sequence[str]) -> Path:
    """Once the model is here the hub is not even asked for news: when photos are worked on is nobody's business."""
    try:
        paths = [try_to_load_from_cache(name, file) for file in files]
        if not all(isinstance(path, str) for path in paths):
            paths = [hf_hub_download(name, file) for file in files]
    except (OSError, ValueError) as error:
        raise ScoringError(
            f"The model {name} is not a folder here, and could not be downloaded. Whoever runs this site can check "
            "its name and the connection, or set LEADLINE_PHOTO_NETWORK and LEADLINE_PHOTO_DETECTOR to folders."
        ) from error
    return Path(paths[0]).parent
