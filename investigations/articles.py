"""Fetches the article at an address that a member gave: public hosts only, within limits on size and time."""

import socket
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import trafilatura
import urllib3
from requests_hardened import Config, HTTPSession
from requests_hardened.ip_filter import InvalidIPAddress

from investigations.errors import Invalid

SECONDS = 15.0
LARGEST_PAGE = 3 * 10**6
MOST_REDIRECTS = 5
# A menu, a cookie notice or a paywall's teaser has fewer.
FEWEST_WORDS = 60
PASTE = "Paste the article’s text instead."


class _Session(HTTPSession):  # type: ignore[misc]
    """For one fetch. When its time is up its connections are shut, which also ends a reply that only trickles."""

    def __init__(self) -> None:
        super().__init__(
            Config(
                ip_filter_enable=True,
                ip_filter_allow_loopback_ips=False,
                never_redirect=True,
                default_timeout=(SECONDS / 2, SECONDS),
                user_agent_override="Mozilla/5.0",  # Naming the product would tell a site that it is being looked at.
            )
        )
        self.trust_env = False  # A proxy would look names up past the filter, and .netrc would send passwords.
        self.expired = False
        self._sockets: list[socket.socket] = []
        for adapter in self.adapters.values():
            pools = adapter.poolmanager.pool_classes_by_scheme
            adapter.poolmanager.pool_classes_by_scheme = {name: self._watched(pool) for name, pool in pools.items()}
        self._timer = threading.Timer(SECONDS, self._expire)
        self._timer.start()

    def get_redirect_target(self, response: requests.Response) -> None:
        """Otherwise requests reads a redirect's whole body, however long."""

    def close(self) -> None:
        self._timer.cancel()
        super().close()
        for connection in self._sockets:
            connection.close()

    def _watched(self, pool: Any) -> type:
        def connect(connection: Any) -> socket.socket:
            opened: socket.socket = pool.ConnectionCls._new_conn(connection)
            self._sockets.append(opened.dup())  # TLS takes over the original.
            if self.expired:
                self._expire()
            return opened

        watched = type("Connection", (pool.ConnectionCls,), {"_new_conn": connect})
        return type("Pool", (pool,), {"ConnectionCls": watched})

    def _expire(self) -> None:
        self.expired = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def fetch_article(url: str) -> str:
    """Its headline and body."""
    found = trafilatura.bare_extraction(_fetch(url.strip()), with_metadata=True, include_comments=False)
    title, body = (getattr(found, part, None) or "" for part in ("title", "text"))
    if len(body.split()) < FEWEST_WORDS:
        raise Invalid(f"No article was found on that page. It may need a sign-in or a browser. {PASTE}")
    return body if body.startswith(title) else f"{title}\n{body}"


def _fetch(url: str) -> bytes:
    too_slow = Invalid(f"The site took too long to answer. {PASTE}")
    with _Session() as session:
        try:
            page = _follow(session, url)
        except InvalidIPAddress:
            raise Invalid(f"That address leads to a private network, which Leadline never fetches. {PASTE}") from None
        except ValueError as error:
            raise error if isinstance(error, Invalid) else Invalid("That is not a web address.") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if session.expired or isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
                raise too_slow from None
            raise Invalid(f"The site could not be reached, or not safely. Check the address. {PASTE}") from None
        if session.expired:
            raise too_slow
    return page


def _follow(session: _Session, url: str) -> bytes:
    for _ in range(1 + MOST_REDIRECTS):
        if urlsplit(url).scheme not in ("http", "https"):
            raise Invalid("A web address starts with https:// or http://, and so must any that it leads on to.")
        with session.get(url, stream=True) as response:
            if not response.is_redirect:
                return _read(response)
            url = urljoin(url, response.headers["Location"])
    raise Invalid(f"That address redirects more than {MOST_REDIRECTS} times. {PASTE}")


def _read(response: requests.Response) -> bytes:
    if response.status_code != requests.codes.ok:
        raise Invalid(f"The site answered with error {response.status_code}. {PASTE}")
    if "html" not in response.headers.get("Content-Type", "html").lower():
        raise Invalid(f"That address is a file, not a web page. {PASTE}")
    page: bytes = response.raw.read(LARGEST_PAGE + 1, decode_content=True)
    if len(page) > LARGEST_PAGE:
        raise Invalid(f"That page is larger than the limit of {LARGEST_PAGE // 10**6} MB. {PASTE}")
    # trafilatura would unpack a compressed body once more, past the limit. No compressed format starts like this.
    return page if page.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else b""
