"""The broker, the workers, and how long a job may be silent."""

from typing import Any

from leadline.settings.environment import DATA_FOLDER, env

REDIS_URL: str = env.str("REDIS_URL", "")

# A job that shows no sign of life for this long has lost its worker or its message, and is sent again.
JOB_TIMEOUT_SECONDS: float = env.float("LEADLINE_JOB_TIMEOUT", 60)
# Smaller links are over in a few seconds, and would lose more by passing files around than they could gain.
SLICE_ROWS: int = env.int("LEADLINE_SLICE_ROWS", 2_000_000)
WARM_UP: bool = env.bool("LEADLINE_WARM_UP", True)

CELERY: dict[str, Any] = {
    "broker_url": REDIS_URL or f"sqla+sqlite:///{DATA_FOLDER / 'broker.sqlite3'}",
    # A request must not hang on a broker that is down; workers keep trying for ever.
    "broker_transport_options": {
        "max_retries": 0,
        **({"socket_connect_timeout": 2, "socket_timeout": 5} if REDIS_URL else {}),
    },
    "broker_connection_max_retries": None,
    "broker_connection_retry_on_startup": True,
    "accept_content": ["json"],
    "task_ignore_result": True,
    "worker_enable_remote_control": False,
    "worker_hijack_root_logger": False,
    "worker_redirect_stdouts": False,
    # A busy worker must not hold a slice that an idle one could take.
    "worker_prefetch_multiplier": 1,
    "worker_disable_prefetch": bool(REDIS_URL),
}
