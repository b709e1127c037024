"""The pretrained models behind photo classifiers: names on the Hugging Face hub, or folders."""

from leadline.settings.environment import env
from scoring.photos import DETECTOR, NETWORK

PHOTO_NETWORK: str = env.str("LEADLINE_PHOTO_NETWORK", "") or NETWORK
PHOTO_DETECTOR: str = env.str("LEADLINE_PHOTO_DETECTOR", "") or DETECTOR
# The side, in pixels, of the square that the network sees. Time grows with its square.
PHOTO_SIZE: int = env.int("LEADLINE_PHOTO_SIZE", 224)
