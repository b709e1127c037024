"""The broker, the workers, and how long a job may be silent."""

from leadline.settings.environment import DATA_FOLDER, env

REDIS_URL: str = env.str("REDIS_URL", "")
BROKER_FILE = DATA_FOLDER / "broker.sqlite3"

# A job that shows no sign of life for this long has lost its worker or its message, and is sent again.
JOB_TIMEOUT_SECONDS: float = env.float("LEADLINE_JOB_TIMEOUT", 30)
