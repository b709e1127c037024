"""Finds houses, cars or any other named things in a photo with an open-vocabulary detector."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor
from transformers.utils import logging

from scoring.photos.album import Photo
from scoring.photos.boxes import Box
from scoring.photos.hub import model_folder

PROCESSOR_FILES = ("preprocessor_config.json", "tokenizer_config.json", "vocab.json", "merges.txt")
# OWL-ViT's scores are low even when it is right, and differ by kind: a box must also be near its kind's best.
LOWEST_SCORE, SHARE_OF_BEST = 0.05, 0.4
# Boxes of one kind that share more than this of their union are the same thing.
SAME_THING = 0.4


class Detector:
    def __init__(self, name: str) -> None:
        logging.disable_progress_bar()
        folder = model_folder(name, PROCESSOR_FILES)
        self._processor = AutoProcessor.from_pretrained(folder, local_files_only=True)
        self._model = AutoModelForZeroShotObjectDetection.from_pretrained(
            folder, local_files_only=True, use_safetensors=True
        )

    def find(self, photo: Photo, kinds: Sequence[str]) -> list[Box]:
        questions = [[f"a photo of a {kind}" for kind in kinds]]
        image = Image.open(io.BytesIO(photo.jpeg))
        with torch.inference_mode():
            found = self._model(**self._processor(text=questions, images=image, truncation=True, return_tensors="pt"))
        scores, (centres, sizes) = found.logits[0].sigmoid().numpy(), np.hsplit(found.pred_boxes[0].numpy(), 2)
        edges = np.hstack([centres - sizes / 2, centres + sizes / 2]).astype(float).clip(0, 1).round(3)
        boxes: list[Box] = []
        for place in np.argsort(-scores.max(axis=1)):
            number, (left, top, right, bottom) = scores[place].argmax(), edges[place].tolist()
            lowest = max(LOWEST_SCORE, SHARE_OF_BEST * scores[:, number].max())
            if scores[place, number] >= lowest and left < right and top < bottom:
                box = Box(kinds[number], left, top, right, bottom)
                if all(other.kind != box.kind or overlap(box, other) <= SAME_THING for other in boxes):
                    boxes.append(box)
        return boxes


def overlap(one: Box, other: Box) -> float:
    """The share of their union that two boxes have in common."""
    width = max(min(one.right, other.right) - max(one.left, other.left), 0)
    height = max(min(one.bottom, other.bottom) - max(one.top, other.top), 0)
    areas = sum((box.right - box.left) * (box.bottom - box.top) for box in (one, other))
    return width * height / (areas - width * height)
