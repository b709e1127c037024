"""Log lines that say where something went wrong without quoting anyone's records."""

import logging
import traceback
from typing import Any

WRONG_HOST = "A request had the wrong Host. Set LEADLINE_URL to the site's address, and have a proxy pass Host on."


class Formatter(logging.Formatter):
    """Leaves out each exception's text, which often holds the value that caused it, and each request's address."""

    def __init__(self, details: bool) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        self.details = details

    def format(self, record: logging.LogRecord) -> str:
        if record.name == "django.security.DisallowedHost":  # Django's own advice names a setting that we do not have.
            record = logging.makeLogRecord({**record.__dict__, "msg": WRONG_HOST, "args": (), "exc_info": None})
        if self.details:
            return super().format(record)
        safe = logging.makeLogRecord({**record.__dict__, "exc_text": None})
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            # The address itself may be an invitation or a reset link.
            safe.msg, safe.args = "A request to /%s failed.", (match.route,)
        return super().format(safe)

    def formatException(self, ei: Any) -> str:
        if self.details:
            return super().formatException(ei)
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.insert(0, error)
            error = error.__cause__ or error.__context__
        return "\n".join(
            f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__} (text withheld)"
            for error in chain
        )
