"""Gathers a photo model's examples, trains it, and audits it on some of the photos."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from django.conf import settings as site

from investigations import files
from investigations.errors import Invalid
from investigations.jobs.attempt import Attempt
from investigations.pipeline.classifiers import FEWEST_AUDITED, PhotoSettings, classes_in
from investigations.pipeline.text import cells
from investigations.selectors import albums
from investigations.selectors.classifiers import MODEL, Taught
from investigations.selectors.stored import stored_table
from scoring.held_out import class_number, encode_classes, outline
from scoring.model_file import read_model, write_model
from scoring.photos.album import Album
from scoring.photos.audit import audit_areas, explain
from scoring.photos.boxes import Box
from scoring.photos.model import train
from scoring.photos.network import Features, Network

FEATURES = "features.npz"
# Where looking at every photo, and then finding things in those that are audited, end on the progress bar.
LOOKED, FOUND = 0.35, 0.55


def teach_photos(attempt: Attempt, taught: Taught, settings: PhotoSettings, seed: int, folder: Path) -> dict[str, Any]:
    album = albums.album_of(taught.member, settings.dataset)
    photos, drawn = albums.stored_album(album.folder), albums.drawings(taught.member)
    labels = _labels(taught, settings, photos, album.column)
    # What can be refused is refused before the slow part.
    classes, _ = encode_classes(list(labels.values()), "photos")
    class_number(classes, settings.target or classes[0])
    chosen = _to_audit(settings, photos, labels, drawn)
    attempt.progress(0, "Loading the network")
    network = Network(site.PHOTO_NETWORK, site.PHOTO_SIZE)
    model = train(photos, _features(attempt, taught, network, album.folder, folder), labels, seed)
    model.save(folder / MODEL)
    boxes = _boxes(attempt, settings, photos, chosen, drawn)
    explained, shown = [], []
    for place, number in enumerate(chosen):
        attempt.progress(FOUND + (1 - FOUND) * place / len(chosen), f"Explaining photo {place + 1} of {len(chosen)}")
        photo, predicted = photos[number], int(model.probabilities[number].argmax())
        areas = explain(network, model, photo, predicted, seed + place)
        areas.overlay().save(folder / f"{place}.png")
        (folder / f"{place}.jpg").write_bytes(photo.jpeg)
        explained.append((areas, boxes[number]))
        shown.append(
            {"name": photo.name, "width": photo.width, "height": photo.height, "label": labels.get(number)}
            | {"predicted": model.classes[predicted], "chance": float(model.probabilities[number, predicted])}
            | {"boxes": [asdict(box) for box in boxes[number]], "drawn": photo.digest in drawn}
        )
    right = [None if each["label"] is None else each["label"] == each["predicted"] for each in shown]
    found = {"audit": asdict(audit_areas(settings.kinds, explained, right)), "photos": shown}
    facts = {"dataset": settings.dataset, "network": Path(site.PHOTO_NETWORK).name}
    return outline(model.classes, [model.accuracy], settings.target) | found | facts


def _labels(taught: Taught, settings: PhotoSettings, photos: Album, column: str) -> dict[int, str]:
    """By number. A photo that two rows put in different classes teaches nothing until someone corrects it."""
    given: dict[str, set[str]] = defaultdict(set)
    if settings.label:
        table = stored_table(albums.reading_with(taught.member, settings.dataset, [column, settings.label]).folder)
        for cell, label in set(zip(cells(table, column).to_pylist(), classes_in(table, settings.label), strict=True)):
            if label:
                for number in photos.index.find(cell):
                    given[photos.digests[number]].add(label)
    classes = {digest: label for digest, (label, *others) in given.items() if not others}
    classes |= dict(taught.corrections().values_list("digest", "label"))
    return {number: classes[digest] for number, digest in enumerate(photos.digests) if digest in classes}


def _to_audit(settings: PhotoSettings, photos: Album, labels: Mapping[int, str], drawn: Mapping[str, Any]) -> list[int]:
    """Photos with drawn boxes, then the classes in turn. The order of digests is as good as a random one."""
    numbers = {digest: number for number, digest in enumerate(photos.digests)}
    by_hand = [numbers[digest] for digest in drawn if digest in numbers]
    if settings.kinds and not settings.detect:
        if len(by_hand) < FEWEST_AUDITED:
            raise Invalid(f"The audit needs boxes on {FEWEST_AUDITED} photos or more. Draw them, or use the detector.")
        return by_hand[: settings.audited]
    by_class = defaultdict(list)
    for digest in sorted(numbers):
        if numbers[digest] in labels:
            by_class[labels[numbers[digest]]].append(numbers[digest])
    in_turn = (number for number in chain(*zip_longest(*by_class.values())) if number is not None)
    return list(dict.fromkeys([*by_hand, *in_turn]))[: settings.audited]


def _features(attempt: Attempt, taught: Taught, network: Network, album_folder: str, folder: Path) -> Features:
    """Looking at every photo is the slow part of a large album, so each training hands its features to the next."""
    source = [album_folder, site.PHOTO_NETWORK, network.size]
    facts, arrays = read_model(files.local(taught.training.folder) / FEATURES, "photo") if taught.training else ({}, {})
    if facts.get("source") != source:
        arrays = {"features": network.album_features(albums.stored_album(album_folder), attempt.part(0, LOOKED))}
    write_model(folder / FEATURES, "photo", {"source": source}, arrays)
    return arrays["features"]


def _boxes(
    attempt: Attempt, settings: PhotoSettings, photos: Album, chosen: list[int], drawn: Mapping[str, list[Box]]
) -> dict[int, list[Box]]:
    boxes = {number: drawn.get(photos.digests[number], []) for number in chosen}
    if undrawn := [number for number in chosen if settings.kinds and not boxes[number]]:
        from scoring.photos.detector import Detector

        attempt.progress(LOOKED, "Loading the detector")
        detector, progress = Detector(site.PHOTO_DETECTOR), attempt.part(LOOKED, FOUND)
        for place, number in enumerate(undrawn):
            progress(place / len(undrawn), f"Finding things in photo {place + 1} of {len(undrawn)}")
            boxes[number] = detector.find(photos[number], list(settings.kinds))
    return boxes
