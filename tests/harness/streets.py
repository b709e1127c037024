"""Draws street scenes, and knows where everything in them is."""

import io
import random
import zipfile

from PIL import Image, ImageDraw

from scoring.photos.boxes import Box

WIDTH, HEIGHT = 400, 300
WALLS = ["#c9b79c", "#b5654d", "#e8e2d0", "#9aa5a8", "#d8c27a"]
PAINTS = ["#c22", "#22a", "#222", "#e80", "#eee"]


def street(seed, shop=False, car=False):
    """A building, a tree and perhaps a car, at places and in colours that say nothing. Returns it and its boxes."""
    chance, boxes = random.Random(seed), []
    image = Image.new("RGB", (WIDTH, HEIGHT), (chance.randint(150, 190), chance.randint(195, 220), 240))
    pen = ImageDraw.Draw(image)

    def place(kind, left, top, right, bottom):
        boxes.append(Box(kind, left / WIDTH, top / HEIGHT, right / WIDTH, bottom / HEIGHT))
        return left, top, right, bottom

    pen.rectangle((0, 180, WIDTH, 220), (90, chance.randint(140, 170), 80))
    pen.rectangle((0, 220, WIDTH, HEIGHT), (chance.randint(105, 125),) * 3)
    x, tree = chance.choice([(chance.randint(15, 90), 345), (chance.randint(135, 210), 55)])
    place("house", x, 35, x + 175, 200)
    if shop:
        pen.rectangle((x, 35, x + 175, 200), chance.choice(WALLS), "#333", 2)
        for left in range(x + 8, x + 160, 28):
            for top in (45, 80, 115):
                pen.rectangle(place("window", left, top, left + 20, top + 26), "#357", "white", 2)
    else:
        pen.rectangle((x + 10, 105, x + 165, 200), chance.choice(WALLS), "#333", 2)
        pen.polygon([(x, 105), (x + 87, 35), (x + 175, 105)], "#643", "#333")
        for left in (x + 25, x + 118):
            pen.rectangle(place("window", left, 122, left + 32, 155), "#8bd", "white", 3)
    pen.rectangle(place("door", x + 73, 150, x + 102, 200), "#421", "white", 2)
    top = chance.randint(55, 90)
    place("tree", tree - 42, top, tree + 42, 205)
    pen.rectangle((tree - 7, 140, tree + 7, 205), "#543")
    pen.ellipse((tree - 42, top, tree + 42, 160), (40, chance.randint(100, 130), 50))
    if car:
        x, paint = chance.randint(10, 250), chance.choice(PAINTS)
        place("car", x, 222, x + 140, 290)
        pen.polygon([(x + 25, 248), (x + 45, 222), (x + 95, 222), (x + 118, 248)], paint)
        pen.polygon([(x + 36, 247), (x + 49, 228), (x + 92, 228), (x + 107, 247)], "#bdf")
        pen.rounded_rectangle((x, 247, x + 140, 276), 9, paint)
        for wheel in (x + 16, x + 96):
            pen.ellipse((wheel, 262, wheel + 28, 290), "#ccc", "black", 8)
    return image, boxes


def encoded(image, kind="PNG", **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def zipped(files):
    """A zip of images or bytes, by name."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file if isinstance(file, bytes) else encoded(file))
    return content.getvalue()
