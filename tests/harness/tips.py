"""Invented tips about rentals: some from neighbours who saw something, some mere grumbles."""

import csv
import io
import random

WORDS = {
    "urgent": "guests lockbox suitcases nightly strangers cleaners listing tourists keypad parties",
    "routine": "hedge pothole barking streetlight leaves bins parking fence drain mowing",
    "praise": "thanks lovely helpful kind grateful wonderful polite quick friendly tidy",
}
COMMON = "house street neighbour week corner owner evening block door morning yard year the a is at and of on we they"


def tip(label, seed, mark=""):
    chance = random.Random(f"{label}{seed}")
    others = " ".join(WORDS.values()).split()
    words = (
        chance.choices(WORDS[label].split(), k=5) + chance.choices(others, k=2) + chance.choices(COMMON.split(), k=18)
    )
    chance.shuffle(words)
    return f"{mark} {' '.join(words)}.".strip()


def tips(count, classes=("urgent", "routine"), marks=None):
    labels = [classes[number % len(classes)] for number in range(count)]
    return [tip(label, number, (marks or {}).get(label, "")) for number, label in enumerate(labels)], labels


def tips_file(count=60, marks=None, labelled=None):
    """Only the first `labelled` rows have a class."""
    writer = csv.writer(content := io.StringIO())
    writer.writerow(["tip_id", "subject", "message", "class", "calls", "photo"])
    for number, (text, label) in enumerate(zip(*tips(count, marks=marks), strict=True)):
        known = label if labelled is None or number < labelled else ""
        writer.writerow([f"T{number:03}", "About next door", text, known, number * 7 % 11, f"{number}.png"])
    return content.getvalue().encode()
