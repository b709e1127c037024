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
if "TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]

from leadline.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would list all static files before its first request.
WHITENOISE_AUTOREFRESH = True
