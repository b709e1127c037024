"""Reads a zip of photos within limits. Nothing is written under a name from the zip, and no original is ever served."""

import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from scoring.errors import ScoringError
from scoring.options import Progress
from scoring.photos.album import Photo

MEGABYTE = 10**6
MOST_PHOTOS = 20_000
LARGEST_PHOTO = 50 * MEGABYTE
LARGEST_ZIP = 20_000 * MEGABYTE
MOST_PIXELS = 80_000_000
LONGEST_NAME = 255
# Enough to read a house number, and a twentieth of a phone's photo.
LONGEST_SIDE, QUALITY = 1024, 85
# Other formats' decoders are seldom needed, and some of them start programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF")
DAMAGE = (OSError, ValueError, EOFError, SyntaxError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def list_photos(file: Path | BinaryIO, name: str) -> list[zipfile.ZipInfo]:
    """The zip's files, if they are within the limits. It reads only the table of contents, so a refusal is quick."""
    try:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not _is_clutter(entry)]
    except DAMAGE:
        raise ScoringError(f"{name} is not a zip, or is cut off. Zip the folder of photos again.") from None
    if not entries:
        raise ScoringError(f"{name} holds no files.")
    if len(entries) > MOST_PHOTOS:
        raise ScoringError(f"{name} holds {len(entries):,} files, and the limit is {MOST_PHOTOS:,}. Leave some out.")
    if sum(entry.file_size for entry in entries) > LARGEST_ZIP:
        raise ScoringError(f"{name} unpacks to more than {LARGEST_ZIP // MEGABYTE:,} MB. Make the photos smaller.")
    for entry in entries:
        if entry.flag_bits & 1:
            raise ScoringError(f"{name} has a password. Zip the photos again without one.")
        # Python unpacks the other methods without a bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ScoringError(f"{name} uses an unusual compression. Zip the photos again with the default, Deflate.")
        if len(entry.filename) > LONGEST_NAME:
            raise ScoringError(f"{name} holds a name of more than {LONGEST_NAME} characters. Shorten it.")
    return sorted(entries, key=lambda entry: entry.filename)


def unpack(path: Path, name: str, skipped: list[str], progress: Progress | None = None) -> Iterator[Photo]:
    """Each photo upright and without its metadata. A file that is not a photo adds a sentence to `skipped`."""
    entries = list_photos(path, name)
    with zipfile.ZipFile(path) as archive:
        for number, entry in enumerate(entries):
            if progress:
                progress(number / len(entries), f"Reading photo {number + 1:,} of {len(entries):,}")
            try:
                yield _read(archive, entry)
            except ScoringError as error:
                skipped.append(f"{_name(entry)} {error}")


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Photo:
    from PIL import Image, ImageOps

    if entry.file_size > LARGEST_PHOTO:
        raise ScoringError(f"is larger than {LARGEST_PHOTO // MEGABYTE} MB. Save it smaller.")
    try:
        with archive.open(entry) as content:
            original = content.read(LARGEST_PHOTO)
        image = Image.open(io.BytesIO(original), formats=FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I;16"):
            image = image.convert("I").point(lambda value: value / 256)
        image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise ScoringError(f"has more than {MOST_PIXELS // 10**6} million pixels. Save it smaller.") from None
    except Image.UnidentifiedImageError:
        raise ScoringError("is not a photo that Leadline reads. Save it as JPEG or PNG.") from None
    except DAMAGE:
        raise ScoringError("is damaged or cut off. Save it again.") from None
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat, jpeg = Image.new("RGB", image.size, "white"), io.BytesIO()
    flat.paste(image, mask=image)
    flat.save(jpeg, "JPEG", quality=QUALITY)
    return Photo(_name(entry), hashlib.sha256(original).hexdigest(), flat.width, flat.height, jpeg.getvalue())


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without saying so, which Python then reads as an old DOS encoding."""
    try:
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _is_clutter(entry: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(entry.filename)
    return entry.is_dir() or "__MACOSX" in path.parts or path.name.startswith(".") or path.name == "Thumbs.db"
