"""Signing in."""

ACCOUNTS_APPS: list[str] = []
ACCOUNTS_MIDDLEWARE: list[str] = []
# Other sites that a sign-in form may lead to, for the content security policy.
SIGN_IN_ORIGINS: list[str] = []
