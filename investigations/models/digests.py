"""How the secrets of tokens and invitations are kept."""

import hashlib


def digest(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash is enough to make a copy of the database useless as a key."""
    return hashlib.sha256(secret.encode()).hexdigest()
