"""The product's settings, pointed away from any real installation before they are loaded."""

import atexit
import os
import shutil
import tempfile

from tests.harness.site import is_setting

for name in filter(is_setting, list(os.environ)):
    del os.environ[name]

os.environ["LEADLINE_DATA"] = tempfile.mkdtemp(prefix="leadline-test-")
atexit.register(shutil.rmtree, os.environ["LEADLINE_DATA"], ignore_errors=True)
# Playwright's event loop is no server, though Django takes it for one.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from leadline.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client would list all static files before its first request.
WHITENOISE_AUTOREFRESH = True
