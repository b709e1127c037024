"""Makes a page's requests slow, and excuses the errors that a test has caused."""


def hold_next(page, address):
    """The next request to that address waits in the list, until it is told to continue."""
    held = []
    page.route(address, lambda route: held.append(route), times=1)
    return held


def forgive(page, *causes):
    page.errors[:] = [error for error in page.errors if not any(cause in error for cause in causes)]
