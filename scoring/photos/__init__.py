"""Learns to sort photos into classes, and says which areas decided. Most of it needs the `photos` extra."""

from importlib.util import find_spec

from scoring.errors import ScoringError

NETWORK = "timm/resnet18.a1_in1k"
DETECTOR = "google/owlvit-base-patch32"
LIBRARIES = ("huggingface_hub", "PIL", "safetensors", "skimage", "torch", "transformers")
HOW_TO_INSTALL = (
    "Photos need an optional part of Leadline. Whoever runs this site can add it: in Leadline’s folder, run "
    "“EXTRAS=photos bin/setup”, then restart."
)


def is_installed() -> bool:
    return all(find_spec(library) for library in LIBRARIES)


def require_installed() -> None:
    if not is_installed():
        raise ScoringError(HOW_TO_INSTALL)
