"""The product's settings, pointed away from any real installation before they are loaded."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith("LEADLINE_") or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]

os.environ["LEADLINE_DATA"] = tempfile.mkdtemp(prefix="leadline-test-")
atexit.register(shutil.rmtree, os.environ["LEADLINE_DATA"], ignore_errors=True)
# Playwright's event loop is no server, though Django takes it for one.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
if "TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]

from leadline.settings import *  # noqa: E402, F403
from leadline.settings import DATA_FOLDER, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would list all static files before its first request.
WHITENOISE_AUTOREFRESH = True

if "TEST_DATABASE_URL" not in os.environ:
    # A file, as in real use: a job's heartbeat has a connection of its own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
