"""The project: settings, URLs, the Celery app and the `leadline` command."""

import os

import platformdirs

# numba reads this when it is imported. Its default is beside the source, which fails on a read-only install.
os.environ.setdefault("NUMBA_CACHE_DIR", str(platformdirs.user_cache_path("leadline", appauthor=False) / "numba"))
