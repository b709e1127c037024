import io
import os
import zipfile

import numpy as np
import pytest

from scoring import ScoringError
from scoring.photos import DETECTOR, NETWORK, is_installed, unpacking
from scoring.photos.album import Album, write_album
from scoring.photos.boxes import Box
from scoring.photos.model import PhotoModel, train
from scoring.photos.names import Names

if not is_installed() and not os.environ.get("CI"):
    pytest.skip("This needs the photos extra.", allow_module_level=True)

from PIL import Image

from scoring.photos.audit import Areas, audit_areas, explain
from scoring.photos.hub import model_folder
from scoring.photos.network import Network
from tests.harness.streets import encoded, street, zipped

ROLES = {"house": "relevant", "window": "relevant", "door": "relevant", "tree": "irrelevant", "car": "irrelevant"}


@pytest.fixture(scope="module")
def network():
    return Network(NETWORK, size=112)


@pytest.fixture
def read(tmp_path):
    def unpacked(content):
        (tmp_path / "in.zip").write_bytes(content if isinstance(content, bytes) else zipped(content))
        skipped, path = [], tmp_path / f"{len(list(tmp_path.iterdir()))}.arrow"
        write_album(path, unpacking.unpack(tmp_path / "in.zip", "in.zip", skipped))
        return Album(path), skipped

    return unpacked


@pytest.mark.parametrize(("difference", "fails"), [("car", True), ("house", False)])
def test_the_audit_fails_classes_that_differ_by_a_car_and_passes_those_that_differ_by_the_house(
    network, read, difference, fails
):
    scenes = [street(n, car=n % 2) if difference == "car" else street(n, shop=n % 2, car=n % 3) for n in range(40)]
    album, _ = read({f"{number:02}.png": image for number, (image, _) in enumerate(scenes)})
    model = train(album, network.album_features(album, lambda *_: None), {n: "ab"[n % 2] for n in range(40)})
    assert model.accuracy.accuracy >= 0.9
    explained = [(explain(network, model, album[n], n % 2, seed=n), scenes[n][1]) for n in range(8)]
    result = audit_areas(ROLES, explained, [True] * 8)
    findings = {finding.kind: finding for finding in result.findings if finding.scope == "all"}
    assert result.failed == findings["car"].failed == fails
    assert findings[difference].low > 1
    assert not findings["tree"].failed


def test_scores_and_benchmarks_are_shares_of_weight_and_area_where_kinds_overlap():
    halves = Areas(np.repeat([[0] * 5 + [1] * 5], 10, axis=0), np.array([3.0, -1.0]))
    boxes = [
        Box("house", 0, 0, 0.5, 1),
        Box("door", 0, 0.5, 0.2, 1),
        Box("car", 0.4, 0, 0.7, 1),
        Box("cat", 0, 0, 1, 1),
    ]
    result = audit_areas(ROLES, [(halves, boxes)], [None])
    assert {one.kind: (round(one.score, 6), round(one.benchmark, 6)) for one in result.findings} == {
        "house": (0.75, 0.5),
        "door": (0.15, 0.1),
        "car": (0.25, 0.3),
        "window": (0, 0),
        "tree": (0, 0),
    }


