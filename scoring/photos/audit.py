"""Audits a photo model: LIME over superpixels says which areas decided, and boxes say what is in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.segmentation import find_boundaries, slic

from scoring.audit import Audit, Explanation, Kind, Role, Scope, audit, lime
from scoring.held_out import Floats, Positions, towards
from scoring.photos.album import Photo
from scoring.photos.boxes import Box
from scoring.photos.model import PhotoModel
from scoring.photos.network import Network

# About three samples a superpixel are the fewest that give steady weights. The few heaviest are kept.
SUPERPIXELS, SAMPLES, KEPT = 36, 96, 6
# SLIC's balance of shape against colour. Low enough that a superpixel follows the edge of a car.
COMPACTNESS = 15
ELSEWHERE = "elsewhere"
FOR, AGAINST, OPACITY = (255, 196, 0), (0, 110, 255), 150


@dataclass(frozen=True, eq=False)
class Areas:
    """Each pixel's superpixel, and what each superpixel adds to the log-odds of the photo's predicted class."""

    superpixels: Positions
    weights: Floats

    def overlay(self) -> Image.Image:
        """To lay over the photo: yellow speaks for the class and blue against it, the stronger the more opaque."""
        strength = (self.weights / (np.abs(self.weights).max() or 1))[self.superpixels]
        edges = find_boundaries(self.superpixels, mode="inner") & (strength != 0)
        opacity = np.where(edges, 255, OPACITY * np.abs(strength))
        return Image.fromarray(np.dstack([np.where(strength[..., None] > 0, FOR, AGAINST), opacity]).astype(np.uint8))


def explain(network: Network, model: PhotoModel, photo: Photo, predicted: int, seed: int = 0) -> Areas:
    pixels, direction = network.pixels(photo), towards(model.weights, predicted)
    superpixels = slic(pixels, SUPERPIXELS, COMPACTNESS, start_label=0)
    # Black patches would themselves look like something.
    blank = pixels.mean(axis=(0, 1)).astype(np.uint8)

    def predict(masks: NDArray[np.bool_]) -> Floats:
        return np.asarray(network.features(np.where(masks[:, superpixels, None], pixels, blank)) @ direction)

    parts = [str(number) for number in range(superpixels.max() + 1)]
    return Areas(superpixels, lime(predict, parts, samples=SAMPLES, keep=KEPT, seed=seed).weights)


def audit_areas(
    roles: Mapping[str, Role], photos: Sequence[tuple[Areas, Sequence[Box]]], right: Sequence[bool | None]
) -> Audit:
    """`roles` gives the kinds of thing by name, and `right` whether each photo's class, if known, was predicted."""
    split = [_by_kinds(areas, boxes, list(roles)) for areas, boxes in photos]
    parts = {part: kinds for names, _ in split for part, kinds in names.items()}
    kinds = [Kind(name, role, frozenset(part for part in parts if name in parts[part])) for name, role in roles.items()]
    explanations = [explanation for _, explanation in split]
    scopes: dict[Scope, list[Explanation]] = {"all": explanations, "right": [], "wrong": []}
    for explanation, is_right in zip(explanations, right, strict=True):
        if is_right is not None:
            scopes["right" if is_right else "wrong"].append(explanation)
    return audit(kinds, scopes)


def _by_kinds(areas: Areas, boxes: Sequence[Box], kinds: list[str]) -> tuple[dict[str, list[str]], Explanation]:
    """Spreads each superpixel's weight over its pixels, then adds up by which kinds cover a pixel.

    Returns the kinds behind each part's name, and the explanation in those parts.
    """
    height, width = areas.superpixels.shape
    cover = np.zeros((height, width), dtype=np.int64)
    for box in boxes:
        if box.kind in kinds:
            rows = slice(round(box.top * height), round(box.bottom * height))
            cover[rows, round(box.left * width) : round(box.right * width)] |= 1 << kinds.index(box.kind)
    density = (np.abs(areas.weights) / np.bincount(areas.superpixels.ravel()))[areas.superpixels]
    codes, part = np.unique(cover.ravel(), return_inverse=True)
    covering = [[kind for bit, kind in enumerate(kinds) if code >> bit & 1] for code in codes]
    names = [" and ".join(found) or ELSEWHERE for found in covering]
    weights, sizes = np.bincount(part, density.ravel()).astype(np.float64), np.bincount(part) / cover.size
    return dict(zip(names, covering, strict=True)), Explanation(names, weights, sizes)
