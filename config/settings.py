"""Every setting comes from the environment or `.env`, and none is required. docs/running.md lists them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from config.admin_theme import UNFOLD  # noqa: F401
from config.api import CORS_ALLOW_HEADERS, CORS_EXPOSE_HEADERS, REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from config.environment import Environment, database, redis_url, stored_secret, time_zone
from config.logs import logging_config

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates, static files, fixtures and translations inside this package.
INSTALLED_AS_WHEEL = (PACKAGE_DIR / "templates").is_dir()
ASSETS_DIR = PACKAGE_DIR if INSTALLED_AS_WHEEL else PACKAGE_DIR.parent

env = Environment()
env.read_env((Path.cwd() if INSTALLED_AS_WHEEL else ASSETS_DIR) / ".env", encoding="utf-8-sig")

_default_home = Path.home() / ".sumur" if INSTALLED_AS_WHEEL else ASSETS_DIR / "var"
SUMUR_HOME = Path(env.str("SUMUR_HOME", "") or _default_home).expanduser().resolve()
SUMUR_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SUMUR_DEMO = env.bool("SUMUR_DEMO", False)  # set by --demo
if SUMUR_DEMO:  # a site of its own, which touches none of the real one's data
    SUMUR_HOME /= "demo"
    os.environ.update(dict.fromkeys(["DATABASE_URL", "DB_DSN", "REDIS_URL", "STORAGE_BACKEND", "STORAGE_OPTIONS"], ""))
    SUMUR_HOME.mkdir(exist_ok=True)
SITE_ENV_FILE = SUMUR_HOME / "site.env"  # the time zone that the first start or a restore chose
if not env.str("TIME_ZONE", ""):
    env.read_env(SITE_ENV_FILE, overwrite=True)

_cache_dir = Path(env.str("XDG_CACHE_HOME", "") or Path.home() / ".cache")
SUMUR_MODELS_DIR = Path(env.str("SUMUR_MODELS_DIR", "") or _cache_dir / "sumur" / "models").expanduser()
FIXTURES_DIR = ASSETS_DIR / "fixtures"

DEBUG = env.bool("DEBUG", False)
SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret(SUMUR_HOME / "secret_key")
ADMIN_JWT_SECRET = env.str("ADMIN_JWT_SECRET", "") or SECRET_KEY
CORS_ALLOWED_ORIGINS = env.list("CORS_ALLOWED_ORIGINS", default=[])
CORS_ALLOW_CREDENTIALS = True
TRUSTED_PROXIES = env.list("TRUSTED_PROXIES", default=["127.0.0.1", "::1"])
ADMIN_USERNAME = env.str("ADMIN_USERNAME", "admin")
ADMIN_PASSWORD = env.str("ADMIN_PASSWORD", "")
PORT = env.int("PORT", 8080)
SITE_URL = env.str("SITE_URL", f"http://127.0.0.1:{PORT}").rstrip("/")
_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ALLOWED_HOSTS", default=[])]
if _site.hostname and _site.hostname not in ALLOWED_HOSTS:
    ALLOWED_HOSTS.append(_site.hostname)
CSRF_TRUSTED_ORIGINS = env.list("CSRF_TRUSTED_ORIGINS", default=[])

# An https address turns on all that TLS allows. The proxy in front sends X-Forwarded-Proto.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = _site.scheme == "https"
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|health|metrics)/?$"]  # probes and scrapers reach each host directly
SECURE_HSTS_SECONDS = env.int("HSTS_SECONDS", 365 * 86400) if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT

INSTALLED_APPS = [
    "core",
    "domains",
    "domains.rollups",
    "importing",
    "rag",
    "demo",
    "mcp_router",
    "asking",
    "chat",
    "config.apps.ThemeConfig",  # unfold
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_eventstream",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "corsheaders",
    "django_prometheus",
    "allauth.account",
    "allauth.socialaccount",
]
DATA_UPLOAD_MAX_NUMBER_FIELDS = 3000  # a page has up to nine controls for each column of a file

MIDDLEWARE = [
    "django_prometheus.middleware.PrometheusBeforeMiddleware",
    "core.tracing.trace_middleware",
    "core.steady.steady_middleware",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.audit.requests.AuditMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "core.generations.CatchUpMiddleware",
    "core.viewing.ViewingMiddleware",
    "domains.own.metrics.RequestMetrics",
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
CONTENT_SECURITY_POLICY = {
    # The admin's theme evaluates inline scripts, and so does the API's browsable page.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/api/docs"],
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    },
}

DATABASES = {"default": database(env, SUMUR_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = redis_url(env.str("REDIS_URL", ""))
REDIS_PREFIX = env.str("REDIS_PREFIX", "sumur:")
REDIS_OPTIONS: dict[str, Any] = {"socket_connect_timeout": 1, "socket_timeout": 2}
EVENTSTREAM_STORAGE_CLASS = "core.events.Storage"
EVENTSTREAM_CHANNELMANAGER_CLASS = "chat.pages.streams.Channels"
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "core.cache.RedisCache",
            "LOCATION": REDIS_URL,
            "KEY_PREFIX": f"{REDIS_PREFIX}cache",
            "OPTIONS": REDIS_OPTIONS,
        }
    }
else:
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}}
    }

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["core.signin.passwords.Passwords"]
SIGN_IN_FAILURES = env.int("SIGN_IN_FAILURES", 10)
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
OIDC_ISSUER = env.str("OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("OIDC_CLIENT_SECRET", "")
OIDC_GROUPS_CLAIM = env.str("OIDC_GROUPS_CLAIM", "groups")
OIDC_SCOPES = env.list("OIDC_SCOPES", default=["openid", "profile", "email"])
OIDC_MCP_AUDIENCE = env.str("OIDC_MCP_AUDIENCE", "")
OIDC_MCP_SCOPES = env.list("OIDC_MCP_SCOPES", default=OIDC_SCOPES)
SOCIALACCOUNT_ADAPTER = "core.signin.oidc.Hooks"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10
SILENCED_SYSTEM_CHECKS = ["models.W036"]  # MySQL lacks a constraint of one of allauth's tables, which stay empty
LOGIN_URL = "/signin"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
if SUMUR_DEMO:  # cookies ignore the port, so the two sites would sign each other's users out
    SESSION_COOKIE_NAME = "demo_sessionid"

TIME_ZONE = time_zone(env.str("TIME_ZONE", "UTC"))
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("id", "Bahasa Indonesia")]
LANGUAGE_COOKIE_AGE = 365 * 86400
LOCALE_PATHS = [ASSETS_DIR / "locale"]
FORMAT_MODULE_PATH = ["core.locale_formats"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True  # no collectstatic step
MEDIA_ROOT = SUMUR_HOME / "files"  # never served directly: downloads pass the access gate
STORAGES = {
    "default": {
        "BACKEND": env.str("STORAGE_BACKEND", "django.core.files.storage.FileSystemStorage"),
        "OPTIONS": env.json("STORAGE_OPTIONS", {}),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

EMAIL_HOST = ""  # no mail is sent until EMAIL_URL names a server
if env.str("EMAIL_URL", ""):
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.str("DEFAULT_FROM_EMAIL", f"sumur@{_site.hostname}")
REPORT_MAIL_HOUR = env.int("REPORT_MAIL_HOUR", 6)

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker outwaits any outage
# A busy worker must not sit on a message that an idle one could act on. The embedded one has no rival.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if REDIS_URL else 0
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"global_keyprefix": REDIS_PREFIX, "socket_connect_timeout": 1, "max_retries": 0}
    if REDIS_URL
    else {"polling_interval": 0.1}
)
JOB_LEASE_SECONDS = env.float("JOB_LEASE_SECONDS", 60)
JOB_SWEEP_SECONDS = 2
JOB_CONCURRENCY = env.int("JOB_CONCURRENCY", 2)

# The folders within which a feed that is set up in the admin may read. Only commas part them: paths hold spaces.
_roots = env.str("FEED_ROOTS", "").split(",")
FEED_ROOTS = [Path(root.strip()) for root in _roots if root.strip()] or [SUMUR_HOME / "inbox"]
FEED_SETTLE_SECONDS = env.float("FEED_SETTLE_SECONDS", 2)
FEED_BATCH_ROWS = env.int("FEED_BATCH_ROWS", 100_000)

PLANNER = env.str("PLANNER", "auto")
PLAN_MAX_ROUTES = env.int("PLAN_MAX_ROUTES", 8)
ROUTE_TIMEOUT_SECONDS = env.float("ROUTE_TIMEOUT_SECONDS", 30)
QUESTIONS_PER_MINUTE = env.int("QUESTIONS_PER_MINUTE", 120)
AGENT_MAX_STEPS = env.int("AGENT_MAX_STEPS", 12)
AGENT_MAX_SECONDS = env.float("AGENT_MAX_SECONDS", 300)
MCP_SCHEMAS_DIR = Path(env.str("MCP_SCHEMAS_DIR", "") or SUMUR_HOME / "schemas")
MCP_SERVERS_FILE = env.str("MCP_SERVERS_FILE", "")

OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
OPENAI_MODEL = env.str("OPENAI_MODEL", "gpt-5.6-luna")
OPENAI_EXTRA_BODY = env.json("OPENAI_EXTRA_BODY", {})
OPENAI_EMBED_MODEL = env.str("OPENAI_EMBED_MODEL", "")
OPENAI_EMBED_BASE_URL = env.str("OPENAI_EMBED_BASE_URL", "")
OPENAI_EMBED_API_KEY = env.str("OPENAI_EMBED_API_KEY", "")
OPENAI_EMBED_BATCH = env.int("OPENAI_EMBED_BATCH", 32)
OPENAI_TIMEOUT_SECONDS = env.float("OPENAI_TIMEOUT_SECONDS", 30)
ENCODER_MODEL = env.str("ENCODER_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
RERANKER_MODEL = env.str("RERANKER_MODEL", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")

LOGGING = logging_config(env, SUMUR_HOME)
