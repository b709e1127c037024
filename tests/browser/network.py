"""Makes a page's requests slow, and excuses the errors that a test has caused."""

from tests.harness.processes import wait_for


def hold_next(page, address):
    """The next request to that address waits in the list, until it is told to continue."""
    held = []
    page.route(address, lambda route: held.append(route), times=1)
    await_routes(page)
    return held


def await_routes(page):
    """A busy page may send a request past a route that is new, so wait until one of ours is stopped."""
    page.route("**/healthz", lambda route: route.fulfill(status=204))
    wait_for(lambda: page.evaluate("fetch('/healthz').then(reply => reply.status)") == 204, "the page to be routed")
    page.unroute("**/healthz")


def forgive(page, *causes):
    page.errors[:] = [error for error in page.errors if not any(cause in error for cause in causes)]
