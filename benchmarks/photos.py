"""Trains and audits photo classifiers with the real network and the real detector, and times each step.

python -m benchmarks.photos             drawn streets whose classes differ by a car, then by the house
python -m benchmarks.photos A.zip       your own photos, in a folder for each class
"""

import sys
import time
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from scoring.photos import DETECTOR, NETWORK
from scoring.photos.album import Album, write_album
from scoring.photos.audit import audit_areas, explain
from scoring.photos.detector import Detector, overlap
from scoring.photos.model import train
from scoring.photos.network import Network
from scoring.photos.unpacking import unpack
from tests.harness.streets import street, zipped

ROLES = {"house": "relevant", "window": "relevant", "door": "relevant", "tree": "irrelevant", "car": "irrelevant"}
DRAWN, AUDITED, FOUND = 80, 12, 0.5


def timed(what, count, work):
    wall, processor = time.perf_counter(), time.process_time()
    result = work()
    wall, processor = (time.perf_counter() - wall) / count, (time.process_time() - processor) / count
    print(f"  {what}: {1000 * wall:.0f} ms a photo ({1000 * processor:.0f} ms of processor time)")
    return result


def study(path, network, detector, drawn=None):
    stored = path.with_name("album.arrow")
    write_album(stored, unpack(path, path.name, []))
    album = Album(stored)
    features = timed("Features", len(album), lambda: network.album_features(album, lambda *_: None))
    labels = {number: PurePosixPath(name).parent.name for number, name in enumerate(album.names)}
    model = train(album, features, labels)
    print(f"  {model.accuracy.accuracy:.1%} held out, on {len(album)} photos")
    chosen = range(0, len(album), max(len(album) // AUDITED, 1))[:AUDITED]
    predicted = model.probabilities.argmax(axis=1)
    areas = timed("LIME", len(chosen), lambda: [explain(network, model, album[n], predicted[n]) for n in chosen])
    boxes = {"detected": timed("Detector", len(chosen), lambda: [detector.find(album[n], list(ROLES)) for n in chosen])}
    if drawn:
        boxes["true"] = [drawn[album.names[number]] for number in chosen]
        for kind in ROLES:
            found = [
                any(other.kind == kind and overlap(box, other) > FOUND for other in detected)
                for true, detected in zip(boxes["true"], boxes["detected"], strict=True)
                for box in true
                if box.kind == kind
            ]
            print(f"  The detector found {sum(found)} of {len(found)} of kind {kind}")
    right = [model.classes[predicted[number]] == labels[number] for number in chosen]
    for source, located in boxes.items():
        result = audit_areas(ROLES, list(zip(areas, located, strict=True)), right)
        ratios = (f"{one.kind} {one.ratio:.2f}" for one in result.findings if one.scope == "all" and one.benchmark)
        print(f"  With {source} boxes it {'fails' if result.failed else 'passes'}. Ratios: {', '.join(ratios)}")


def main(paths):
    network, detector = Network(NETWORK), Detector(DETECTOR)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "photos.zip"
        for given in paths:
            path.write_bytes(Path(given).read_bytes())
            study(path, network, detector)
        for difference in () if paths else ("car", "house"):
            print(f"Classes that differ by the {difference}")
            scenes = {
                f"{n % 2}/{n}.png": street(
                    n, shop=n % 2 if difference == "house" else False, car=n % 2 if difference == "car" else n % 3
                )
                for n in range(DRAWN)
            }
            path.write_bytes(zipped({name: image for name, (image, _) in scenes.items()}))
            study(path, network, detector, {name: boxes for name, (_, boxes) in scenes.items()})


if __name__ == "__main__":
    main(sys.argv[1:])
