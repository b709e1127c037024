"""Reading the JSON bodies of requests."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

# JSON can spell a NUL and half of a surrogate pair, but neither database can store them. In dumped JSON a NUL is an
# escape whose backslash is not itself escaped.
UNSTORABLE = re.compile(r"(?<!\\)(\\\\)*\\u0000|[\ud800-\udfff]")


class StorableJSON(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        try:
            body = super().parse(stream, media_type, parser_context)
            text = json.dumps(body, ensure_ascii=False)
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
        if UNSTORABLE.search(text):
            raise ParseError("The body holds a NUL character, or half of a surrogate pair.")
        return body
