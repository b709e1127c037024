"""Turns photos into features with a pretrained ResNet.

It runs timm's published weights directly, because timm itself needs torchvision and a build of torch to match.
"""

import io
import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional

from scoring.errors import ScoringError
from scoring.options import Progress
from scoring.photos.album import Album, Photo
from scoring.photos.hub import CONFIG, WEIGHTS, model_folder
from scoring.threads import blocks

Pixels = NDArray[np.uint8]
Features = NDArray[np.float32]

ARCHITECTURES = ("resnet18", "resnet34", "resnet50", "resnet101", "resnet152")
BATCH = 16
BATCH_NORM_EPSILON = 1e-5


class Network:
    """`size` is the side of the square that a photo is squeezed into. Nothing is cropped: any corner may decide."""

    def __init__(self, name: str, size: int | None = None) -> None:
        folder = model_folder(name)
        config = json.loads((folder / CONFIG).read_text(encoding="utf-8"))
        if config.get("architecture") not in ARCHITECTURES:
            raise ScoringError(f"{name} is not one of timm’s plain ResNets ({', '.join(ARCHITECTURES)}).")
        settings, weights = config["pretrained_cfg"], load_file(folder / WEIGHTS)
        self.size: int = size or settings["input_size"][-1]
        self._mean, self._spread = (255 * torch.tensor(settings[part]) for part in ("mean", "std"))
        self._layers = {
            key.removesuffix(".weight"): _with_batch_norm(weights, key)
            for key in weights
            if weights[key].dim() == len("OIHW")
        }
        numbers = {tuple(map(int, found.groups())) for key in weights if (found := re.match(r"layer(\d)\.(\d+)", key))}
        self._blocks = [
            (f"layer{stage}.{block}", 2 if stage > 1 and not block else 1) for stage, block in sorted(numbers)
        ]

    def pixels(self, photo: Photo) -> Pixels:
        return np.asarray(Image.open(io.BytesIO(photo.jpeg)).resize((self.size, self.size), Image.Resampling.BICUBIC))

    def features(self, images: Sequence[Pixels] | Pixels) -> Features:
        with torch.inference_mode():
            return np.concatenate([self._forward(np.array(images[block])) for block in blocks(len(images), BATCH)])

    def album_features(self, album: Album, progress: Progress) -> Features:
        found = []
        for block in blocks(len(album), BATCH):
            progress(block.start / len(album), f"Looking at photo {block.start + 1:,} of {len(album):,}")
            found.append(self.features([self.pixels(album[number]) for number in range(block.start, block.stop)]))
        return np.concatenate(found)

    def _forward(self, images: Pixels) -> Features:
        signal = ((torch.from_numpy(images) - self._mean) / self._spread).permute(0, 3, 1, 2)
        signal = functional.max_pool2d(self._convolve("conv1", signal, 2).relu_(), 3, 2, 1)
        for block, stride in self._blocks:
            shortcut = f"{block}.downsample.0"
            skipped = self._convolve(shortcut, signal, stride) if shortcut in self._layers else signal
            strides = (1, stride, 1) if f"{block}.conv3" in self._layers else (stride, 1)
            for number, step in enumerate(strides, 1):
                signal = self._convolve(f"{block}.conv{number}", signal, step)
                signal = (signal.add_(skipped) if number == len(strides) else signal).relu_()
        return np.asarray(signal.mean(dim=(2, 3)).numpy())

    def _convolve(self, name: str, signal: Any, stride: int) -> Any:
        weight, bias = self._layers[name]
        return functional.conv2d(signal, weight, bias, stride, weight.shape[-1] // 2)


def _with_batch_norm(weights: dict[str, Any], key: str) -> tuple[Any, Any]:
    """A convolution's weight and bias, with the batch norm that follows it folded in."""
    norm = key.replace("conv", "bn").replace("downsample.0", "downsample.1").removesuffix(".weight")
    scale = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + BATCH_NORM_EPSILON).sqrt()
    folded = (weights[key] * scale[:, None, None, None]).contiguous(memory_format=torch.channels_last)
    return folded, weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
