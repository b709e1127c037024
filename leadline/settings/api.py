"""The REST API and its schema."""

API_APPS = ["rest_framework", "drf_spectacular", "drf_spectacular_sidecar"]
