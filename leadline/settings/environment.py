"""What every group of settings starts from: the environment, the data folder and the site's address."""

import os
import re
from pathlib import Path

import environ
import platformdirs

env = environ.Env()

# Whatever this process or its children write, SQLite's journals included, is for their owner alone.
os.umask(0o077)

DATA_FOLDER: Path = Path(env.str("LEADLINE_DATA", "") or platformdirs.user_data_path("leadline", appauthor=False))
DATA_FOLDER = DATA_FOLDER.expanduser().resolve()
SCRATCH_FOLDER = DATA_FOLDER / "scratch"
SCRATCH_FOLDER.mkdir(parents=True, exist_ok=True)

# The address that people type, for links in mail and in the terminal. Empty when the site is only on this machine.
SITE_URL: str = env.str("LEADLINE_URL", "").rstrip("/")
if SITE_URL and not re.fullmatch(r"https?://[^/\s?#]+", SITE_URL):
    raise ValueError(f"LEADLINE_URL must look like https://leads.example.org, with no path, and not {SITE_URL}")
