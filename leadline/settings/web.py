"""The web application: its parts, its pages' files, and what a browser may do with them."""

from pathlib import Path
from urllib.parse import urlsplit

from django.utils.csp import CSP

from leadline.settings.accounts import ACCOUNTS_APPS, ACCOUNTS_MIDDLEWARE, SIGN_IN_ORIGINS
from leadline.settings.api import API_APPS
from leadline.settings.environment import SITE_URL, env

DEBUG: bool = env.bool("LEADLINE_DEBUG", False)

INSTALLED_APPS = [
    "investigations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    *ACCOUNTS_APPS,
    *API_APPS,
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *ACCOUNTS_MIDDLEWARE,
    "leadline.outages.OutageMiddleware",
]

# It holds the rate limits of the one web process. At the default 300 entries, a flood of guesses would push them out.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}}

ROOT_URLCONF = "leadline.urls"
AUTH_USER_MODEL = "investigations.User"
TIME_ZONE: str = env.str("LEADLINE_TIME_ZONE", "UTC")
USE_I18N = False

# A wheel carries templates/ and static/ inside the package. In a checkout that copy would be stale.
_package = Path(__file__).resolve().parents[1]
_assets = _package.parent if (_package.parent / "manage.py").exists() else _package

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "base-uri": [CSP.NONE],
    "object-src": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
    "form-action": [CSP.SELF, *SIGN_IN_ORIGINS],
}

_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_site.hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []

if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "leadline.logs.Formatter", "details": env.bool("LEADLINE_LOG_DETAILS", DEBUG)}},
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        # Django's warnings name the refused address, which may hold an invitation or a reset link.
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
