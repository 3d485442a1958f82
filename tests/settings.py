"""The real settings, on a scratch data folder, with no model and no developer's .env in the way."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_home = tempfile.mkdtemp(prefix="sumur-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(SUMUR_HOME=_home, TIME_ZONE="UTC", QUESTIONS_PER_MINUTE="0", REDIS_PREFIX=f"{Path(_home).name}:")
os.environ.update(ENCODER_MODEL="none", RERANKER_MODEL="none")  # a test that needs a real one names it
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its spare threads spin as each process starts
_UNSET = """
    ADMIN_PASSWORD ADMIN_USERNAME DB_DSN EMAIL_URL GRAFANA_LOKI_URL MCP_SERVERS_FILE OPENAI_API_KEY OPENAI_BASE_URL
    OIDC_CLIENT_ID OIDC_ISSUER OPENAI_EMBED_MODEL PLANNER SITE_URL STORAGE_BACKEND STORAGE_OPTIONS SUMUR_DEMO
"""
os.environ.update(dict.fromkeys(_UNSET.split(), ""))
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")

from config.settings import *  # noqa: E402, F403

# Or each test client would list every static file. The real servers that tests start do serve them.
SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_STATIC_ROOT = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