def test_the_network_gives_what_another_implementation_of_resnet_does(network, read):
    import torch
    from safetensors.torch import load_file
    from transformers import ResNetConfig, ResNetModel

    peer = ResNetModel(ResNetConfig(layer_type="basic", depths=[2] * 4, hidden_sizes=[64, 128, 256, 512])).eval()
    weights = load_file(model_folder(NETWORK) / "model.safetensors")

    def timm_name(name):
        *place, layer, part = name.split(".")
        if place[0] == "embedder":
            return f"{'conv' if layer == 'convolution' else 'bn'}1.{part}"
        block = f"layer{int(place[2]) + 1}.{place[4]}"
        if place[5] == "shortcut":
            return f"{block}.downsample.{int(layer != 'convolution')}.{part}"
        return f"{block}.{'conv' if layer == 'convolution' else 'bn'}{int(place[6]) + 1}.{part}"

    peer.load_state_dict({name: weights[timm_name(name)] for name in peer.state_dict()})
    pixels = network.pixels(read({"a.png": street(1, car=True)[0]})[0][0])
    scaled = torch.tensor((pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float().permute(2, 0, 1)
    expected = peer(scaled[None]).pooler_output.detach().flatten()
    np.testing.assert_allclose(network.features([pixels])[0], expected, atol=1e-3)
    from_folder = Network(str(model_folder(NETWORK)), size=112)
    assert from_folder.features([pixels]).tolist() == network.features([pixels]).tolist()


def test_the_real_detector_finds_the_house_and_the_car(read):
    from scoring.photos.detector import Detector, overlap

    image, boxes = street(3, car=True)
    found = Detector(DETECTOR).find(read({"a.png": image})[0][0], list(ROLES))
    for box in boxes:
        assert max(overlap(box, other) for other in found if other.kind == box.kind) > 0.5


def test_a_folder_without_safe_weights_is_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(ScoringError, match=r"lacks model\.safetensors"):
        Network(str(tmp_path))


def test_a_training_photo_and_its_copy_get_the_held_out_score(read, tmp_path):
    images = [Image.new("RGB", (4, 4), (number, 0, 0)) for number in range(60)]
    album, _ = read({f"{number:03}.png": image for number, image in enumerate(images * 2)})
    noise = np.tile(np.random.default_rng(0).normal(size=(60, 512)), (2, 1))
    train(album, noise, {number: "ab"[number % 2] for number in range(120)}).save(tmp_path / "model.npz")
    model = PhotoModel.load(tmp_path / "model.npz")
    assert np.sum(model.accuracy.confusion) == 60
    assert np.mean(model.probabilities.argmax(axis=1) == np.arange(120) % 2) == model.accuracy.accuracy < 0.7


def test_photos_are_stored_upright_small_and_without_metadata(read):
    sideways = Image.new("RGB", (3000, 1500), "blue")
    (exif := Image.Exif()).update({0x0112: 6, 0x010F: "Tellingcam"})
    files = {
        "phone.jpg": encoded(sideways, "JPEG", exif=exif, comment="Tellingcam"),
        "clear.png": Image.new("RGBA", (8, 8)),
        "deep.png": Image.fromarray(np.full((8, 8), 32768, np.uint16)),
        "../../out.gif": encoded(Image.new("P", (8, 8)), "GIF"),
        "__MACOSX/._phone.jpg": b"fork",
        ".DS_Store": b"",
    }
    album, skipped = read(files)
    assert (album.names, skipped) == (["../../out.gif", "clear.png", "deep.png", "phone.jpg"], [])
    assert (album[3].width, album[3].height, b"Tellingcam" in album[3].jpeg) == (512, 1024, False)
    assert [Image.open(io.BytesIO(album[number].jpeg)).getpixel((0, 0))[0] for number in (1, 2)] == [255, 128]


def test_each_broken_file_is_named_with_its_cause_and_the_rest_are_kept(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_PIXELS", 10**6)
    monkeypatch.setattr(unpacking, "LARGEST_PHOTO", 10**6)
    whole = encoded(street(0)[0], "JPEG")
    files = {"cut.jpg": whole[:2000], "good.jpg": whole, "heavy.jpg": bytes(10**6 + 1), "page.svg": b"<svg/>"}
    album, skipped = read(files | {"wide.png": Image.new("1", (2000, 2000))})
    assert album.names == ["good.jpg"]
    causes = [
        "cut.jpg is damaged",
        "heavy.jpg is larger than 1 MB",
        "page.svg is not a photo",
        "wide.png has more than",
    ]
    assert [reason[: len(cause)] for reason, cause in zip(skipped, causes, strict=True)] == causes


def test_a_zip_past_the_limits_is_refused_from_its_table_of_contents(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_PHOTOS", 2)
    monkeypatch.setattr(unpacking, "LARGEST_ZIP", 10**6)
    with zipfile.ZipFile(unusual := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.png", b"")
    for content, message in [
        (dict.fromkeys("abc", b""), "holds 3 files, and the limit is 2"),
        ({"a": bytes(2 * 10**6)}, "unpacks to more than 1 MB"),
        ({}, "holds no files"),
        (zipped({"a": b"x"})[:-30], "not a zip"),
        (unusual.getvalue(), "unusual compression"),
    ]:
        with pytest.raises(ScoringError, match=message):
            read(content)


@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        (" CAFÉ.jpg", [0]),
        ("café", [0]),
        ("front.jpg", []),
        ("2020\\front.jpg", [2]),
        ("2021/front.jpg", []),
        ("2019/front; café.jpg", [1, 0]),
        ("12 Elm St, rear.png", [3]),
        ("", []),
        (None, []),
    ],
)
def test_a_cell_finds_a_photo_only_when_there_is_no_doubt(cell, numbers):
    names = Names(["all/Cafe\u0301.JPG", "all/2019/front.jpg", "all/2020/front.jpg", "all/12 Elm St, rear.png"])
    assert names.find(cell) == numbers
