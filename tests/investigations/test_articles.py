"""The fetcher, against two servers on loopback. Names resolve only through a stub, and only to those servers."""

import gzip
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from requests_hardened import ip_filter

from investigations import articles
from investigations.articles import fetch_article
from investigations.errors import Invalid

STORY = "".join(
    f"<p>On day {day} the council of Marrowby met to weigh the café’s permit, and its members argued at length about "
    "the noise, the bins and the late hours before they put the matter off again.</p>"
    for day in range(6)
)
MENU = '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
ARTICLE = f"<html><title>Council stalls</title><body>{MENU}<article>{STORY}</article></body></html>".encode()
PAGES = {
    "/story": (200, {}, ARTICLE),
    "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(ARTICLE)),
    "/menu": (200, {}, f"<html><body>{MENU}<p>Sign in to read on.</p></body></html>".encode()),
    "/empty": (200, {}, b""),
    "/file": (200, {"Content-Type": "application/pdf"}, b"%PDF"),
    "/gone": (404, {}, ARTICLE),
    "/large": (200, {}, b" " * 4_000_000),
    "/swells": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 4_000_000)),
    "/packed-unsaid": (200, {}, gzip.compress(ARTICLE)),
    "/moved": (301, {"Location": "/story", "Content-Length": "999999999"}, b""),
    "/circle": (302, {"Location": "/circle"}, b""),
}
TRICKLES = {"/slow-head": b"HTTP/1.0 200 OK\r\nX-Wait: ", "/slow-body": b"HTTP/1.0 200 OK\r\n\r\n" + ARTICLE}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        with suppress(OSError):
            if self.path in TRICKLES:
                self.wfile.write(TRICKLES[self.path])
                while True:
                    time.sleep(0.02)
                    self.wfile.write(b" ")
            status, headers, body = PAGES.get(self.path) or (302, {"Location": self.path.partition("?")[2]}, b"")
            self.send_response(status)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def servers():
    both = [ThreadingHTTPServer(("127.0.0.1", 0), Pages) for _ in range(2)]
    for server in both:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield both
    for server in both:
        server.shutdown()
        server.server_close()


@pytest.fixture
def news(servers, monkeypatch):
    """The first server's address. The guard lets the name news.test alone stand for a public host."""
    check, connect, strays = ip_filter.get_ip_address, socket.socket.connect, []

    def resolve(host, port, *_, **__):
        if host not in ("news.test", "office.test", "127.0.0.1"):
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    def connect_to_ours(self, address):
        if address != servers[0].server_address:
            strays.append(address)
            raise ConnectionRefusedError
        connect(self, address)

    def guard(host, port, allow_loopback):
        return check(host, port, allow_loopback or host == "news.test")

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_to_ours)
    monkeypatch.setattr(ip_filter, "get_ip_address", guard)
    for server in servers:
        server.asked = []
    yield f"http://news.test:{servers[0].server_port}"
    assert strays == servers[1].asked == []


@pytest.mark.parametrize("path", ["/story", "/packed", "/moved"])
def test_the_headline_and_the_body_are_taken_without_the_menu(news, servers, monkeypatch, path):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{servers[1].server_port}")
    text = fetch_article(news + path)
    assert text.startswith("Council stalls\nOn day 0 the council of Marrowby met to weigh the café’s permit")
    assert "Sport" not in text


@pytest.mark.parametrize("host", ["http://office.test", "https://office.test", "http://127.0.0.1"])
@pytest.mark.parametrize("redirected", [False, True])
def test_a_private_address_is_refused_before_any_connection(news, servers, host, redirected):
    private = f"{host}:{servers[1].server_port}/story"
    with pytest.raises(Invalid, match="private network"):
        fetch_article(f"{news}/to?{private}" if redirected else private)
    assert len(servers[0].asked) == redirected


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("{news}/menu", "No article was found"),
        ("{news}/empty", "No article was found"),
        ("{news}/packed-unsaid", "No article was found"),
        ("{news}/file", "a file, not a web page"),
        ("{news}/gone", "error 404"),
        ("{news}/large", "larger than the limit of 3 MB"),
        ("{news}/swells", "larger than the limit of 3 MB"),
        ("{news}/circle", "redirects more than 5 times"),
        ("{news}/to?ftp://news.test/story", "starts with https://"),
        ("news.test/story", "starts with https://"),
        ("http://[", "not a web address"),
        ("http://", "not a web address"),
        ("http://unknown.test/", "could not be reached"),
    ],
)
def test_every_other_failure_says_its_cause(news, address, message):
    with pytest.raises(Invalid, match=message):
        fetch_article(address.format(news=news))


@pytest.mark.parametrize("path", TRICKLES)
def test_a_reply_that_trickles_is_cut_off(news, monkeypatch, path):
    monkeypatch.setattr(articles, "SECONDS", 0.4)
    with pytest.raises(Invalid, match="took too long"):
        fetch_article(news + path)
