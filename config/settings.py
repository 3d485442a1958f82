"""Every setting comes from the environment or `.env`, and none is required. docs/running.md lists them."""

from pathlib import Path

import environ
from csp.constants import NONE, SELF

from config.environment import database, stored_secret

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates, static files, fixtures and translations inside this package.
INSTALLED_AS_WHEEL = (PACKAGE_DIR / "templates").is_dir()
ASSETS_DIR = PACKAGE_DIR if INSTALLED_AS_WHEEL else PACKAGE_DIR.parent

env = environ.Env()
env.read_env((Path.cwd() if INSTALLED_AS_WHEEL else ASSETS_DIR) / ".env")

_default_home = Path.home() / ".sumur" if INSTALLED_AS_WHEEL else ASSETS_DIR / "var" / "site"
SUMUR_HOME = Path(env.str("SUMUR_HOME", "") or _default_home).expanduser().resolve()
SUMUR_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
# What the first start was told. The environment and .env win over it.
SITE_ENV_FILE = SUMUR_HOME / "site.env"
env.read_env(SITE_ENV_FILE)

_cache_dir = Path(env.str("XDG_CACHE_HOME", "") or Path.home() / ".cache")
SUMUR_MODELS_DIR = Path(env.str("SUMUR_MODELS_DIR", "") or _cache_dir / "sumur" / "models").expanduser()
FIXTURES_DIR = ASSETS_DIR / "fixtures"

DEBUG = env.bool("DEBUG", False)
SECRET_KEY = env.str("SECRET_KEY", "") or stored_secret(SUMUR_HOME / "secret_key")
ADMIN_JWT_SECRET = env.str("ADMIN_JWT_SECRET", "") or SECRET_KEY
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
CORS_ALLOWED_ORIGINS = env.list("CORS_ALLOWED_ORIGINS", default=[])
CORS_ALLOW_CREDENTIALS = True
PORT = env.int("PORT", 8080)
SITE_URL = env.str("SITE_URL", f"http://127.0.0.1:{PORT}").rstrip("/")

INSTALLED_APPS = [
    "core",
    "domains",
    "rag",
    "mcp_router",
    "chat",
    "unfold",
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
]
MIDDLEWARE = [
    "django_prometheus.middleware.PrometheusBeforeMiddleware",
    "core.tracing.trace_middleware",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "django_prometheus.middleware.PrometheusAfterMiddleware",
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
REDIS_URL = env.str("REDIS_URL", "")

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "/signin"
LOGIN_REDIRECT_URL = "/"

TIME_ZONE = env.str("TIME_ZONE", "") or "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("id", "Bahasa Indonesia")]
LOCALE_PATHS = [ASSETS_DIR / "locale"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True  # no collectstatic step
MEDIA_ROOT = SUMUR_HOME / "files"  # never served directly: downloads pass the access gate

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_TASK_IGNORE_RESULT = True

PLANNER = env.str("PLANNER", "auto")
PLAN_MAX_ROUTES = env.int("PLAN_MAX_ROUTES", 8)
ROUTE_TIMEOUT_SECONDS = env.float("ROUTE_TIMEOUT_SECONDS", 30)
MCP_SCHEMAS_DIR = Path(env.str("MCP_SCHEMAS_DIR", "") or SUMUR_HOME / "schemas")
MCP_SERVERS_FILE = env.str("MCP_SERVERS_FILE", "")

OPENAI_API_KEY = env.str("OPENAI_API_KEY", "")
OPENAI_BASE_URL = env.str("OPENAI_BASE_URL", "")
OPENAI_MODEL = env.str("OPENAI_MODEL", "") or "gpt-4o-mini"
OPENAI_EMBED_MODEL = env.str("OPENAI_EMBED_MODEL", "")
OPENAI_EMBED_BASE_URL = env.str("OPENAI_EMBED_BASE_URL", "")
OPENAI_EMBED_API_KEY = env.str("OPENAI_EMBED_API_KEY", "")
OPENAI_TIMEOUT_SECONDS = env.float("OPENAI_TIMEOUT_SECONDS", 30)
ENCODER_MODEL = env.str("ENCODER_MODEL", "") or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER_MODEL = env.str("RERANKER_MODEL", "") or "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

GRAFANA_LOKI_URL = env.str("GRAFANA_LOKI_URL", "")
GRAFANA_LOKI_USERNAME = env.str("GRAFANA_LOKI_USERNAME", "")
GRAFANA_LOKI_API_TOKEN = env.str("GRAFANA_LOKI_API_TOKEN", "")
MCP_APP_LABEL = env.str("MCP_APP_LABEL", "") or "sumur"
