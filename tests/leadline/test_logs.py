import logging
from types import SimpleNamespace

from leadline.logs import Formatter


def failed_request(cell):
    try:
        try:
            int(cell)
        except ValueError as cause:
            raise KeyError(cell) from cause
    except KeyError as error:
        request = SimpleNamespace(resolver_match=SimpleNamespace(route="invitation/<secret>/"))
        details = {"exc_info": (KeyError, error, error.__traceback__), "request": request}
        return logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/invitation/k3y/",), **details})


def test_a_log_says_where_and_what_kind_but_quotes_no_value_or_address():
    line = Formatter(details=False).format(failed_request("Marisol Quill"))
    assert all(part in line for part in ("ValueError", "KeyError", "failed_request", "/invitation/<secret>/"))
    assert "Marisol" not in line
    assert "k3y" not in line


def test_details_can_be_asked_for():
    assert "Marisol" in Formatter(details=True).format(failed_request("Marisol Quill"))


def test_a_wrong_host_is_logged_with_our_own_setting(client, caplog):
    assert client.get("/healthz", headers={"Host": "leads.example.org"}).status_code == 400
    assert "LEADLINE_URL" in Formatter(details=False).format(caplog.records[0])
