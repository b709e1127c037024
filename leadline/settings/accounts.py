"""Signing in: passwords, mail, the second factor and single sign-on. docs/people.md describes them."""

from typing import Any
from urllib.parse import urlsplit

from leadline.settings.environment import SITE_URL, env

ACCOUNTS_APPS = [
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
ACCOUNTS_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]

LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 4 * 3600
MIN_PASSWORD_LENGTH = 10
AUTH_PASSWORD_VALIDATORS: list[dict[str, Any]] = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": MIN_PASSWORD_LENGTH},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

ACCOUNT_ADAPTER = "investigations.pages.sign_in.PasswordRules"
ACCOUNT_FORMS = {"reset_password_from_key": "investigations.pages.sign_in.NewPasswordForm"}
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
# Per address, five guesses in five minutes. The limit per network address is loose, as a newsroom shares one.
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key", "reset_password": "20/m/ip,5/h/key"}

MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
# Nobody verifies an address here, and asking for a reset stores one as unverified.
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Leadline"
MFA_TOTP_TOLERANCE = 1  # A code typed as its half minute ends still counts.

_mail_url = env.str("LEADLINE_MAIL_URL", "")
SENDS_MAIL = bool(_mail_url)
_mail = env.email_url_config(_mail_url or "smtp://localhost")  # Django wants a mailer even where none is used.
MAILERS = {
    "default": {
        "OPTIONS": {
            "host": _mail["EMAIL_HOST"],
            "port": _mail["EMAIL_PORT"] or None,
            "username": _mail["EMAIL_HOST_USER"],
            "password": _mail["EMAIL_HOST_PASSWORD"],
            "use_tls": _mail.get("EMAIL_USE_TLS"),
            "use_ssl": _mail.get("EMAIL_USE_SSL"),
            "timeout": 10,
        },
    }
}
DEFAULT_FROM_EMAIL: str = env.str("LEADLINE_MAIL_FROM", "") or f"leadline@{urlsplit(SITE_URL).hostname or 'localhost'}"

SOCIALACCOUNT_ADAPTER = "investigations.pages.single_sign_on.ProviderRules"
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
# Other sites that a sign-in form may lead to, for the content security policy.
SIGN_IN_ORIGINS: list[str] = []
if _issuer := env.str("LEADLINE_OIDC_ISSUER", "").rstrip("/"):
    _provider = {
        "provider_id": "sso",
        "name": env.str("LEADLINE_OIDC_NAME", "") or "single sign-on",
        "client_id": env.str("LEADLINE_OIDC_CLIENT_ID"),
        "secret": env.str("LEADLINE_OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": _issuer,
            "oauth_pkce_enabled": True,
            "verified_email": env.list("LEADLINE_OIDC_DOMAINS", default=[]),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}
    # Browsers hold every redirect after a form to the policy, and providers hand on to hosts that we cannot know.
    SIGN_IN_ORIGINS = ["https:", f"{urlsplit(_issuer).scheme}://{urlsplit(_issuer).netloc}"]
