"""Runs each piece of code that it is sent, with Django started, and answers with what that printed or raised."""

import io
import json
import sys
import traceback
from contextlib import redirect_stdout

from django.db import connections

from leadline.startup import start_django

start_django()
for line in sys.stdin:
    failure = ""
    with redirect_stdout(io.StringIO()) as printed:
        try:
            exec(json.loads(line), {})
        except BaseException:
            failure = traceback.format_exc()
    connections.close_all()
    print(json.dumps([printed.getvalue(), failure]), flush=True)
